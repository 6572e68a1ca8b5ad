#include "client/import/source.h"

#include <string.h>

#include "client/import/converted.h"
#include "client/import/gltf/gltf.h"
#include "client/import/isolation.h"
#include "client/import/misnamed.h"
#include "client/import/ongoing.h"
#include "client/import/zip/model_choice.h"
#include "common/base/file.h"

typedef struct Format {
    const char *extension;
    Importer *importer;
    bool takes_up; /* its files need not say which way is up */
    /* Whether its importer runs as isolation.h says; may be NULL. A child costs about 20 ms, which is more
     * than the whole import of most glTF files. */
    bool (*is_isolated)(const char *path);
} Format;

static bool always(const char *path) {
    (void)path;
    return true;
}

static const Format FORMATS[] = {
    {".gltf", .importer = import_gltf, .is_isolated = gltf_needs_decoders},
    {".glb", .importer = import_gltf, .is_isolated = gltf_needs_decoders},
    {".blend", .importer = import_blend},
    {".obj", .importer = import_obj, .takes_up = true, .is_isolated = always},
    {".fbx", .importer = import_fbx, .takes_up = true},
    {".ply", .importer = import_ply, .takes_up = true, .is_isolated = always},
    {".stl", .importer = import_stl, .takes_up = true, .is_isolated = always},
    {".usd", .importer = import_usd},
    {".usda", .importer = import_usd},
    {".usdc", .importer = import_usd},
    {".usdz", .importer = import_usd},
    {".dae", .importer = import_collada, .takes_up = true},
    {".3mf", .importer = import_3mf},
    {".sheaf", .importer = import_sheaf},
};

static const Format *find_format(const char *path, Error *error) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(FORMATS); i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0)
            return &FORMATS[i];
    char *list = string_copy(FORMATS[0].extension);
    for (size_t i = 1; i < COUNT_OF(FORMATS); i++) {
        char *longer = string_format("%s, %s", list, FORMATS[i].extension);
        free(list);
        list = longer;
    }
    error_set(error, ERROR_INPUT, "%s: not a kind of scene that Sheaf reads: %s, or one of those in a .zip",
              path, list);
    free(list);
    return NULL;
}

static json_t *import_in_child(const char *path, const SourceOptions *options) {
    Error error;
    const Format *format = find_format(path, &error);
    return format ? isolation_run(format->importer, path, options) : report_error(&error);
}

static const Converter ISOLATED = {"Sheaf's importer", import_in_child, .restarts = true,
                                   .finish = isolation_finish};

__attribute__((constructor)) static void import_if_restarted(int count, char **words) {
    conversion_resume(&ISOLATED, count, words);
}

static bool import_isolated(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return import_converted(source, &ISOLATED, path, options, error);
}

static bool run_importer(Source *source, const Format *format, const char *path, const SourceOptions *options,
                         Error *error) {
    source->textures = texture_search_new(source->files, path, &options->asset_roots);
    bool is_isolated = format->is_isolated && format->is_isolated(path);
    bool read =
        (is_isolated ? import_isolated : format->importer)(source, path, options, error) &&
        texture_search_report(source->textures, options->allow_missing, source->bundle->summary, error);
    texture_search_free(source->textures);
    source->textures = NULL;
    if (read && options->z_up && !format->takes_up)
        summary_warn(source->bundle->summary, "--up is ignored: this format says itself which way is up");
    return read;
}

static bool import_member(Source *source, const Archive *archive, const ModelChoice *choice,
                          SourceOptions options, Error *error) {
    const char *member = choice->models.items[choice->chosen];
    char *path = string_format("%s/%s", archive->folder, member);
    options.archive = archive->folder;
    options.scene = choice->was_asked_for ? NULL : options.scene;
    options.in_parts = false; /* An export cannot go on once its files have gone. */
    scene_files_confine(source->files, archive->folder);
    const Format *format = find_format(path, error);
    bool read = format && scene_files_take(source->files, path, FILE_OTHER, error) &&
                (run_importer(source, format, path, &options, error) || explain_if_misnamed(path, error));
    free(path);
    if (!read) {
        archive_name_members(archive, error->message);
        return error_prefix(error, "%s", member);
    }
    SceneSummary *summary = source->bundle->summary;
    for (size_t i = 0; i < summary->warnings.count; i++)
        archive_name_members(archive, summary->warnings.items[i]);
    model_choice_describe(choice, summary);
    return true;
}

/* The model's importer keeps all that it needs in memory, so the unpacked files can go at once. */
static bool import_archive(Source *source, const char *path, const SourceOptions *options, Error *error) {
    Archive archive = {0};
    ModelChoice choice = {0};
    bool read = archive_unpack(&archive, path, error) &&
                model_choose(&choice, &archive, options->scene, error) &&
                import_member(source, &archive, &choice, *options, error);
    free((void *)choice.models.items);
    archive_remove(&archive);
    return read;
}

/* `format` is NULL for an archive. */
static bool read_scene(Source *source, const Format *format, const char *path, const SourceOptions *options,
                       Error *error) {
    source->engine = ENGINE_SHEAF;
    source->files = scene_files_new(path, options->asset_roots.items, options->asset_roots.count, error);
    if (!source->files)
        return false;
    bool read = (format ? run_importer(source, format, path, options, error)
                        : import_archive(source, path, options, error)) ||
                explain_if_misnamed(path, error) || error_prefix(error, "%s", path);
    /* After a failure too, as a file that is half saved looks damaged. */
    return scene_files_check_unchanged(source->files, error) && read;
}

/* For a .blend that is past one of Sheaf's limits, or has an image that only Blender decodes. */
static bool read_again_for_cycles(Source **source, const Format *format, const char *path,
                                  SourceOptions options, Error *error) {
    Source *refused = *source;
    *source = NEW(Source);
    options.engine = ENGINE_CYCLES;
    bool read = read_scene(*source, format, path, &options, error);
    if (read)
        ARRAY_PUSH(&(*source)->blend->findings, string_copy(refused->blend->refusal));
    source_free(refused);
    return read;
}

Source *source_open(const char *path, const SourceOptions *options, Error *error) {
    const Format *format = is_archive(path) ? NULL : find_format(path, error);
    if (!format && !is_archive(path))
        return NULL;
    Source *source = NEW(Source);
    bool read = read_scene(source, format, path, options, error);
    if (!read && options->engine == ENGINE_AUTO && source->blend && source->blend->refusal)
        read = read_again_for_cycles(&source, format, path, *options, error);
    if (!read) {
        source_free(source);
        return NULL;
    }
    return source;
}

static void free_lines(Lines *lines) {
    for (size_t i = 0; i < lines->count; i++)
        free(lines->items[i]);
    free((void *)lines->items);
}

static void free_facts(BlendFacts *facts) {
    if (!facts)
        return;
    free_lines(&facts->findings);
    free_lines(&facts->scenes);
    free_lines(&facts->view_layers);
    free(facts->engine_note);
    free(facts->scene);
    free(facts->refusal);
    free(facts);
}

void source_free(Source *source) {
    if (!source)
        return;
    if (source->defaults) {
        file_unmap(source->defaults->grade);
        file_unmap(source->defaults->view_table);
    }
    free(source->defaults);
    ongoing_discard(source->ongoing);
    free_facts(source->blend);
    bundle_free(source->bundle);
    bundle_free(source->project);
    input_close(source->snapshots);
    scene_files_free(source->files);
    free(source);
}
