/* Runs a graph of heights.h on the host, with the kernels' own interpreter. */
#pragma once

#include "kernels/scene_data.h"

typedef struct HeightView {
    SceneData scene;
    const void *pages[MAX_PAGES];
} HeightView;

/* One corner of a triangle. All is in object space. */
typedef struct DisplacedCorner {
    const float *positions[3];
    const float *normal; /* at the corner, of any length; NULL for the triangle's own */
    uint32_t corner;
    uint32_t material, instance;
    const void *directory; /* which the triangle's attributes follow, as kernels/shader/program.h has both */
    uint32_t directory_rows;
} DisplacedCorner;

/* How far its graph moves it. It is finite. */
void corner_offset(const HeightView *view, const DisplacedCorner *corner, float offset[3]);
