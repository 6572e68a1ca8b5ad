/* The Noise and White Noise nodes. */
#pragma once

#include "kernels/shader/textures/perlin.h"

/* Where the noise is read to get a copy that looks unrelated: 100 to 200 cells on along each axis. */
OUTLINE float4 noise_copy_shift(uint32_t copy, uint32_t dimensions) {
    float4 shift = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t axis = 0; axis < dimensions; axis++) {
        float random = random_at(FLOAT4((float)copy, (float)axis, 0.0f, 0.0f), dimensions == 1 ? 1 : 2);
        shift = with_component(shift, axis, 100.0f + 100.0f * random);
    }
    return shift;
}

/* The first copies distort the point, one for each axis. The next two are green and blue. */
NODE_FUNCTION(noise_texture) {
    uint32_t dimensions = dimensions_of(in->noise_dimensions);
    float4 p = texture_point(in->vector, in->w, dimensions) * in->scale, push = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t axis = 0; axis < (in->distortion != 0.0f ? dimensions : 0); axis++) {
        push = with_component(push, axis, perlin_noise(p + noise_copy_shift(axis, dimensions), dimensions));
    }
    p += push * in->distortion;

    Fractal fractal = {in->noise_type, dimensions, in->normalize, in->detail, maxf(in->roughness, 0.0f),
                       in->lacunarity, in->offset, in->gain};
    float4 colour = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t channel = 0; channel < (in->wants_color ? 3u : 1u); channel++) {
        float4 shift = channel ? noise_copy_shift(dimensions + channel - 1, dimensions) : FLOAT4(0.0f);
        colour = with_component(colour, channel, fractal_noise(&fractal, p + shift));
    }
    out->fac = colour.x;
    out->color = colour.xyz;
}

NODE_FUNCTION(white_noise_texture) {
    uint32_t dimensions = dimensions_of(in->noise_dimensions);
    float4 colour = randoms_at(texture_point(in->vector, in->w, dimensions), dimensions, true);
    out->value = colour.x;
    out->color = colour.xyz;
}
