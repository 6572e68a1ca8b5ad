/* The render loop with no farm round it, to measure the farm against. Beside what support/bare_scene.h reads:
 *
 *     bare_loop SCENE [--chunk BLOCKS] [--megakernel] [--profile] [--noise] [--output FILE.exr]
 *                     [--learning-grid PATHS]
 *
 * It prints one line of JSON. --noise renders a second time with the next seed. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/image/encode.h"
#include "tests/bench/support/bare_render.h"
#include "tests/bench/support/bare_scene.h"
#include "worker/render/learning_pass.h"

typedef struct Options {
    char output[NAME_SIZE];
    uint32_t chunk;
    bool noise;
    RendererOptions renderer;
} Options;

static const Field OPTIONS[] = {
    {.name = "output", .argument = "FILE", .type = &VALUE_NAME, .offset = offsetof(Options, output)},
    {.name = "chunk",
     .argument = "BLOCKS",
     .type = &VALUE_COUNT,
     .offset = offsetof(Options, chunk),
     .least = 1,
     .most = CHUNK_MAX_BLOCKS},
    {.name = "learning-grid",
     .argument = "PATHS",
     .type = &VALUE_COUNT,
     .offset = offsetof(Options, renderer.learning_grid),
     .least = 1,
     .most = LEARNING_DEFAULT_GRID},
    {.name = "noise", .type = &VALUE_FLAG, .offset = offsetof(Options, noise)},
    {.name = "megakernel", .type = &VALUE_FLAG, .offset = offsetof(Options, renderer.megakernel)},
    {.name = "profile", .type = &VALUE_FLAG, .offset = offsetof(Options, renderer.profile)},
    {0},
};

static void save(const FloatImage *image, const char *path) {
    EncodedImage file;
    Error error;
    Encoding encoding = {.format = strstr(path, ".png") ? IMAGE_FORMAT_PNG : IMAGE_FORMAT_EXR};
    need(image_encode(&(Picture){.image = *image}, &encoding, &file, &error) &&
             file_replace(path, file.data, file.size, 0644, &error),
         &error);
    free(file.data);
}

static json_t *stage_seconds(const RendererCounters *counters) {
    json_t *stages = json_object();
    for (const StageProfile *stage = counters->stages; stage < counters->stages + STAGE_COUNT; stage++)
        if (stage->seconds > 0)
            json_object_set_new(stages, stage->name, json_real(stage->seconds));
    return stages;
}

/* What the device learnt. The hash covers the sky's patches and the portals, bit for bit. */
static json_t *describe_guide(const RenderFrame *guided) {
    const Sky *sky = &guided->scene.sky;
    const Lights *lights = &guided->scene.lights;
    json_t *portals = json_array();
    for (uint32_t i = 0; i < sky->portal_count; i++) {
        const Portal *portal = (const Portal *)pages_at(guided->pages, sky->portals) + i;
        Vector centre = vector_from_to(VECTOR_FROM(guided->scene.lens.position), VECTOR_FROM(portal->centre));
        json_array_append_new(portals,
                              json_pack("{s[fff] s[ff]}", "from_camera", centre.x, centre.y, centre.z, "size",
                                        2.0 * portal->half_width, 2.0 * portal->half_height));
    }
    Bytes page = guided->pages[PAGE_GUIDE] ? page_bytes(guided->pages[PAGE_GUIDE]) : (Bytes){0};
    Hash parts[] = {hash_of(page.data, page.size), hash_of(sky, sizeof *sky),
                    hash_of(lights, sizeof *lights)};
    Hash whole = hash_of(parts, sizeof parts);
    return json_pack("{sf sf sf sf sf so ss%}", "sun_share", lights->sun_share, "admitted_sun_share",
                     lights->admitted_sun_share, "sky_share", lights->sky_share, "emitter_share",
                     lights->emitter_share, "portal_share", sky->portal_share, "portals", portals, "hash",
                     hash_text(&whole).text, (size_t)16);
}

static json_t *render(const BareScene *bare, Renderer *renderer, uint32_t chunk, BareFrame *result) {
    Error error;
    double start = clock_seconds();
    RenderFrame *frame = bare_scene_frame(bare);
    double built = clock_seconds() - start;
    need(bare_render(renderer, frame, &bare->settings, chunk, result, &error), &error);
    bool many_pages = frame->features & FEATURE_MANY_PAGES;
    json_t *guide = describe_guide(frame->guided);
    render_frame_release(frame);
    RendererCounters counters = renderer_counters(renderer);
    const FloatImage *image = &result->image;
    Hash pixels = hash_of(image->pixels, sizeof(float) * image->width * image->height * image->channels);
    return json_pack("{sf sf sf sI sI sI so sb so sI ss%}", "sampling_s", result->seconds, "build_s", built,
                     "compile_s", counters.compile_seconds, "paths", (json_int_t)result->paths, "rays",
                     (json_int_t)result->rays, "shadow_rays", (json_int_t)counters.stages[STAGE_SHADOW].items,
                     "stages", stage_seconds(&counters), "many_pages", many_pages, "guide", guide,
                     "frames_learnt", (json_int_t)counters.frames_learnt, "pixels", hash_text(&pixels).text,
                     (size_t)8);
}

int main(int count, char **arguments) {
    (void)count;
    Options options = {.chunk = 4096};
    BareScene bare = bare_scene_open(arguments, OPTIONS, &options);
    Error error;
    Renderer *renderer = renderer_new(bare.device, &options.renderer, &error);
    need(renderer, &error);
    BareFrame first, second;
    json_t *report = render(&bare, renderer, options.chunk, &first);
    if (options.noise) {
        bare.settings.seed++;
        json_decref(render(&bare, renderer, options.chunk, &second));
        json_object_set_new(report, "sampling_s", json_real(fmin(first.seconds, second.seconds)));
        json_object_set_new(report, "noise", json_real(noise_between(&first.image, &second.image)));
        free(second.image.pixels);
    }
    if (options.output[0])
        save(&first.image, options.output);
    json_dumpf(report, stdout, JSON_REAL_PRECISION(4));
    puts("");
    json_decref(report);
    free(first.image.pixels);
    renderer_free(renderer);
    bare_scene_close(&bare);
    return 0;
}
