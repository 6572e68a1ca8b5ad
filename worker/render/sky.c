#include "worker/render/sky.h"

void sky_take_map(Sky *sky, const struct Environment *environment) {
    const Sky *map = &environment->sky;
    sky->width = map->width;
    sky->height = map->height;
    sky->cell_log = map->cell_log;
    sky->texels = map->texels;
    sky->cells = map->cells;
}

uint32_t sky_curve_index(uint32_t x, uint32_t y) {
    uint32_t index = 0;
    for (int bit = 0; (x | y) >> bit; bit++)
        index |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    return index;
}

double sky_row_solid_angle(uint32_t row, uint32_t rows) {
    return 2 * M_PI * (cos(M_PI * row / rows) - cos(M_PI * (row + 1) / rows));
}

double sky_patch_solid_angle(uint32_t row) {
    return sky_row_solid_angle(row, SKY_PATCH_ROWS) / (2 * SKY_PATCH_ROWS);
}

void bins_fill(Bin *bins, const double *weights, uint32_t count) {
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    for (uint32_t i = 0; i < count; i++) {
        sum += weights[i];
        bins[i] = (Bin){.below = i ? bins[i - 1].through : 0,
                        .through = (float)(total > 0 ? sum / total : (i + 1.0) / count)};
    }
    for (uint32_t i = 0, guide = 0; i < count; i++) {
        while (bins[guide].through <= (double)i / count)
            guide++;
        bins[i].guide = guide;
    }
}
