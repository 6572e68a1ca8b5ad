/* What makes a primitive's vertices the points of curves, or the centres of spheres. */
#pragma once

#include <stdint.h>

#include "common/scene/format/choices.h"

typedef struct Curves {
    uint32_t count; /* of curves or spheres; 0 in a primitive of triangles */
    CurveShape shape;
    uint32_t subdivisions; /* a ribbon is drawn in 2 to this many pieces from one point to the next */
    uint32_t *starts;      /* each curve's first vertex, and then the end of the last; NULL for spheres */
    float *radii;          /* one for each vertex */
} Curves;

/* `index` may be their count. */
static inline uint32_t curve_start(const Curves *curves, uint32_t index) {
    return curves->starts ? curves->starts[index] : index;
}
