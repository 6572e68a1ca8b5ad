/* Adjusting a colour, and taking it apart. */
#pragma once

#include "kernels/shader/colour_models.h"
#include "kernels/shader/node.h"

/* A hue of 0.5 changes nothing. */
NODE_FUNCTION(hue_saturation) {
    float3 hsv = rgb_to_hsv(in->color);
    hsv = FLOAT3(fraction_of(hsv.x + in->hue + 0.5f), saturate(hsv.y * in->saturation), hsv.z * in->value);
    out->color = maxf3(mix_vectors(in->color, hsv_to_rgb(hsv), in->fac), FLOAT3(0.0f));
}

/* Contrast stretches values away from 0.5. */
NODE_FUNCTION(brightness_contrast) {
    out->color = maxf3(in->color + in->contrast * (in->color - 0.5f) + in->bright, FLOAT3(0.0f));
}

INLINE float with_gamma(float channel, float exponent) {
    return exponent == 0.0f ? 1.0f : channel > 0.0f ? exp2(exponent * log2(channel)) : channel;
}

NODE_FUNCTION(gamma) {
    out->color = FLOAT3(with_gamma(in->color.x, in->gamma), with_gamma(in->color.y, in->gamma),
                        with_gamma(in->color.z, in->gamma));
}

NODE_FUNCTION(invert) {
    out->color = mix_vectors(in->color, 1.0f - in->color, in->fac);
}

NODE_FUNCTION(separate_color) {
    float3 parts = in->mode == SEPARATE_HSV   ? rgb_to_hsv(in->color)
                   : in->mode == SEPARATE_HSL ? rgb_to_hsl(in->color)
                                              : in->color;
    out->red = parts.x;
    out->green = parts.y;
    out->blue = parts.z;
}

NODE_FUNCTION(combine_color) {
    float3 parts = FLOAT3(in->red, in->green, in->blue);
    out->color = in->mode == COMBINE_HSV   ? hsv_to_rgb(parts)
                 : in->mode == COMBINE_HSL ? hsl_to_rgb(parts)
                                           : parts;
}

NODE_FUNCTION(separate_rgb) {
    out->r = in->image.x;
    out->g = in->image.y;
    out->b = in->image.z;
}

NODE_FUNCTION(combine_rgb) {
    out->image = FLOAT3(in->r, in->g, in->b);
}

NODE_FUNCTION(separate_hsv) {
    float3 hsv = rgb_to_hsv(in->color);
    out->h = hsv.x;
    out->s = hsv.y;
    out->v = hsv.z;
}

NODE_FUNCTION(combine_hsv) {
    out->color = hsv_to_rgb(FLOAT3(in->h, in->s, in->v));
}
