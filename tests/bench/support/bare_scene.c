#include "tests/bench/support/bare_scene.h"

#include <stdio.h>
#include <string.h>

#include "client/import/sheaf/sheaf_file.h"
#include "client/import/source.h"
#include "client/plan/snapshots.h"
#include "common/base/file.h"
#include "common/image/decode.h"
#include "common/scene/pose.h"
#include "tests/support/model_file.h"

typedef struct Options {
    char map[NAME_SIZE], device[NAME_SIZE];
    uint32_t buffer, frame;
} Options;

static const Field OPTIONS[] = {
    {.name = "map", .argument = "FILE", .type = &VALUE_NAME, .offset = offsetof(Options, map)},
    {.name = "device", .argument = "SEL", .type = &VALUE_NAME, .offset = offsetof(Options, device)},
    {.name = "buffer",
     .argument = "BYTES",
     .type = &VALUE_COUNT,
     .offset = offsetof(Options, buffer),
     .most = UINT32_MAX},
    {.name = "frame",
     .argument = "N",
     .type = &VALUE_COUNT,
     .offset = offsetof(Options, frame),
     .most = FRAME_NUMBER_LIMIT},
    {0},
};

void need(bool held, const Error *error) {
    if (!held) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static bool parse(char **words, const Field *const *tables, void *const *records, Error *error) {
    for (; *words; words++) {
        const Field *field = NULL;
        size_t table = 0;
        while (tables[table] && !(field = fields_find(tables[table], *words + strspn(*words, "-"))))
            table++;
        if (!field || (field->argument && !words[1]))
            return error_set(error, ERROR_INPUT, "cannot read %s", *words);
        if (!field_parse(field, field->argument ? *++words : "true", records[table], error))
            return false;
    }
    return true;
}

static Environment *open_map(const char *path) {
    Bytes file;
    FloatImage map;
    Error error;
    need(file_map(path, &file, &error) && float_image_decode(file, &map, &error), &error);
    Environment *environment = environment_from_map(&map, &error);
    need(environment, &error);
    free(map.pixels);
    file_unmap(file);
    return environment;
}

static bool load_first_snapshot(void *scene, int32_t frame, Bytes root, AssetReader *reader, void *file,
                                Error *error) {
    (void)frame;
    Scene **loaded = scene;
    return *loaded || (*loaded = scene_load(root, reader, file, error));
}

static Scene *import_scene(const char *path, int32_t frame, Error *error) {
    char *frames = string_format("%d", frame);
    Source *source = source_open(path, &(SourceOptions){.frames = frames}, error);
    Bytes root;
    Scene *scene =
        source && read_from_bundle(source->bundle, &snapshots_find(source->bundle, frame)->root, &root, error)
            ? scene_load(root, read_from_bundle, source->bundle, error)
            : NULL;
    source_free(source);
    free(frames);
    return scene;
}

static Scene *load_scene(const char *path, int32_t frame, Error *error) {
    Scene *scene = NULL;
    if (model_importer(path))
        return scene_load_model(path, error);
    if (!strstr(path, ".sheaf"))
        return import_scene(path, frame, error);
    InputFile *file = input_open(path, error);
    if (!file)
        return NULL;
    bool loaded = sheaf_file_visit(file, load_first_snapshot, &scene, error);
    input_close(file);
    return loaded ? scene : NULL;
}

BareScene bare_scene_open(char **arguments, const Field *own, void *own_options) {
    BareScene bare = {.settings = settings_default()};
    Options options = {0};
    DeviceList devices = {0};
    Error error;
    need(arguments[1] || error_set(&error, ERROR_INPUT, "name a scene"), &error);
    need(parse(arguments + 2, (const Field *[]){own, OPTIONS, SETTINGS_TABLE, ENGINE_TABLE, NULL},
               (void *[]){own_options, &options, &bare.settings, &bare.settings}, &error),
         &error);
    need(devices_select(options.device[0] ? options.device : NULL, &devices, &error), &error);
    bare.device = devices.items[0];
    free(devices.items);
    bare.frame = (int32_t)options.frame;
    need((bare.scene = load_scene(arguments[1], bare.frame, &error)), &error);
    if (options.map[0])
        bare.environment = open_map(options.map);
    else if (scene_environment(bare.scene, &bare.settings, &(Shot){0}) == ENVIRONMENT_STUDIO)
        need((bare.environment = environment_studio(&error)), &error);
    bare.builder =
        frame_builder_new(bare.scene, options.buffer ? options.buffer : bare.device->largest_buffer);
    return bare;
}

void bare_scene_close(BareScene *bare) {
    frame_builder_free(bare->builder);
    environment_release(bare->environment);
    scene_free(bare->scene);
}

RenderFrame *bare_scene_frame(const BareScene *bare) {
    Error error;
    RenderFrame *frame = frame_builder_build(bare->builder, &bare->settings, &(Shot){0}, bare->frame,
                                             bare->environment, &error);
    need(frame, &error);
    return frame;
}
