/* What integrating a GGX lobe on the host takes: a fixed set of points, and the facets that they stand for.
 * The formulas are those of kernels/material/microfacet.h. */
#pragma once

#include "worker/render/vector.h"

/* A Fibonacci lattice: point i is ((i + 0.5) / POINTS, i * STRIDE / POINTS). */
enum { LATTICE_POINTS = 610, LATTICE_STRIDE = 377 };

/* The second coordinate of each point, as an angle about +Z. */
typedef struct Lattice {
    double cosines[LATTICE_POINTS], sines[LATTICE_POINTS];
} Lattice;

static inline void lattice_fill(Lattice *lattice) {
    for (int point = 0; point < LATTICE_POINTS; point++) {
        double angle = 2 * M_PI * (point * LATTICE_STRIDE % LATTICE_POINTS + 0.5) / LATTICE_POINTS;
        lattice->cosines[point] = cos(angle);
        lattice->sines[point] = sin(angle);
    }
}

static inline Vector lattice_direction(const Lattice *lattice, int point, double z) {
    double across = sqrt(fmax(1 - z * z, 0));
    return (Vector){across * lattice->cosines[point], across * lattice->sines[point], z};
}

/* `out` lies in the plane of X and Z. */
static inline Vector visible_facet(const Lattice *lattice, int point, double alpha, Vector out) {
    Vector view = vector_direction((Vector){alpha * out.x, 0, out.z});
    double z = 1 - (point + 0.5) / LATTICE_POINTS * (1 + view.z);
    Vector facet = vector_add(lattice_direction(lattice, point, z), view);
    return vector_direction((Vector){alpha * facet.x, alpha * facet.y, facet.z});
}

/* G2 / G1, from the cosines of the two directions. */
static inline double unshadowed(double alpha, double out, double in) {
    double reach_out = sqrt(alpha * alpha * (1 - out * out) + out * out),
           reach_in = sqrt(alpha * alpha * (1 - in * in) + in * in);
    return in > 0 ? in * (out + reach_out) / (in * reach_out + out * reach_in) : 0;
}

static inline double schlick_weight(double cosine) {
    double x = 1 - cosine;
    return x * x * x * x * x;
}
