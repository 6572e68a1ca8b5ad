/* A scene as load.h makes it: decoded, checked and never changed again. Every number is finite and every
 * index in range. Where things stand at a given time is a Pose.
 *
 * Scenes that are in memory together share the pixels and the vertices that their roots have in common. */
#pragma once

#include "common/base/hash.h"
#include "common/image/image.h"
#include "common/scene/attributes.h"
#include "common/scene/curves.h"
#include "common/scene/integrator.h"
#include "common/scene/material.h"
#include "common/scene/shader.h"
#include "common/scene/transform.h"
#include "common/scene/volume.h"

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
    /* For each vertex in turn, what is added at even steps over the shutter. Either may be NULL. */
    float (*motion)[3], (*motion_normals)[3];
    uint32_t step_count; /* 0 where it keeps its shape */
    AttributeList attributes;
    uint32_t material;
    uint32_t *variant_materials; /* one for each of the scene's variants, or NULL */
    uint8_t *cutaways;           /* a bit for each triangle, or NULL; culling.h explains this and the next */
    ShellKind shell;
    Curves curves; /* where there are any, there are no triangles */
} Primitive;

typedef struct Mesh {
    Primitive *primitives;
    uint32_t primitive_count;
    Box bounds;   /* of its vertices */
    bool changes; /* other snapshots may have another mesh in its place */
    /* Meshes of any scenes that agree on this have the same vertices, triangles and cutaways. It says nothing
     * of one that a pose has deformed. */
    Hash hash;
} Mesh;

/* Objects, cameras, lights, skins, morph targets and animations. */
typedef struct SceneGraph SceneGraph;

typedef struct Scene {
    Mesh *meshes;
    uint32_t mesh_count;
    Material *materials; /* the last is for primitives that name none */
    uint32_t material_count;
    uint32_t *material_shaders; /* for each material that has MATERIAL_GRAPH */
    Shader *shaders;
    uint32_t shader_count;
    uint32_t world; /* a shader, or UINT32_MAX */
    uint32_t world_hidden_from;
    ARRAY(const char *) object_attribute_names;
    ImageReading *image_readings; /* one for each of the root's images */
    uint32_t image_reading_count;
    Image *images;      /* the root's, and then the tiles of UDIM images but for the first of each */
    Hash *image_hashes; /* of their files */
    uint32_t image_count;
    Volumes volumes;
    uint32_t variant_count;
    bool is_snapshot;   /* it marks an object or a mesh as differing in other frames' roots */
    bool hides_objects; /* from some kinds of ray */
    bool catches_shadows, links_lights;
    Integrator integrator;
    SceneGraph *graph;
} Scene;
