/* Questions to the closures, which the kernels' headers answer as C++. Every member is made of floats, so
 * that tests/farm/support/closures.py can lay the same records out. */
#pragma once

#include "kernels/closure/tables.h"

/* A BSDF node, with the inputs of every kind. */
typedef struct AskedNode {
    float kind, weight, distribution;
    float colour[3], normal[3], tangent[3], tint[3], extinction[3];
    float roughness, ior, anisotropy, rotation, film_thickness, film_ior, size, smooth;
    float metallic, alpha, diffuse_roughness, transmission, thin_wall, specular_level;
    float coat, coat_roughness, coat_ior, coat_tint[3], coat_normal[3];
    float sheen, sheen_roughness, sheen_tint[3], emission[3];
} AskedNode;

typedef struct AskedPoint {
    float wo[3], normal[3], front, options, min_alpha;
    float node_count, query_count; /* so many of each follow it */
} AskedPoint;

/* A direction to evaluate, and the random numbers of a sample. */
typedef struct ClosureQuery {
    float wi[3], random[3];
} ClosureQuery;

typedef struct ClosureAnswer {
    float value[3], pdf;
    float direction[3], sample_pdf, weight[3], bounce;
    float emission[3];
} ClosureAnswer;

/* `seed` draws the lots where there are more lobes than the list holds. */
ClosureAnswer closure_answer(const ClosureTables *tables, const AskedPoint *point, const AskedNode *nodes,
                             const ClosureQuery *query, unsigned seed);
