#include "client/import/converted.h"

#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "client/folders.h"
#include "client/import/ongoing.h"
#include "client/import/temporary.h"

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
static bool take_reported_files(SceneFiles *files, Conversion *conversion, int64_t started, Error *error) {
    const json_t *entries = json_object_get(conversion->report, "files");
    conversion->files = NEW_ARRAY(const SceneFile *, json_array_size(entries));
    size_t i;
    json_t *entry;
    json_array_foreach(entries, i, entry) {
        const char *path, *kind;
        if (json_unpack(entry, "{s:s, s:s}", "path", &path, "kind", &kind) != 0)
            return error_set(error, ERROR_FAILED, "the converter did not name one of the scene's files");
        char *absolute = *path == '/' ? string_copy(path) : string_format("%s/%s", conversion->folder, path);
        const SceneFile *file = conversion->files[i] =
            scene_files_take(files, absolute, file_kind_parse(kind), error);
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

/* Not realpath: what a linked file names is looked for beside the link, as it is for glTF. */
static char *absolute_path(const char *path) {
    char *here = get_current_dir_name();
    char *absolute = *path == '/' || !here ? string_copy(path) : string_format("%s/%s", here, path);
    free(here);
    return absolute;
}

/* Gives the first report that comes. After an early one the converter goes on, and the source keeps it. */
static json_t *await_report(Source *source, Ongoing *ongoing, Error *error) {
    char *path = string_format("%s/" CONVERSION_EARLY_REPORT, ongoing_folder(ongoing));
    while (ongoing_is_pending(ongoing, path))
        usleep(ONGOING_POLL_SECONDS * 1e6);
    json_t *report = json_load_file(path, 0, NULL);
    free(path);
    if (report) {
        source->ongoing = ongoing;
        return report;
    }
    report = ongoing_end(ongoing, error);
    ongoing_free(ongoing);
    return report;
}

/* The converter works in another folder. */
static Ongoing *start_converter(const Converter *converter, const Conversion *conversion, int socket,
                                Error *error) {
    const Strings *roots = &conversion->options->asset_roots;
    SourceOptions options = *conversion->options;
    options.asset_roots = (Strings){0};
    for (size_t i = 0; i < roots->count; i++)
        ARRAY_PUSH(&options.asset_roots, absolute_path(roots->items[i]));
    char *path = absolute_path(conversion->path);
    Ongoing *ongoing = ongoing_start(converter, path, &options, conversion->folder, socket, error);
    free(path);
    for (size_t i = 0; i < roots->count; i++)
        free((void *)options.asset_roots.items[i]);
    free((void *)options.asset_roots.items);
    return ongoing;
}

static Ongoing *start_and_serve(Source *source, const Converter *converter, const Conversion *conversion,
                                Error *error) {
    if (!converter->serve)
        return start_converter(converter, conversion, -1, error);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_from_errno(error, ERROR_FAILED, "cannot start %s", converter->name);
        return NULL;
    }
    Ongoing *ongoing = start_converter(converter, conversion, ends[1], error);
    close(ends[1]);
    if (ongoing)
        converter->serve(source, ends[0]);
    close(ends[0]);
    return ongoing;
}

static bool convert(Source *source, const Converter *converter, Conversion conversion, Error *error) {
    int64_t started = date_now();
    Ongoing *ongoing = start_and_serve(source, converter, &conversion, error);
    conversion.report = ongoing ? await_report(source, ongoing, error) : NULL;
    bool converted = conversion.report && take_reported_files(source->files, &conversion, started, error) &&
                     converter->finish(source, &conversion, error);
    if (converted)
        add_images_to_inputs(source);
    const json_t *warnings = json_object_get(conversion.report, "warnings");
    for (size_t i = 0; converted && i < json_array_size(warnings); i++)
        summary_warn(source->bundle->summary, "%s", json_string_value(json_array_get(warnings, i)));
    json_decref(conversion.report);
    free((void *)conversion.files);
    return converted;
}

/* The source reads what it needs, so the files can go at once. */
bool import_converted(Source *source, const Converter *converter, const char *path,
                      const SourceOptions *options, Error *error) {
    char *folder = temporary_template();
    bool converted = false;
    if (mkdtemp(folder)) {
        converted = scene_files_add_scratch(source->files, folder, error) &&
                    convert(source, converter, (Conversion){path, folder, .options = options}, error);
        if (!source->ongoing)
            folder_remove(folder);
    } else {
        error_from_errno(error, ERROR_DISK, "%s", folder);
    }
    free(folder);
    return converted;
}
