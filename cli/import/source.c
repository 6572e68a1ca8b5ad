#include "cli/import/source.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/folders.h"
#include "cli/import/conversion.h"
#include "common/scene/input.h"

static const struct {
    const char *extension;
    const Converter *converter; /* NULL for glTF */
} FORMATS[] = {
    {".gltf", NULL},
    {".glb", NULL},
    {".blend", &BLENDER_CONVERTER},
    {".obj", &ASSIMP_CONVERTER},
    {".fbx", &ASSIMP_CONVERTER},
    {".ply", &ASSIMP_CONVERTER},
    {".stl", &ASSIMP_CONVERTER},
};

static bool choose_converter(const char *path, const Converter **converter, Error *error) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(FORMATS); i++)
        if (strcasecmp(extension, FORMATS[i].extension) == 0) {
            *converter = FORMATS[i].converter;
            return true;
        }
    return error_set(
        error, ERROR_INPUT,
        "%s: not a kind of scene that Sheaf reads: .gltf, .glb, .blend, .obj, .fbx, .ply or .stl", path);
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
    char *world = string_format("%s/" CONVERTED_WORLD, folder);
    bool mapped = file_map(world, &defaults->world, error);
    free(world);
    return mapped;
}

static void add_inputs(Bundle *bundle, const char *folder) {
    char *list_path = string_format("%s/" CONVERSION_INPUTS, folder), *path = NULL;
    FILE *list = fopen(list_path, "re");
    Hash fingerprint;
    for (size_t room = 0; list && getdelim(&path, &room, '\0', list) > 0;)
        if (input_fingerprint_named(path, &fingerprint))
            ARRAY_PUSH(&bundle->inputs, fingerprint);
    if (list)
        fclose(list);
    free(path);
    free(list_path);
}

static bool convert(Source *source, const Converter *converter, const char *path,
                    const SourceOptions *options, const char *folder, Error *error) {
    /* Not realpath: what a linked file names is looked for beside the link, as it is for glTF. */
    char *here = get_current_dir_name();
    char *absolute = *path == '/' || !here ? string_copy(path) : string_format("%s/%s", here, path);
    json_t *report = conversion_run(converter, absolute, options, folder, error);
    free(absolute);
    free(here);
    json_t *defaults = json_object_get(report, "defaults"), *warnings = json_object_get(report, "warnings");
    if (report && (!defaults || read_defaults(source, defaults, folder, error))) {
        char *scene = string_format("%s/" CONVERTED_SCENE, folder);
        source->bundle = bundle_open(scene, path, error);
        free(scene);
    } else {
        error_prefix(error, "%s", path);
    }
    if (source->bundle)
        add_inputs(source->bundle, folder);
    for (size_t i = 0; source->bundle && i < json_array_size(warnings); i++)
        summary_warn(source->bundle->summary, "%s", json_string_value(json_array_get(warnings, i)));
    json_decref(report);
    return source->bundle;
}

/* The bundle maps what it needs, so the files can go at once. */
static bool convert_in_new_folder(Source *source, const Converter *converter, const char *path,
                                  const SourceOptions *options, Error *error) {
    Bytes file;
    if (!input_map(path, &file, error))
        return false;
    file_unmap(file);
    const char *temporary = getenv("TMPDIR");
    char *folder = string_format("%s/sheaf-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    bool converted = false;
    if (mkdtemp(folder)) {
        converted = convert(source, converter, path, options, folder, error);
        folder_remove(folder);
    } else {
        error_from_errno(error, ERROR_DISK, "%s", folder);
    }
    free(folder);
    return converted;
}

Source *source_open(const char *path, const SourceOptions *options, Error *error) {
    const Converter *converter = NULL;
    if (!choose_converter(path, &converter, error))
        return NULL;
    Source *source = NEW(Source);
    if (converter ? !convert_in_new_folder(source, converter, path, options, error)
                  : !(source->bundle = bundle_open(path, path, error))) {
        source_free(source);
        return NULL;
    }
    if (options->z_up && converter != &ASSIMP_CONVERTER)
        summary_warn(source->bundle->summary, "--up is ignored: this format says itself which way is up");
    return source;
}

void source_free(Source *source) {
    if (!source)
        return;
    if (source->defaults)
        file_unmap(source->defaults->world);
    free(source->defaults);
    bundle_free(source->bundle);
    free(source);
}
