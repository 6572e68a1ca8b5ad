/* Hands a .blend to the user's Blender, which runs python/sheaf/blender/importing. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/import/blend_report.h"
#include "client/import/converted.h"
#include "client/import/sheaf/sheaf_file.h"
#include "common/base/python_package.h"
#include "common/blender/launch.h"
#include "common/job/frame_list.h"

/* Blender takes its folder from PWD, and leaves files in TMPDIR when it crashes. */
static bool confine_to_folder(Error *error) {
    char *here = get_current_dir_name();
    bool confined = here && setenv("PWD", here, true) == 0 && setenv("TMPDIR", here, true) == 0;
    if (!confined)
        error_from_errno(error, ERROR_FAILED, "cannot prepare Blender's folder");
    free(here);
    return confined;
}

/* With an equals sign, a value may begin with a dash. */
static void add_option(Strings *words, const char *name, const char *value) {
    if (value)
        ARRAY_PUSH(words, string_format("--%s=%s", name, value));
}

static void add_flag(Strings *words, const char *flag, bool is_set) {
    if (is_set)
        ARRAY_PUSH(words, flag);
}

/* Nothing here is freed, since the process is about to be replaced. */
static char *const *command_line(const char *path, const SourceOptions *options) {
    const char *start[] = {blender_local_program(), BLENDER_ARGUMENTS(BLENDER_MAIN_SCRIPT), "importing",
                           path};
    Strings words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        ARRAY_PUSH(&words, start[i]);
    add_option(&words, "engine", engine_name(options->engine));
    add_option(&words, "scene", options->scene);
    add_option(&words, "view-layer", options->view_layer);
    add_option(&words, "frames", options->frames);
    add_option(&words, "shutter", options->shutter ? string_format("%.17g", *options->shutter) : NULL);
    for (size_t i = 0; i < options->asset_roots.count; i++)
        add_option(&words, "asset-root", options->asset_roots.items[i]);
    add_flag(&words, "--allow-scripts", options->allow_scripts);
    add_flag(&words, "--allow-missing", options->allow_missing);
    add_flag(&words, "--in-parts", options->in_parts);
    ARRAY_PUSH(&words, NULL);
    return (char *const *)words.items;
}

static json_t *convert(const char *path, const SourceOptions *options) {
    Error error;
    if (!python_package_write(".", &error) || !confine_to_folder(&error))
        return report_error(&error);
    execvp(blender_local_program(), command_line(path, options));
    error_set(&error, ERROR_INPUT,
              "a .blend needs Blender (%s: %s); install it, or set SHEAF_BLENDER to its full path or to a "
              "Python that has bpy",
              blender_local_program(), strerror(errno));
    return report_error(&error);
}

static bool finish(Source *source, const Conversion *conversion, Error *error) {
    if (!blend_report_read(source, conversion, error))
        return false;
    if (engine_is_blender(source->engine))
        return blend_report_make_project(source->bundle = bundle_new(), conversion, error);
    if (source->blend->composites &&
        !blend_report_make_project(source->project = bundle_new(), conversion, error))
        return false;
    char *path = string_format("%s/scene.sheaf", conversion->folder);
    bool read = sheaf_file_import_temporary(source, path, error);
    if (!read && error->kind == ERROR_INPUT)
        source->blend->refusal = string_format("Sheaf's engine cannot take it: %s", error->message);
    free(path);
    return read;
}

static bool check_frames(const char *frames, Error *error) {
    FrameList list = {0};
    bool valid = !frames || strcmp(frames, "all") == 0 || frame_list_parse(frames, &list, error);
    frame_list_free(&list);
    return valid;
}

bool import_blend(Source *source, const char *path, const SourceOptions *options, Error *error) {
    static const Converter BLENDER = {"Blender", convert, .finish = finish};
    return check_frames(options->frames, error) && import_converted(source, &BLENDER, path, options, error);
}
