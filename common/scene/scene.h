/* A scene as load.h makes it: decoded, checked and never changed again. Every number is finite and every
 * index in range. Where things stand at a given time is a Pose. */
#pragma once

#include "common/base/hash.h"
#include "common/image/image.h"
#include "common/scene/material.h"

typedef enum ShellKind { SHELL_NONE, SHELL_OUTLINE, SHELL_DOME } ShellKind;

/* Triangles of one material. Any may be degenerate, and any normal or tangent zero. */
typedef struct Primitive {
    uint32_t vertex_count, triangle_count;
    uint32_t (*triangles)[3];
    float (*positions)[3];
    float (*normals)[3];           /* NULL for flat shading */
    float (*tangents)[4];          /* there wherever a material that it may wear needs them and it has UVs */
    float (*uvs[UV_SET_COUNT])[2]; /* each may be NULL */
    float (*colours)[4];           /* may be NULL */
    uint32_t material;
    uint32_t *variant_materials; /* one for each of the scene's variants, or NULL */
    uint8_t *cutaways;           /* a bit for each triangle, or NULL; culling.h explains this and the next */
    ShellKind shell;
} Primitive;

typedef struct Mesh {
    Primitive *primitives;
    uint32_t primitive_count;
    Hash hash; /* of its node: meshes of two roots that agree on it have the same vertices and triangles */
} Mesh;

/* Objects, cameras, lights, skins, morph targets and animations. */
typedef struct SceneGraph SceneGraph;

typedef struct Scene {
    Mesh *meshes;
    uint32_t mesh_count;
    Material *materials; /* the last is for primitives that name none */
    uint32_t material_count;
    Image *images;
    uint32_t image_count;
    uint32_t variant_count;
    SceneGraph *graph;
} Scene;
