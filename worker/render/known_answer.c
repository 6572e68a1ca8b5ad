/* The camera stands in a closed room whose walls all emit 1 and are Lambertian with albedo a. Whatever its
 * shape, the radiance after N bounces is 1 + a + ... + a^(N+1) everywhere. Each term needs light sampling,
 * shadow rays and scattering to be right at one more vertex, so small errors compound. */
#include "worker/render/known_answer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/log.h"
#include "common/scene/format/writer.h"
#include "common/scene/load.h"
#include "worker/device/program_cache.h"

#define TOLERANCE 0.01

/* These leave a noise of about a tenth of the tolerance. */
enum { SIDE = 2 * BLOCK_SIDE, SAMPLES = 64, BOUNCES = 8 };

/* A driver that loses paths would never finish. The smallest pool takes a few hundred steps. */
enum { MAX_STEPS = 10000 };

static const double ALBEDO[3] = {0.2, 0.5, 0.9};

/* An octahedron that faces inwards. It is askew, since planes along the axes would hide rounding. */
static const struct {
    float corners[6][3];
    uint32_t faces[8][3];
} ROOM = {
    {{3.1f, 0.4f, -0.3f},
     {-2.3f, -0.2f, 0.6f},
     {-0.5f, 2.7f, 0.2f},
     {0.3f, -2.1f, -0.7f},
     {0.6f, -0.4f, 2.9f},
     {-0.1f, 0.7f, -2.5f}},
    {{0, 4, 2}, {2, 4, 1}, {1, 4, 3}, {3, 4, 0}, {0, 2, 5}, {2, 1, 5}, {1, 3, 5}, {3, 0, 5}},
};

static Scene *load_room(Error *error) {
    MaterialNode material = NODE_DEFAULT(Material);
    material.metallic = material.specular = 0;
    for (int channel = 0; channel < 3; channel++) {
        material.base_colour[channel] = (float)ALBEDO[channel];
        material.emission[channel] = 1;
    }
    NodeWriter *writer = node_writer_new();
    PartNode part = NODE_DEFAULT(Part);
    part.material = node_writer_add(writer, NODE_TYPE(Material), &material);
    part.positions = (NodeArray){ROOM.corners, .count = COUNT_OF(ROOM.corners)};
    part.triangles = (NodeArray){ROOM.faces, .count = COUNT_OF(ROOM.faces)};
    ObjectNode object = NODE_DEFAULT(Object);
    object.mesh = node_writer_add(writer, NODE_TYPE(Mesh), &(MeshNode){.parts = {&part, .count = 1}});
    node_writer_add(writer, NODE_TYPE(Object), &object);

    WrittenScene written = node_writer_finish(writer, &NODE_DEFAULT(Scene));
    Scene *scene = scene_load(written.assets.items[0].bytes, written_scene_read, &written, error);
    written_scene_clear(&written);
    return scene;
}

static RenderFrame *build_frame(const DeviceInfo *device, Error *error) {
    Scene *scene = load_room(error);
    if (!scene)
        return NULL;
    Settings settings = settings_default();
    settings.width = settings.height = SIDE;
    settings.samples = SAMPLES;
    settings.sampling.bounces = BOUNCES;
    settings.clamp = 0;
    settings.environment = ENVIRONMENT_COLOUR;
    settings.environment_strength = 0;
    Shot shot = {.view = {VIEW_POSE, .eye = {0.2, 0.1, 0.5}, .target = {1, 1, -2}, .fov = 120}};
    FrameBuilder *builder = frame_builder_new(scene, device->largest_buffer);
    RenderFrame *frame = frame_builder_build(builder, &settings, &shot, 0, NULL, error);
    frame_builder_free(builder);
    scene_free(scene);
    return frame;
}

/* The relative error of the channel whose mean is furthest off. */
static double worst_error(const float *rgba) {
    double worst = 0;
    for (size_t channel = 0; channel < 4; channel++) {
        double sum = 0,
               exact = channel < 3 ? (1 - pow(ALBEDO[channel], BOUNCES + 2)) / (1 - ALBEDO[channel]) : 1;
        for (size_t pixel = 0; pixel < (size_t)SIDE * SIDE; pixel++)
            sum += rgba[4 * pixel + channel];
        double error = sum / (SIDE * SIDE) / exact - 1;
        if (isnan(error) || fabs(error) > fabs(worst))
            worst = error;
    }
    return worst;
}

/* For a wrong answer, `error` says how it was wrong. */
static Answer judge(Renderer *renderer, Error *error) {
    ChunkResult result;
    RenderStep step = RENDER_WORKING;
    for (int count = 0; count < MAX_STEPS && step == RENDER_WORKING; count++)
        step = renderer_step(renderer, &result, error);
    if (step == RENDER_FAILED)
        return ANSWER_NONE;
    double off = step == RENDER_FINISHED ? worst_error(result.pixels) : NAN;
    if (fabs(off) <= TOLERANCE)
        return ANSWER_RIGHT;
    if (isfinite(off))
        error_set(error, ERROR_DEVICE, "%.1f%% too %s", 100 * fabs(off), off < 0 ? "dark" : "bright");
    else
        error_set(error, ERROR_DEVICE, "as no picture at all");
    return ANSWER_WRONG;
}

static Answer render_answer(const DeviceInfo *device, const RendererOptions *options, RenderFrame *frame,
                            Error *error) {
    Renderer *renderer = renderer_new(device, options, error);
    Answer answer = ANSWER_NONE;
    if (renderer && renderer_prepare(renderer, frame, error)) {
        renderer_push(renderer, 0, frame, (ChunkRange){0, SIDE * SIDE / BLOCK_PIXELS, 0, SAMPLES});
        answer = judge(renderer, error);
    }
    renderer_free(renderer);
    return answer;
}

static Answer render_either_way(const DeviceInfo *device, RendererOptions *options, Error *error) {
    RenderFrame *frame = build_frame(device, error);
    if (!frame)
        return ANSWER_NONE;
    options->precise_maths = false;
    Answer answer = render_answer(device, options, frame, error);
    if (answer == ANSWER_WRONG) {
        Error fast = *error;
        options->precise_maths = true;
        answer = render_answer(device, options, frame, error);
        Error precise = *error;
        if (answer == ANSWER_RIGHT)
            log_info("%s does without the fast maths, with which it renders a scene of known answer %s.",
                     device->name, fast.message);
        else if (answer == ANSWER_WRONG)
            error_set(error, ERROR_DEVICE,
                      "its driver (%s %s) renders a scene of known answer %s, and %s without the fast maths",
                      device->platform, device->driver, fast.message, precise.message);
    }
    render_frame_release(frame);
    return answer;
}

typedef struct CheckName {
    char text[96];
} CheckName;

static CheckName check_name(const RendererOptions *options, bool precise_maths) {
    CheckName name;
    snprintf(name.text, sizeof name.text, "known answer, %s, %s, %s", renderer_version(),
             options->megakernel ? "megakernel" : "split", precise_maths ? "precise" : "fast");
    return name;
}

/* A failure is not remembered: trying again costs little once the programs are kept, and a device may
 * recover. */
Answer known_answer_check(const DeviceInfo *device, RendererOptions *options, Error *error) {
    for (int precise = 0; precise <= 1 && !options->recheck; precise++) {
        options->precise_maths = precise;
        if (program_cache_has_pass(device, check_name(options, precise).text))
            return ANSWER_REMEMBERED;
    }
    Answer answer = render_either_way(device, options, error);
    for (int precise = 0; precise <= 1 && answer != ANSWER_NONE; precise++)
        program_cache_set_pass(device, check_name(options, precise).text,
                               answer == ANSWER_RIGHT && options->precise_maths == precise);
    return answer;
}
