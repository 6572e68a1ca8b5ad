/* Draco's C++ decoder, for C. */
#pragma once

#include "common/base/memory.h"

typedef struct DracoMesh DracoMesh;

typedef struct DracoAttribute {
    uint32_t component_type; /* glTF's number for it */
    uint32_t components;
    size_t stride;
    const uint8_t *data; /* an element for each vertex; it lives as long as the mesh */
} DracoAttribute;

/* NULL on failure. */
DracoMesh *draco_decode(Bytes bytes, uint32_t *vertex_count, uint32_t *triangle_count, Error *error);
void draco_free(DracoMesh *mesh);

/* Writes three for each triangle. */
void draco_indices(const DracoMesh *mesh, uint32_t *indices);

/* False where the mesh has no such attribute, of a type that glTF knows. */
bool draco_attribute(DracoMesh *mesh, uint32_t id, DracoAttribute *attribute);
