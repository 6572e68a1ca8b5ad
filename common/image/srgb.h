/* The sRGB transfer function of IEC 61966-2-1, both ways. */
#pragma once

#include <math.h>

static inline double srgb_to_linear(double shown) {
    return shown <= 0.04045 ? shown / 12.92 : pow((shown + 0.055) / 1.055, 2.4);
}

static inline double linear_to_srgb(double light) {
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}
