/* Generate: starts a path at the camera.
 *
 * A film's paths are numbered block by block, then sample by sample, then pixel by pixel. */
#pragma once

#include "kernels/split/camera.h"
#include "kernels/split/film.h"
#include "kernels/split/flow.h"

/* A place in the pixel's filter, where the pixel itself spans the unit square. A width means what it does in
 * Blender: half the span of a Blackman-Harris window, or four standard deviations of a Gaussian. */
INLINE float2 filter_sample(const SceneData *scene, float2 u) {
    if (scene->filter == PIXEL_FILTER_BOX)
        return u;
    float2 offset = scene->filter == PIXEL_FILTER_GAUSSIAN
                        ? warp_to_gaussian(u) * 0.25f
                        : FLOAT2(warp_to_blackman_harris(u.x), warp_to_blackman_harris(u.y)) * (2.0f / 3.0f);
    return 0.5f + offset * scene->filter_width;
}

INLINE void camera_aim(const KernelGlobals *kg, uint2 position, Path *path) {
    /* As in Cycles, the passes that keep only their first sample have the middle of the pixel. */
    bool is_centred = path->sequence.sample == 0 && (film_has(kg, AOV_Z) || film_has(kg, AOV_OBJECT_INDEX) ||
                                                     film_has(kg, AOV_MATERIAL_INDEX));
    float2 u =
        is_centred ? FLOAT2(0.5f) : filter_sample(kg->scene, sequence_pair(path->sequence, PAIR_PIXEL));
    camera_aim_through(kg, FLOAT2((float)position.x + u.x, (float)position.y + u.y), path);
    if (HAS(VOLUMES))
        path->volumes = volumes_of_camera(kg->scene);
}

INLINE Transition stage_generate(const KernelGlobals *kg, uint32_t film, uint32_t index, Path *path) {
    FilmWork work = film_work(kg, film);
    uint32_t run = index / FILM_BLOCK_PIXELS, block = run / work.sample_count;
    uint32_t sample = work.first_sample + run % work.sample_count;
    if (work.samples_before)
        block = film_blocks(kg, film)[block].queued;
    uint32_t pixel = block * FILM_BLOCK_PIXELS + index % FILM_BLOCK_PIXELS;
    uint2 position = film_position(kg, film, pixel);
    /* Runs of eight samples alternate between the two halves that measure noise, so that each is stratified.
     */
    Path fresh = {.pdf = PDF_CAMERA,
                  .throughput = FLOAT3(1.0f),
                  .radiance = FLOAT3(0.0f),
                  .flags = 0,
                  .address = pixel | film << ADDRESS_FILM_SHIFT | (sample & 8 ? ADDRESS_ODD : 0),
                  .sequence = {hash_word(hash_word(position.x | position.y << 16) ^ kg->scene->seed), sample},
                  .last_normal = 0,
                  .medium = NO_INDEX};
    *path = fresh;
    path->time = shutter_sample(kg, path->sequence);
    camera_aim(kg, position, path);
    if (HAS(GRAPHS) && !camera_exposes(&kg->scene->optics, position)) {
        camera_blank(path);
        path->address |= ADDRESS_CLEAR;
    }
    return path_next(path, STAGE_INTERSECT);
}
