/* The colour and strength of light. Colours are linear Rec. 709, less what is negative in it. */
#pragma once

#include "kernels/shader/cie_observer.h"
#include "kernels/shader/node.h"

/* In kelvin. Cycles' colour stops changing beyond the first two, and has no blue below the third. */
#define BLACKBODY_COOLEST 800.0f
#define BLACKBODY_HOTTEST 12000.0f
#define BLACKBODY_FIRST_BLUE 1900.0f

/* Its luminance is 1. The polynomials are minimax fits to Cycles' renders, which they meet within 0.0008. */
NODE_FUNCTION(blackbody) {
    float x = 1000.0f / clampf(in->temperature, BLACKBODY_COOLEST, BLACKBODY_HOTTEST);
    float3 colour = FLOAT3(-7.236079f, 2.691738f, 1015.254f);
    colour = colour * x + FLOAT3(34.13262f, -9.9526f, -2507.22f);
    colour = colour * x + FLOAT3(-65.9237f, 15.57201f, 2581.446f);
    colour = colour * x + FLOAT3(68.37732f, -14.71438f, -1422.353f);
    colour = colour * x + FLOAT3(-43.13571f, 10.7784f, 434.3819f);
    colour = colour * x + FLOAT3(17.27392f, -6.233661f, -58.31589f);
    colour = colour * x + FLOAT3(0.4163135f, 0.9431348f, -4.814329f);
    colour = colour * x + FLOAT3(0.6942866f, 0.9538309f, 2.179474f);
    if (in->temperature < BLACKBODY_FIRST_BLUE)
        colour.z = 0.0f;
    out->color = maxf3(colour, FLOAT3(0.0f));
}

/* With the white point D65. */
INLINE float3 xyz_to_rec709(float3 xyz) {
    Basis rows = {FLOAT3(3.2404542f, -1.5371385f, -0.4985314f), FLOAT3(-0.969266f, 1.8760108f, 0.041556f),
                  FLOAT3(0.0556434f, -0.2040259f, 1.0572252f)};
    return to_basis(rows, xyz);
}

/* Measured in Cycles. It keeps the brightest channel of any wavelength near 1. */
#define WAVELENGTH_SCALE (1.0f / 2.52f)

/* As in Cycles, the line between the first two rows goes on for a step before them. */
NODE_FUNCTION(wavelength) {
    float place = (in->wavelength - (float)CIE_FIRST_WAVELENGTH) / (float)CIE_WAVELENGTH_STEP;
    if (!(place > -1.0f && place < (float)(CIE_ROWS - 1)))
        return;
    int row = (int)place;
    float3 xyz = lerp3(VECTOR(CIE_OBSERVER[row]), VECTOR(CIE_OBSERVER[row + 1]), place - (float)row);
    out->color = maxf3(xyz_to_rec709(xyz) * WAVELENGTH_SCALE, FLOAT3(0.0f));
}

/* Light falls off with the square of the distance by itself, so the other outputs undo some of that. A sun's
 * or the sky's, whose distance has no square in a float, does not fall off at all. */
NODE_FUNCTION(light_falloff) {
    float distance = point->ray.length, strength = in->strength;
    if (!(square(distance) < FAR))
        distance = 1.0f;
    else if (in->smooth > 0.0f)
        strength *= square(distance) / (square(distance) + in->smooth);
    out->quadratic = strength;
    out->linear = strength * distance;
    out->constant = strength * square(distance);
}
