#include "client/import/zip/member_search.h"

#include <fts.h>
#include <string.h>

#include "common/base/memory.h"

typedef enum Likeness { UNLIKE, CONVERTED, SAME } Likeness;

/* The length of the name without its extension, or 0 unless that is an image's. */
static size_t image_stem(const char *name) {
    static const char *const EXTENSIONS[] = {".png",  ".jpg", ".jpeg", ".webp", ".tga", ".tif",
                                             ".tiff", ".bmp", ".psd",  ".dds",  ".exr"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(EXTENSIONS); i++)
        if (strcasecmp(dot, EXTENSIONS[i]) == 0)
            return dot - name;
    return 0;
}

static Likeness likeness(const char *wanted, const char *found) {
    if (strcasecmp(wanted, found) == 0)
        return SAME;
    size_t wanted_stem = image_stem(wanted), stem = image_stem(found);
    bool fits = wanted_stem && (stem == wanted_stem || stem == strlen(wanted));
    return fits && strncasecmp(wanted, found, stem) == 0 ? CONVERTED : UNLIKE;
}

static size_t common_length(const char *first, const char *second) {
    size_t length = 0;
    while (first[length] && first[length] == second[length])
        length++;
    return length;
}

/* So that the choice among equals does not depend on the file system. */
static int compare_names(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

char *member_search(const char *folder, const char *name, const char *near) {
    char *top = string_copy(folder), *best = NULL;
    if (*top && top[strlen(top) - 1] == '/')
        top[strlen(top) - 1] = '\0';
    FTS *walk = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, compare_names);
    Likeness best_likeness = UNLIKE;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        Likeness like =
            entry->fts_info == FTS_D || entry->fts_info == FTS_DP ? UNLIKE : likeness(name, entry->fts_name);
        if (like > best_likeness || (best && like == best_likeness &&
                                     common_length(entry->fts_path, near) > common_length(best, near))) {
            free(best);
            best = string_copy(entry->fts_path);
            best_likeness = like;
        }
    }
    if (walk)
        fts_close(walk);
    free(top);
    return best;
}
