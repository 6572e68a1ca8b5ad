/* Mixing numbers, vectors and colours. In a blend, `a` is the lower layer and `b` the upper. */
#pragma once

#include "kernels/shader/colour_models.h"
#include "kernels/shader/node.h"

/* A channel at a factor of 1, for the blends before BLEND_HUE but dodge and burn. Soft light is Pegtop's. */
INLINE float full_blend(uint32_t blend, float a, float b) {
    switch (blend) {
    case BLEND_DARKEN:
        return minf(a, b);
    case BLEND_MULTIPLY:
        return a * b;
    case BLEND_LIGHTEN:
        return maxf(a, b);
    case BLEND_SCREEN:
        return a + b - a * b;
    case BLEND_ADD:
        return a + b;
    case BLEND_OVERLAY:
        return a < 0.5f ? 2.0f * a * b : 1.0f - 2.0f * (1.0f - a) * (1.0f - b);
    case BLEND_SOFT_LIGHT:
        return a * (a + 2.0f * b * (1.0f - a));
    case BLEND_LINEAR_LIGHT:
        return a + 2.0f * b - 1.0f;
    case BLEND_DIFFERENCE:
        return fabs(a - b);
    case BLEND_EXCLUSION:
        return a + b - 2.0f * a * b;
    case BLEND_SUBTRACT:
        return a - b;
    case BLEND_DIVIDE:
        return b != 0.0f ? a / b : a;
    default:
        return b;
    }
}

/* For dodge and burn, the factor fades the upper layer and not the result. */
INLINE float blend_channel(uint32_t blend, float a, float b, float factor) {
    if (blend == BLEND_DODGE) {
        float divisor = 1.0f - factor * b;
        return a == 0.0f ? 0.0f : divisor > 0.0f ? minf(a / divisor, 1.0f) : 1.0f;
    }
    if (blend == BLEND_BURN) {
        float divisor = mix_floats(1.0f, b, factor);
        return divisor > 0.0f ? saturate(1.0f - (1.0f - a) / divisor) : 0.0f;
    }
    float mixed = mix_floats(a, full_blend(blend, a, b), factor);
    return blend == BLEND_EXCLUSION ? maxf(mixed, 0.0f) : mixed;
}

/* The blends from BLEND_HUE on. A grey has no hue to give, and none to saturate. */
INLINE float3 blend_in_hsv(uint32_t blend, float3 a, float3 b, float factor) {
    float3 lower = rgb_to_hsv(a), upper = rgb_to_hsv(b), hsv = lower;
    bool takes_hue = blend == BLEND_HUE || blend == BLEND_COLOR;
    if (takes_hue ? upper.y == 0.0f : blend == BLEND_SATURATION && lower.y == 0.0f)
        return a;
    if (takes_hue)
        hsv = FLOAT3(upper.x, blend == BLEND_COLOR ? upper.y : lower.y, lower.z);
    else if (blend == BLEND_SATURATION)
        hsv.y = mix_floats(lower.y, upper.y, factor);
    else
        hsv.z = mix_floats(lower.z, upper.z, factor);
    return mix_vectors(a, hsv_to_rgb(hsv), takes_hue ? factor : 1.0f);
}

OUTLINE float3 blend_colours(uint32_t blend, float3 a, float3 b, float factor) {
    if (blend == BLEND_MIX) /* by far the commonest */
        return mix_vectors(a, b, factor);
    if (blend >= BLEND_HUE)
        return blend_in_hsv(blend, a, b, factor);
    NO_UNROLL
    for (int i = 0; i < 3; i++) {
        a = FLOAT3(a.y, a.z, blend_channel(blend, a.x, b.x, factor));
        b = FLOAT3(b.y, b.z, b.x);
    }
    return a;
}

NODE_FUNCTION(mix) {
    float factor = in->clamp_factor ? saturate(in->factor_float) : in->factor_float;
    if (in->data_type == MIXED_FLOAT) {
        out->result_float = mix_floats(in->a_float, in->b_float, factor);
    } else if (in->data_type == MIXED_VECTOR) {
        float3 factors = in->factor_mode == FACTOR_UNIFORM ? FLOAT3(factor)
                         : in->clamp_factor                ? saturate3(in->factor_vector)
                                                           : in->factor_vector;
        out->result_vector = in->a_vector * (1.0f - factors) + in->b_vector * factors;
    } else {
        float3 blended = blend_colours(in->blend_type, in->a_color, in->b_color, factor);
        out->result_color = in->clamp_result ? saturate3(blended) : blended;
    }
}

NODE_FUNCTION(mix_rgb) {
    float3 blended = blend_colours(in->blend_type, in->color1, in->color2, saturate(in->fac));
    out->color = in->use_clamp ? saturate3(blended) : blended;
}
