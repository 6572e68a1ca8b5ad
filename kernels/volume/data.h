/* Volumes as the host lays them out. C and OpenCL C both include this file.
 *
 * A volume is the inside of those triangles of one instance that wear one material, or else all of the world.
 * What fills it is its medium. Coefficients are per unit of length in the world. */
#pragma once

#include "kernels/scene_data.h"

/* A path names a volume in 16 bits, by its place in the frame's table plus 1. */
enum { MAX_VOLUMES = 0xffff };

/* A shadow ray heeds this many of the boundaries that it crosses, the nearest ones. */
enum { MAX_CROSSINGS = 32 };

/* Draine's phase function. With an `alpha` of 0 it is Henyey and Greenstein's. */
typedef struct Phase {
    float anisotropy, alpha;
} Phase;

/* The table is in the order of `instance` and then of `material`. The world's has NO_INDEX for both. */
typedef struct Volume {
    uint32_t instance, material;
    uint32_t graph; /* its place among the blocks */
    Ref placement;  /* its ShaderInstance */
    /* Of a medium that is the same everywhere, and 0 for any other. */
    float extinction[3], scattering[3], emission[3];
    Phase phase;
    float filled_low[3], filled_high[3]; /* a box in its object's space that it fills; or all 0 */
    /* Of a medium that varies, in its object's space, and 0 for any other. */
    Ref majorants;
    float min_rate;                                /* of tentative collisions, wherever it is not empty */
    float empty_rate;                              /* and where it seems to be */
    float generated_scale[3], generated_offset[3]; /* from its object's space */
} Volume;
