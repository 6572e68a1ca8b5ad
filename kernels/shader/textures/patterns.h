/* The regular textures: Checker, Gradient, Wave, Brick and Magic. */
#pragma once

#include "kernels/shader/textures/perlin.h"
#include "kernels/shader/textures/shapes.h"

/* Blender moves a point by a millionth, so that a face that lies at a whole coordinate does not flicker
 * between the cells on either side. */
#define NEARLY_ONE 0.999999f

INLINE float3 off_cell_borders(float3 p) {
    return (p + 1e-6f) * NEARLY_ONE;
}

NODE_FUNCTION(checker_texture) {
    uint4 cell = cell_words(cell_of(FLOAT4(off_cell_borders(in->vector * in->scale), 0.0f)));
    bool odd = (cell.x + cell.y + cell.z) & 1;
    out->fac = (float)odd;
    out->color = odd ? in->color1 : in->color2;
}

INLINE float gradient_at(float3 p, uint32_t type) {
    if (type == GRADIENT_LINEAR)
        return p.x;
    if (type == GRADIENT_QUADRATIC)
        return square(maxf(p.x, 0.0f));
    if (type == GRADIENT_EASING)
        return smooth_ramp(p.x);
    if (type == GRADIENT_DIAGONAL)
        return 0.5f * (p.x + p.y);
    if (type == GRADIENT_RADIAL)
        return 0.5f + fast_atan2(p.y, p.x) * TURNS_PER_RADIAN;
    float depth = maxf(NEARLY_ONE - fast_sqrt(dot3(p, p)), 0.0f); /* exactly 0 for any unit vector */
    return type == GRADIENT_SPHERICAL ? depth : square(depth);
}

NODE_FUNCTION(gradient_texture) {
    out->fac = saturate(gradient_at(in->vector, in->gradient_type));
    out->color = FLOAT3(out->fac);
}

/* ---- Wave ---- */

/* In radians: 20 for each unit across the bands or the rings, and 10 along each axis for diagonal bands. */
INLINE float wave_phase(const Inputs_wave_texture *in, float3 p) {
    if (in->wave_type == WAVE_RINGS) {
        float3 from_axis = with_component(FLOAT4(p, 0.0f), in->rings_direction, 0.0f).xyz;
        return 20.0f * fast_sqrt(dot3(from_axis, from_axis));
    }
    if (in->bands_direction == BANDS_DIAGONAL)
        return 10.0f * (p.x + p.y + p.z);
    return 20.0f * (in->bands_direction == BANDS_X ? p.x : in->bands_direction == BANDS_Y ? p.y : p.z);
}

NODE_FUNCTION(wave_texture) {
    float3 p = off_cell_borders(in->vector * in->scale);
    float phase = wave_phase(in, p) + in->phase_offset;
    if (in->distortion != 0.0f) {
        Fractal fractal = {FRACTAL_FBM, 3, true, in->detail, in->detail_roughness, 2.0f, 0.0f, 0.0f};
        phase += in->distortion * (2.0f * fractal_noise(&fractal, FLOAT4(p * in->detail_scale, 0.0f)) - 1.0f);
    }
    float turn = fraction_of(phase * TURNS_PER_RADIAN);
    out->fac = in->wave_profile == PROFILE_SIN   ? 0.5f - 0.5f * circle_point(turn).x
               : in->wave_profile == PROFILE_SAW ? turn
                                                 : 2.0f * minf(turn, 1.0f - turn);
    out->color = FLOAT3(out->fac);
}

/* ---- Brick ---- */

/* From 0 to 1: Hugo Elias's integer noise, with Blender's seed and primes. */
INLINE float brick_random(float row, float column) {
    uint32_t n = ((whole_word(row) << 16) + (whole_word(column) & 0xffffu) + 1013) & 0x7fffffffu;
    n ^= n >> 13;
    return (float)((n * (n * n * 60493u + 19990303u) + 1376312589u) & 0x7fffffffu) * 0x1p-31f;
}

INLINE bool is_every_nth(float row, float period) {
    uint32_t whole = whole_word(period);
    return whole > 0 && whole_word(fabs(row)) % whole == 0;
}

NODE_FUNCTION(brick_texture) {
    float3 p = in->vector * in->scale;
    float height = in->row_height, row = fast_floor(safe_divide(p.y, height));
    float width = in->brick_width * (is_every_nth(row, in->squash_frequency) ? in->squash : 1.0f);
    float along = p.x + (is_every_nth(row, in->offset_frequency) ? width * in->offset : 0.0f);
    float column = fast_floor(safe_divide(along, width)), x = along - width * column, y = p.y - height * row;
    float to_joint = minf(minf(x, width - x), minf(y, height - y));
    if (to_joint < in->mortar_size)
        out->fac = in->mortar_smooth == 0.0f
                       ? 1.0f
                       : smooth_ramp((1.0f - to_joint / in->mortar_size) / in->mortar_smooth);
    float3 brick = lerp3(in->color1, in->color2, saturate(brick_random(row, column) + in->bias));
    out->color = lerp3(brick, in->mortar, out->fac);
}

/* ---- Magic ---- */

/* A wave whose phase is the sum of a vector's components, each with a sign. */
typedef struct MagicWave {
    signed char x, y, z;
    uint8_t quarter_turns; /* added to a cosine's phase: 1 gives -sin, 2 gives -cos and 3 gives sin */
    uint8_t channel;       /* that it sets */
} MagicWave;

enum { MAGIC_CHANNELS = 3, MAGIC_MAX_DEPTH = 10 };

static CONSTANT MagicWave MAGIC_WAVES[MAGIC_CHANNELS + MAGIC_MAX_DEPTH] = {
    {1, 1, 1, 3, 0},    {-1, 1, -1, 0, 1}, {-1, -1, 1, 2, 2}, {1, -1, 1, 2, 1}, {1, -1, -1, 0, 0},
    {-1, -1, -1, 3, 2}, {-1, 1, -1, 2, 0}, {-1, 1, 1, 1, 1},  {-1, 1, 1, 2, 1}, {1, 1, 1, 0, 0},
    {1, 1, -1, 3, 2},   {-1, -1, 1, 2, 0}, {1, -1, 1, 1, 1}};

/* The first three waves run through space. Each level of depth then replaces a channel by a wave of all
 * three, which have been multiplied by the distortion. */
NODE_FUNCTION(magic_texture) {
    uint32_t depth = (uint32_t)clampf(in->turbulence_depth, 0.0f, (float)MAGIC_MAX_DEPTH);
    float amplitude = depth > 0 ? in->distortion : 1.0f;
    float3 p = in->vector * in->scale;
    float4 channels = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t i = 0; i < MAGIC_CHANNELS + depth; i++) {
        MagicWave wave = MAGIC_WAVES[i];
        float3 signs = FLOAT3((float)wave.x, (float)wave.y, (float)wave.z);
        float phase = i < MAGIC_CHANNELS ? 5.0f * dot3(signs, p) : dot3(signs, channels.xyz);
        float value = phasor(phase * TURNS_PER_RADIAN + 0.25f * (float)wave.quarter_turns).x;
        channels = with_component(channels, wave.channel, amplitude * value);
    }
    out->color = 0.5f - channels.xyz * (in->distortion != 0.0f ? 0.5f / in->distortion : 1.0f);
    out->fac = average(out->color);
}
