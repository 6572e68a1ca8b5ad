/* Runs the world's graph on the host, with the kernels' own interpreter. */
#pragma once

#include "kernels/light/lamp_data.h"

typedef struct WorldView {
    SceneData scene; /* whose sky is not turned */
    const void *pages[MAX_PAGES];
    const Lamp *suns; /* their discs are left black */
    uint32_t sun_count;
} WorldView;

/* One row of an equirectangular map of three channels, as a shadow ray sees the world. Each texel is the mean
 * of `samples` by `samples` directions. */
void world_row_fill(const WorldView *view, uint32_t width, uint32_t row, uint32_t samples, float *texels);
