/* From a subsurface lobe's colour and radius to the medium under it, by each of Blender's methods. */
#pragma once

#include "kernels/closure/lobe.h"
#include "kernels/subsurface/flight.h"

/* Burley's method and the legacy walk take this much of the node's radius. */
#define OLD_RADIUS_SCALE (0.25f / PI)

/* Wrenninge, Villemin and Hery 2017, "Path traced subsurface scattering using anisotropic phase functions and
 * non-exponential free flights", fit the albedo that gives a colour. These are the polynomials in the
 * anisotropy that make their six parameters, lowest power first. They hold up to MAX_FITTED_ANISOTROPY. */
CONSTANT float ALBEDO_FIT[6][8] = {
    {1.82605238f, -1.28451056f, -1.79904629f, 9.19393289f, -22.8215586f, 32.0234874f, -23.6264803f,
     7.21067003f},
    {0.0f, 31.1491581f, -201.847018f, 841.576017f, -2018.09289f, 2731.7156f, -1935.41424f, 559.009054f},
    {1.09686102f, -0.394704063f, 1.05258116f, -8.83963713f, 28.8643231f, -46.8802914f, 38.5402838f,
     -12.7181043f},
    {0.49631021f, 0.360146582f, -2.1513931f, 17.8896899f, -55.298401f, 82.0659822f, -58.5106009f,
     15.8478295f},
    {0.0f, 76.7316254f, -594.356773f, 2448.88342f, -5576.68529f, 7116.60172f, -4763.54468f, 1303.53181f},
    {2.40602999f, -2.51814845f, 9.18494908f, -79.2191709f, 259.082868f, -403.613805f, 302.857124f,
     -87.4370474f},
};
#define MAX_FITTED_ANISOTROPY 0.9f

INLINE float albedo_fit_row(uint32_t row, float g) {
    float sum = 0.0f;
    NO_UNROLL for (uint32_t power = 8; power--;) sum = sum * g + ALBEDO_FIT[row][power];
    return sum;
}

/* scale * atan(gain * colour) ^ power */
INLINE float3 albedo_curve(float3 colour, float scale, float gain, float power) {
    float3 x = colour * gain;
    return scale * FLOAT3(pow(fast_atan2(x.x, 1.0f), power), pow(fast_atan2(x.y, 1.0f), power),
                          pow(fast_atan2(x.z, 1.0f), power));
}

INLINE float3 fitted_albedo(float3 colour, float g) {
    float3 dark = albedo_curve(colour, albedo_fit_row(0, g),
                               4.98511194f + 0.127355959f * exp(albedo_fit_row(1, g)), albedo_fit_row(2, g));
    float3 bright =
        albedo_curve(colour, albedo_fit_row(3, g), 4.231903f + 0.00310603949f * exp(albedo_fit_row(4, g)),
                     albedo_fit_row(5, g));
    return saturate3(dark + (bright - dark) * sqrt(sqrt(colour)));
}

/* Skin's radius is the length over which diffused light fades. This gives the mean free path over that
 * length, by inverting the dipole's reflectance (Jensen and Buhler 2002, "A rapid hierarchical rendering
 * technique for translucent materials"). With x for that ratio, the reflectance falls from 1 at 0 to 0 at the
 * root of 3. */
INLINE float3 dipole_path_ratio(float3 colour, float ior) {
    float fresnel = 0.668f + 0.0636f * ior + (0.71f - 1.44f * reciprocal(ior)) * reciprocal(ior);
    float depth = (4.0f / 3.0f) * (1.0f + fresnel) * reciprocal(1.0f - fresnel);
    /* The reduced albedo, found by halving. Light colours show how coarse that is, so it is as coarse as in
     * Cycles, which also takes one fixed albedo for all that is nearly white. */
    float3 albedo = FLOAT3(0.5f);
    NO_UNROLL for (float step = 0.25f; step > 0x1p-13f; step *= 0.5f) {
        float3 x = sqrt(3.0f * (1.0f - albedo));
        float3 excess = 0.5f * albedo * (1.0f + exp(x * -depth)) * exp(-x) - colour;
        albedo += FLOAT3(excess.x < 0.0f ? step : -step, excess.y < 0.0f ? step : -step,
                         excess.z < 0.0f ? step : -step);
    }
    float3 white =
        FLOAT3((float)(colour.x >= 0.995f), (float)(colour.y >= 0.995f), (float)(colour.z >= 0.995f));
    return sqrt(3.0f * ((1.0f - albedo) * (1.0f - white) + 1e-6f * white));
}

/* For Burley's method only the extinction counts, which is 1 over the profile's width. The legacy walk and
 * skin's take their radius for the reduced mean free path, and use the fit, which has no backward scattering.
 * No mean free path is shorter than `shortest`. */
INLINE WalkMedium subsurface_medium(const Subsurface *below, float shortest) {
    float3 colour = below->colour, length = below->radius;
    if (below->method != SUBSURFACE_WALK)
        length *= below->method == SUBSURFACE_SKIN ? dipole_path_ratio(colour, below->ior)
                                                   : FLOAT3(OLD_RADIUS_SCALE);
    float g = below->method == SUBSURFACE_BURLEY ? 0.0f
                                                 : clampf(below->anisotropy, -MAX_ANISOTROPY, MAX_ANISOTROPY);
    float3 albedo;
    if (below->method == SUBSURFACE_WALK || g < 0.0f) {
        albedo = van_de_hulst_albedo(colour, g);
    } else {
        g = minf(g, MAX_FITTED_ANISOTROPY);
        albedo = fitted_albedo(colour, g);
        length *= 1.0f - g;
    }
    WalkMedium medium = {1.0f / maxf3(length, FLOAT3(shortest)), albedo, g};
    return medium;
}
