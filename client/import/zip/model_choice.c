#include "client/import/zip/model_choice.h"

#include <string.h>

#include "common/base/text.h"

enum { MAX_LISTED = 6 };

/* A .blend would carry the most, but needs Blender. Extensions in one row rank alike. */
static const char *const RANKS[][4] = {{".sheaf"}, {".glb"}, {".gltf"}, {".usdz"}, {".usd", ".usdc", ".usda"},
                                       {".fbx"},   {".dae"}, {".obj"},  {".3mf"},  {".blend"},
                                       {".ply"},   {".stl"}};

/* Past the last rank for a file that is no model. */
static size_t rank_of(const char *member) {
    const char *extension = strrchr(member, '.');
    for (size_t rank = 0; extension && rank < COUNT_OF(RANKS); rank++)
        for (size_t i = 0; i < COUNT_OF(RANKS[rank]) && RANKS[rank][i]; i++)
            if (strcasecmp(extension, RANKS[rank][i]) == 0)
                return rank;
    return COUNT_OF(RANKS);
}

static int depth_of(const char *member) {
    int depth = 0;
    for (; *member; member++)
        depth += *member == '/';
    return depth;
}

static int compare_claims(const char *first, const char *second) {
    int by_rank = (int)rank_of(first) - (int)rank_of(second);
    return by_rank ? by_rank : depth_of(first) - depth_of(second);
}

static int compare_models(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int by_claim = compare_claims(first, second);
    return by_claim ? by_claim : strcmp(first, second);
}

/* Free it. */
static char *listed(const char *const *names, size_t count) {
    char *list = string_copy(count ? names[0] : "nothing");
    for (size_t i = 1; i < count && i <= MAX_LISTED; i++) {
        char *longer = i < MAX_LISTED ? string_format("%s, %s", list, names[i])
                                      : string_format("%s and %zu more", list, count - i);
        free(list);
        list = longer;
    }
    return list;
}

static bool refuse(const char *cause, const char *const *names, size_t count, Error *error) {
    char *list = listed(names, count);
    error_set(error, ERROR_INPUT, "%s: it has %s", cause, list);
    free(list);
    return false;
}

static bool find_wanted(ModelChoice *choice, const char *wanted) {
    size_t count = choice->models.count;
    for (int by_path = 1; by_path >= 0; by_path--)
        for (choice->chosen = 0; choice->chosen < count; choice->chosen++) {
            const char *model = choice->models.items[choice->chosen];
            if (strcasecmp(by_path ? model : basename(model), wanted) == 0)
                return true;
        }
    char *end;
    size_t number = strtoull(wanted, &end, 10);
    bool is_number = count > 1 && end > wanted && !*end && number < count;
    choice->chosen = is_number ? number : 0;
    return is_number;
}

bool model_choose(ModelChoice *choice, const Archive *archive, const char *wanted, Error *error) {
    *choice = (ModelChoice){0};
    for (size_t i = 0; i < archive->members.count; i++)
        if (rank_of(archive->members.items[i]) < COUNT_OF(RANKS))
            ARRAY_PUSH(&choice->models, archive->members.items[i]);
    const char **models = choice->models.items;
    size_t count = choice->models.count;
    if (!count)
        return refuse("it holds no kind of scene that Sheaf reads",
                      (const char *const *)archive->members.items, archive->members.count, error);
    qsort((void *)models, count, sizeof *models, compare_models);
    choice->was_asked_for = wanted && find_wanted(choice, wanted);
    return choice->was_asked_for || count == 1 || compare_claims(models[0], models[1]) != 0 ||
           refuse("it holds several models, so name one with --scene", models, count, error);
}

static bool have_one_stem(const char *first, const char *second) {
    first = basename(first), second = basename(second);
    return strncasecmp(first, second, strrchr(first, '.') - first + 1) == 0;
}

void model_choice_describe(const ModelChoice *choice, SceneSummary *summary) {
    const char *const *models = choice->models.items;
    for (size_t i = 1; i < choice->models.count && !choice->was_asked_for; i++)
        if (!have_one_stem(models[0], models[i])) {
            summary_warn(summary, "%s is rendered; it also holds %s, which --scene would choose", models[0],
                         models[i]);
            break;
        }
    if (choice->models.count == 1 && !choice->was_asked_for)
        return;
    while (summary->scenes.count)
        free(summary->scenes.items[--summary->scenes.count]);
    for (size_t i = 0; i < choice->models.count; i++)
        ARRAY_PUSH(&summary->scenes, text_make_printable(string_copy(models[i])));
    summary->scene = choice->chosen;
}
