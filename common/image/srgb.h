/* The sRGB transfer function of IEC 61966-2-1, undone. */
#pragma once

#include <math.h>

static inline double srgb_to_linear(double shown) {
    return shown <= 0.04045 ? shown / 12.92 : pow((shown + 0.055) / 1.055, 2.4);
}
