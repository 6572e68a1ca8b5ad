/* Between RGB and the two models that have a hue, HSV and HSL (Smith 1978, "Color gamut transform pairs";
 * Joblove and Greenberg 1978, "Color spaces for computer graphics"). A hue is in turns from red. Colours
 * outside the unit cube come out as they do in Cycles. */
#pragma once

#include "kernels/shader/arithmetic.h"

/* 0 for a grey. */
INLINE float hue_of(float3 rgb) {
    float high = max_component(rgb), chroma = high - min_component(rgb);
    if (chroma == 0.0f)
        return 0.0f;
    float sixths = rgb.x == high   ? (rgb.y - rgb.z) / chroma
                   : rgb.y == high ? (rgb.z - rgb.x) / chroma + 2.0f
                                   : (rgb.x - rgb.y) / chroma + 4.0f;
    return (sixths < 0.0f ? sixths + 6.0f : sixths) * (1.0f / 6.0f);
}

/* The brightest and most saturated colour of a hue. It is red beyond 0 and 6. */
INLINE float3 pure_colour(float sixths) {
    return saturate3(
        FLOAT3(fabs(sixths - 3.0f) - 1.0f, 2.0f - fabs(sixths - 2.0f), 2.0f - fabs(sixths - 4.0f)));
}

OUTLINE float3 rgb_to_hsv(float3 rgb) {
    float value = max_component(rgb);
    return value == 0.0f ? FLOAT3(0.0f) : FLOAT3(hue_of(rgb), (value - min_component(rgb)) / value, value);
}

/* Hues beyond 0 and 1 do not go round the circle: they repeat its last sixth. */
OUTLINE float3 hsv_to_rgb(float3 hsv) {
    float sixths = 6.0f * hsv.x;
    if (hsv.x < 0.0f || hsv.x > 1.0f)
        sixths = 5.0f + fraction_of(sixths);
    return hsv.z * (1.0f - hsv.y * (1.0f - pure_colour(sixths)));
}

INLINE float3 rgb_to_hsl(float3 rgb) {
    float high = max_component(rgb), low = min_component(rgb), lightness = minf(0.5f * (high + low), 1.0f);
    float room = lightness > 0.5f ? 2.0f - high - low : high + low;
    return FLOAT3(hue_of(rgb), room != 0.0f ? (high - low) / room : 0.0f, lightness);
}

INLINE float3 hsl_to_rgb(float3 hsl) {
    float chroma = (1.0f - fabs(2.0f * hsl.z - 1.0f)) * hsl.y;
    return hsl.z + chroma * (pure_colour(6.0f * hsl.x) - 0.5f);
}
