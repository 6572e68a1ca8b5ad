#include "client/import/converted.h"

#include <time.h>
#include <unistd.h>

#include "client/folders.h"
#include "client/import/gltf/gltf.h"
#include "client/import/temporary.h"
#include "common/base/file.h"

static bool map_converted(const char *folder, const char *name, Bytes *bytes, Error *error) {
    char *path = string_format("%s/%s", folder, name);
    bool mapped = file_map(path, bytes, error);
    free(path);
    return mapped;
}

/* The report has each as the text of its option. */
static bool read_sampling(json_t *options, Sampling *sampling, Error *error) {
    Settings settings = settings_default();
    const char *name;
    json_t *text;
    json_object_foreach(options, name, text) {
        const Field *field = fields_find(SETTINGS_TABLE, name);
        if (field && json_is_string(text) && !field_parse(field, json_string_value(text), &settings, error))
            return false;
    }
    *sampling = settings.sampling;
    return true;
}

static bool read_defaults(Source *source, json_t *json, const char *folder, Error *error) {
    SourceDefaults *defaults = source->defaults = NEW(SourceDefaults);
    int width, height, transparent;
    if (json_unpack(json, "{s:i, s:i, s:F, s:i, s:i, s:i, s:b}", "width", &width, "height", &height, "fps",
                    &defaults->fps, "frame", &defaults->frame, "first_frame", &defaults->first_frame,
                    "last_frame", &defaults->last_frame, "transparent", &transparent) != 0)
        return error_set(error, ERROR_FAILED, "Blender did not report the scene's settings");
    defaults->width = width;
    defaults->height = height;
    defaults->transparent = transparent;
    defaults->frame_step = 1;
    return read_sampling(json_object_get(json, "sampling"), &defaults->sampling, error) &&
           map_converted(folder, CONVERTED_WORLD, &defaults->world, error) &&
           map_converted(folder, CONVERTED_GRADE, &defaults->grade, error) &&
           map_converted(folder, CONVERTED_VIEW_TABLE, &defaults->view_table, error);
}

static int64_t nanoseconds_of(struct timespec time) {
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t date_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds_of(now);
}

/* These files become known only after the converter has read them, so it is their dates that tell whether one
 * was saved meanwhile. A date in the future is that of a wrong clock. */
static bool take_reported_files(SceneFiles *files, const json_t *report, const char *folder, int64_t started,
                                Error *error) {
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(report, "files"), i, entry) {
        const char *path, *kind;
        if (json_unpack(entry, "{s:s, s:s}", "path", &path, "kind", &kind) != 0)
            return error_set(error, ERROR_FAILED, "the converter did not name one of the scene's files");
        char *absolute = *path == '/' ? string_copy(path) : string_format("%s/%s", folder, path);
        const SceneFile *file = scene_files_take(files, absolute, file_kind_parse(kind), error);
        free(absolute);
        if (!file)
            return false;
        int64_t saved = nanoseconds_of(file->status.st_mtim);
        if (!file->scratch && saved > started && saved <= date_now())
            return input_changed(file->path, error);
    }
    return true;
}

/* Also those that the converter has merged with others, or left out. */
static void add_images_to_inputs(Source *source) {
    for (size_t i = 0; i < scene_files_count(source->files); i++) {
        const SceneFile *file = scene_files_at(source->files, i);
        if (file->kind == FILE_IMAGE && !file->scratch)
            ARRAY_PUSH(&source->bundle->inputs, file->fingerprint);
    }
}

static bool convert(Source *source, const Converter *converter, const char *path,
                    const SourceOptions *options, const char *folder, Error *error) {
    /* Not realpath: what a linked file names is looked for beside the link, as it is for glTF. */
    char *here = get_current_dir_name();
    char *absolute = *path == '/' || !here ? string_copy(path) : string_format("%s/%s", here, path);
    int64_t started = date_now();
    json_t *report = conversion_run(converter, absolute, options, folder, error);
    free(absolute);
    free(here);
    json_t *defaults = json_object_get(report, "defaults"), *warnings = json_object_get(report, "warnings");
    if (report && take_reported_files(source->files, report, folder, started, error) &&
        (!defaults || read_defaults(source, defaults, folder, error))) {
        char *scene = string_format("%s/" CONVERTED_SCENE, folder);
        source->bundle = gltf_import(source->files, scene, path, true, error);
        free(scene);
    }
    if (source->bundle)
        add_images_to_inputs(source);
    for (size_t i = 0; source->bundle && i < json_array_size(warnings); i++)
        summary_warn(source->bundle->summary, "%s", json_string_value(json_array_get(warnings, i)));
    json_decref(report);
    return source->bundle;
}

/* The source reads what it needs, so the files can go at once. */
bool import_converted(Source *source, const Converter *converter, const char *path,
                      const SourceOptions *options, Error *error) {
    char *folder = temporary_template();
    bool converted = false;
    if (mkdtemp(folder)) {
        converted = scene_files_add_scratch(source->files, folder, error) &&
                    convert(source, converter, path, options, folder, error);
        folder_remove(folder);
    } else {
        error_from_errno(error, ERROR_DISK, "%s", folder);
    }
    free(folder);
    return converted;
}
