/* The attributes that a graph reads of a primitive's triangles, as kernels/shader/program.h lays them out. */
#pragma once

#include "common/scene/limits.h"
#include "worker/render/shader/shaders.h"

typedef struct TriangleValues {
    NamedAttribute sources[LIMIT_SHADER_ATTRIBUTES]; /* of width 0 where the primitive lacks one */
    uint32_t directory[LIMIT_SHADER_ATTRIBUTES];
    uint32_t count;
    uint64_t made; /* a bit for each source whose values are its own */
} TriangleValues;

/* The rows that a triangle takes after its first. */
uint32_t triangle_value_rows(const CompiledShader *shader, const Primitive *primitive);

/* Makes the tangents that the primitive lacks. Close it afterwards, even on failure. */
bool triangle_values_open(TriangleValues *values, const CompiledShader *shader, const Primitive *primitive,
                          Error *error);
void triangle_values_close(TriangleValues *values);

/* Writes what follows a TriangleHead. `corners` are the triangle's three, counted over the whole primitive.
 */
void triangle_values_write(const TriangleValues *values, const Primitive *primitive, const size_t corners[3],
                           float *numbers);
