#include "tests/bench/support/bare_render.h"

#include <sys/param.h>

#include "common/base/clock.h"
#include "worker/render/learner.h"

static void add_chunk(FloatImage *image, const FilmLayout *layout, ChunkRange range, const float *pixels,
                      float weight) {
    for (uint32_t i = 0; i < range.block_count * BLOCK_PIXELS; i++) {
        uint32_t block = range.first_block + i / BLOCK_PIXELS;
        uint32_t x =
            (layout->block_x + block % layout->columns) * BLOCK_SIDE + i % BLOCK_SIDE - layout->region.x;
        uint32_t y = (layout->block_y + block / layout->columns) * BLOCK_SIDE + i / BLOCK_SIDE % BLOCK_SIDE -
                     layout->region.y;
        for (size_t channel = 0; x < image->width && y < image->height && channel < image->channels;
             channel++)
            image->pixels[((size_t)y * image->width + x) * image->channels + channel] +=
                pixels[(size_t)i * image->channels + channel] *
                (film_combination(layout, channel) == COMBINE_MEAN ? weight : 1);
    }
}

bool bare_render(Renderer *renderer, RenderFrame *frame, const Settings *settings, uint32_t chunk_blocks,
                 BareFrame *bare, Error *error) {
    if (!renderer_prepare(renderer, frame, error))
        return false;
    FilmLayout layout = film_layout(settings);
    uint32_t width = layout.region.width, height = layout.region.height,
             blocks = layout.columns * layout.rows;
    *bare = (BareFrame){
        .image = {width, height, layout.channels, NEW_ARRAY(float, (size_t)width *height *layout.channels)}};
    ARRAY(ChunkRange) ranges = {0};
    for (uint32_t sample = 0; sample < settings->samples; sample += PASS_MAX_SAMPLES)
        for (uint32_t block = 0; block < blocks; block += chunk_blocks)
            ARRAY_PUSH(&ranges, (ChunkRange){block, MIN(chunk_blocks, blocks - block), sample,
                                             MIN(PASS_MAX_SAMPLES, settings->samples - sample)});
    double start = clock_seconds(), compiled = renderer_counters(renderer).compile_seconds;
    for (size_t i = 0; i < ranges.count; i++)
        renderer_push(renderer, i, frame, ranges.items[i]);
    ChunkResult result;
    RenderStep step;
    while ((step = renderer_step(renderer, &result, error)) != RENDER_IDLE && step != RENDER_FAILED) {
        if (step != RENDER_FINISHED || result.id >= ranges.count)
            continue;
        ChunkRange range = ranges.items[result.id];
        bare->seconds = clock_seconds() - start - (renderer_counters(renderer).compile_seconds - compiled);
        bare->paths += result.paths;
        bare->rays += result.rays;
        add_chunk(&bare->image, &layout, range, result.pixels,
                  (float)range.sample_count / (float)settings->samples);
    }
    free(ranges.items);
    return step == RENDER_IDLE;
}

RenderFrame *bare_learn(Device *device, const DeviceInfo *info, RenderFrame *frame, Error *error) {
    Residency residency = {.device = device, .info = info, .room = info->memory};
    Learner *learner = learner_new(&residency, 0);
    learner_add(learner, frame);
    while (!learner_result(learner, frame) && device_check(device, error) &&
           learner_wait(learner, (QueuePosition){0}, error))
        continue;
    RenderFrame *guided = learner_result(learner, frame);
    learner_free(learner);
    residency_release(&residency);
    return guided;
}

double noise_between(const FloatImage *a, const FloatImage *b) {
    size_t pixels = (size_t)a->width * a->height;
    double sum = 0;
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        for (size_t i = pixel * a->channels; i < pixel * a->channels + 3; i++) {
            double difference = a->pixels[i] - b->pixels[i], mean = (a->pixels[i] + b->pixels[i]) / 2;
            sum += difference * difference / 2 / (mean * mean + 0.01);
        }
    }
    return sum / (3.0 * (double)pixels);
}
