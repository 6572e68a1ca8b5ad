/* What the frame builder reads of an Environment, and the grid that skies are sampled on. */
#pragma once

#include "worker/render/pages.h"
#include "worker/render/vector.h"

#include <stdatomic.h>

struct Environment {
    atomic_uint references;
    Section section;
    Sky sky;                         /* its map and its cells */
    double patch_light[SKY_PATCHES]; /* mean radiance times solid angle */
    double upward_irradiance;        /* luminance on a floor */
};

/* Sets the members of `sky` that tell of its map. */
void sky_take_map(Sky *sky, const struct Environment *environment);

/* The place of a patch, or of a cell in one, along the Z curve. */
uint32_t sky_curve_index(uint32_t x, uint32_t y);

/* Of one whole row among `rows`. */
double sky_row_solid_angle(uint32_t row, uint32_t rows);

/* Of one patch in that row. */
double sky_patch_solid_angle(uint32_t row);

/* Weights that are all 0 give equal bins. */
void bins_fill(Bin *bins, const double *weights, uint32_t count);
