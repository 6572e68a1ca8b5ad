/* A chunk's pixels while they fill. Samples are summed in fixed point, so their order cannot matter. */
#pragma once

#include "kernels/split/path.h"

/* With 24 bits of fraction, 1,024 samples of the largest value still fit a signed 64-bit sum. */
#define FILM_ONE 0x1p24f
#define FILM_MAX 0x1p28f

/* A channel of light above that goes to the first of the FILM_BRIGHT_TIERS further sums that can hold it.
 * Each counts in units this much larger than the last, which keeps 12 bits of its faintest sample, and the
 * last holds any float. */
#define FILM_TIER_STEP 0x1p40f

INLINE uint32_t address_film(uint32_t address) {
    return address >> ADDRESS_FILM_SHIFT & 1;
}

INLINE GLOBAL BlockState *film_blocks(const KernelGlobals *kg, uint32_t film) {
    return film ? kg->films[1] : kg->films[0];
}

INLINE FilmWork film_work(const KernelGlobals *kg, uint32_t film) {
    return film ? kg->launch->work[1] : kg->launch->work[0];
}

INLINE GLOBAL int64_t *film_sums(const KernelGlobals *kg, uint32_t film, uint32_t pixel) {
    return (GLOBAL int64_t *)(film_blocks(kg, film) + film_work(kg, film).block_count) +
           pixel * kg->launch->film.sums;
}

INLINE GLOBAL int64_t *film_sums_at(const KernelGlobals *kg, uint32_t address) {
    return film_sums(kg, address_film(address), address & ADDRESS_PIXEL_MASK);
}

/* Where a pixel of a film lies in the frame. */
INLINE uint2 film_position(const KernelGlobals *kg, uint32_t film, uint32_t pixel) {
    const FilmData *data = &kg->launch->film;
    uint32_t block = film_work(kg, film).first_block + pixel / FILM_BLOCK_PIXELS;
    return UINT2(data->block_x + block % data->columns, data->block_y + block / data->columns) *
               FILM_BLOCK_SIDE +
           UINT2(pixel % FILM_BLOCK_SIDE, pixel / FILM_BLOCK_SIDE % FILM_BLOCK_SIDE);
}

/* What is not a number counts as 0. */
INLINE void film_add(GLOBAL int64_t *sum, float value) {
    if (fabs(value) > 0.0f)
        atomic_add_64(sum, round_to_int64(clampf(value, -FILM_MAX, FILM_MAX) * FILM_ONE));
}

INLINE void film_add_channel(const FilmData *data, GLOBAL int64_t *sums, uint32_t channel, float light) {
    for (uint32_t tier = 0; tier < FILM_BRIGHT_TIERS && fabs(light) > FILM_MAX; tier++) {
        light *= 1.0f / FILM_TIER_STEP;
        channel = tier ? channel + 3 : data->bright + channel;
    }
    film_add(sums + channel, light);
}

INLINE void film_add_light(const FilmData *data, GLOBAL int64_t *sums, float3 light) {
    film_add_channel(data, sums, 0, light.x);
    film_add_channel(data, sums, 1, light.y);
    film_add_channel(data, sums, 2, light.z);
}

/* The mean of a channel of light. `scale` is one over FILM_ONE times the samples. The ground's shadow is
 * taken away from what lies behind it, and noise can take too much. */
INLINE float film_light(const FilmData *data, GLOBAL const int64_t *sums, uint32_t channel, float scale) {
    float bright = 0.0f;
    for (uint32_t tier = FILM_BRIGHT_TIERS; tier--;)
        bright = (bright + (float)sums[data->bright + 3 * tier + channel] * scale) * FILM_TIER_STEP;
    return clampf(bright + (float)sums[channel] * scale, 0.0f, FLT_MAX);
}

INLINE void film_write_components(GLOBAL int64_t *sums, uint32_t components, AovCombination combination,
                                  float3 value) {
    UNROLL for (uint32_t i = 0; i < components; i++) {
        float component = i == 0 ? value.x : i == 1 ? value.y : value.z;
        if (combination == COMBINE_MEAN)
            film_add(sums + i, component);
        else
            sums[i] = float_as_uint(component);
    }
}

#define WRITE_IF_CHOSEN(id, name, components, combination, precision, exr_names)          \
    if (aov == AOV_##id && ((combination) == COMBINE_MEAN || path->sequence.sample == 0)) \
        film_write_components(sums, components, combination, value);

/* Gives a path's value to an AOV, if the film has it. The AOV takes as many components as its row says. Where
 * it keeps only the first sample, its sums hold the bits of floats. `aov` must be a constant, so that the
 * table folds away. */
INLINE void film_write(const KernelGlobals *kg, const Path *path, Aov aov, float3 value) {
    uint32_t first = kg->launch->film.aovs[aov];
    if (!first)
        return;
    GLOBAL int64_t *sums = film_sums_at(kg, path->address) + first;
    AOV_TABLE(WRITE_IF_CHOSEN)
}

/* For one of the RENDER_PASSES. */
INLINE bool film_has(const KernelGlobals *kg, Aov aov) {
    return HAS(PASSES) && kg->launch->film.aovs[aov];
}

#define OR_IS_UNBLENDED(id, name, components, combination, precision, exr_names) \
    || ((combination) == COMBINE_FIRST_SAMPLE && data->aovs[AOV_##id] &&         \
        channel - data->aovs[AOV_##id] < (components))

INLINE bool film_channel_holds_bits(const FilmData *data, uint32_t channel) {
    return false AOV_TABLE(OR_IS_UNBLENDED);
}

/* For a path that shows the backdrop only in part, and so may have light of its own too. The film of the
 * learning pass has no channels. */
INLINE void film_add_transparency(const KernelGlobals *kg, const Path *path, float share) {
    if (kg->launch->film.channels)
        film_add(film_sums_at(kg, path->address) + 3, share);
}

/* A sample of the ground's shadow stands for a share of the light there, which is 1 on average. The first
 * `shadow` sum has the shares that were blocked, and the second how far all shares are from 1. */
INLINE void film_add_shadow_share(const KernelGlobals *kg, const Path *path, float share) {
    if (kg->launch->film.shadow)
        film_add(film_sums_at(kg, path->address) + kg->launch->film.shadow + 1, share - 1.0f);
}

/* Those of the half that a caught path belongs to. */
INLINE GLOBAL int64_t *film_catcher_sums(const FilmData *data, GLOBAL int64_t *sums, uint32_t address) {
    return sums + data->catcher + (address & ADDRESS_ONLY_CATCHERS ? FILM_CATCHER_SUMS : 0);
}

/* The alpha that the shadows on catchers add, in the units of the sums. */
INLINE float film_caught_shadow(const FilmData *data, GLOBAL const int64_t *sums) {
    GLOBAL const int64_t *shaded = sums + data->catcher, *open = shaded + FILM_CATCHER_SUMS;
    float kept = 0.0f;
    for (uint32_t i = 0; i < 3; i++)
        kept += open[i] > 0 && shaded[3] > 0
                    ? (float)shaded[i] / (float)open[i] * ((float)open[3] / (float)shaded[3])
                    : 1.0f;
    return (float)(shaded[3] + open[3]) * saturate(1.0f - kept / 3.0f);
}

/* The ground's shadow is the sum of the blocked shares over the sum of all shares. That ratio has no noise in
 * a full shadow, at the price of a bias that falls as one over the samples. A transparency within rounding of
 * 1 is 1. */
INLINE float film_alpha(const FilmData *data, GLOBAL const int64_t *sums, float scale) {
    float clear = (float)sums[3] * scale;
    if (HAS(GRAPHS) && data->catcher)
        clear -= film_caught_shadow(data, sums) * scale;
    if (data->shadow && sums[data->shadow] > 0)
        clear *= 1.0f - (float)sums[data->shadow] / maxf((float)(sums[3] + sums[data->shadow + 1]), 1.0f);
    return clear > 0.9999998f ? 0.0f : saturate(1.0f - clear);
}

INLINE uint32_t film_samples_taken(const KernelGlobals *kg, uint32_t film, uint32_t block) {
    uint32_t stopped_at = film_blocks(kg, film)[block].samples;
    return stopped_at ? stopped_at : film_work(kg, film).samples_before + film_work(kg, film).sample_count;
}

/* Writes a pixel's means. */
INLINE void film_resolve(const KernelGlobals *kg, uint32_t film, uint32_t pixel, GLOBAL float *means) {
    const FilmData *data = &kg->launch->film;
    GLOBAL const int64_t *sums = film_sums(kg, film, pixel);
    uint2 position = film_position(kg, film, pixel);
    bool inside = position.x >= data->left && position.x < data->right && position.y >= data->top &&
                  position.y < data->bottom;
    float scale = 1.0f / (FILM_ONE * (float)film_samples_taken(kg, film, pixel / FILM_BLOCK_PIXELS));
    for (uint32_t channel = 0; channel < data->channels; channel++) {
        float mean = (float)sums[channel] * scale;
        if (channel < 3 && HAS(GRAPHS))
            mean = minf(film_light(data, sums, channel, scale) * kg->scene->graphs.exposure, FLT_MAX);
        else if (channel < 3)
            mean = film_light(data, sums, channel, scale);
        else if (channel == 3)
            mean = film_alpha(data, sums, scale);
        else if (film_channel_holds_bits(data, channel))
            mean = uint_as_float((uint32_t)sums[channel]);
        means[pixel * data->channels + channel] = inside ? mean : 0.0f;
    }
}

/* Whether a block's noise is within the limit. Each pixel's `noise` sum is its odd samples less its even
 * ones, whose square estimates the variance of its total. The measure is the benchmark's: variance over the
 * squared mean plus 0.01. */
INLINE bool film_block_is_clean(const KernelGlobals *kg, uint32_t film, uint32_t block) {
    const FilmData *data = &kg->launch->film;
    float scale = 1.0f / (FILM_ONE * (float)film_samples_taken(kg, film, block)), noise = 0.0f;
    for (uint32_t i = 0; i < FILM_BLOCK_PIXELS; i++) {
        GLOBAL const int64_t *sums = film_sums(kg, film, block * FILM_BLOCK_PIXELS + i);
        float mean = average(FLOAT3(film_light(data, sums, 0, scale), film_light(data, sums, 1, scale),
                                    film_light(data, sums, 2, scale)));
        noise += square((float)sums[data->noise] * scale) / (square(mean) + 0.01f);
    }
    return noise <= FILM_BLOCK_PIXELS * film_work(kg, film).noise_limit;
}
