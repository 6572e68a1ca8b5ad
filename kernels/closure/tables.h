/* What the closures look up. worker/render/closure_tables.c fills it in.
 *
 * Every axis runs evenly from 0 to 1. The grids are as coarse as Cycles' own, because the error of
 * interpolating them is part of the picture that is to be matched. */
#pragma once

enum { FINE_SIDE = 32, COARSE_SIDE = 16 };

/* Interference has faded to nothing by the last step, at a path difference of ten micrometres. */
enum { FILM_STEPS = 512, FILM_STEP_NANOMETRES = 20 };

/* The axis `index` is sqrt(|ior - 1| / (ior + 1)), and `cosine` is that of the view. */
typedef struct ClosureTables {
    /* The albedo of GGX with mirrors for facets, by [cosine][roughness], and its mean over all views. */
    float ggx[FINE_SIDE][FINE_SIDE], ggx_mean[FINE_SIDE];
    /* The same for clear glass, by [whether the ior is below 1][index][cosine][roughness]. */
    float glass[2][COARSE_SIDE][COARSE_SIDE][COARSE_SIDE], glass_mean[2][COARSE_SIDE][COARSE_SIDE];
    /* How far the facets that are seen reflect from f0 toward 1: a dielectric's, by
     * [index][cosine][roughness], and under Schlick's term, by [cosine][roughness]. */
    float dielectric_rise[COARSE_SIDE][COARSE_SIDE][COARSE_SIDE], schlick_rise[COARSE_SIDE][COARSE_SIDE];
    /* The sheen's two coefficients and its albedo, each by [roughness][cosine]. */
    float sheen[3][FINE_SIDE][FINE_SIDE];
    /* The Fourier transform of the eye's response in linear Rec. 709, by [channel][path difference]: the real
     * and the imaginary part. */
    float film[3][FILM_STEPS][2];
} ClosureTables;
