/* A scene's materials and textures in the kernels' form.
 *
 * The textures and the grids of voxels have pages that all scenes with the same ones share. The materials
 * themselves are small, and go into the pages of each pose, so that a snapshot with a new colour uploads no
 * texels. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/scene.h"
#include "worker/render/pages.h"
#include "worker/render/shader/shaders.h"

typedef struct TexturePages {
    Section section;
    Ref textures, tables;
    Ref closure_tables; /* only for a scene with graphs */
    Ref *grids;         /* one for each of the scene's grids of voxels */
    bool packed;        /* the textures are */
} TexturePages;

typedef struct Materials {
    const Scene *scene;
    bool clay;
    double light_scale; /* of lamps */
    Material *items;    /* one for each of the scene's, with those two applied */
    const TexturePages *pages;
    Shaders shaders;
    uint32_t features; /* the FEATURE_ bits that its graphs and textures need */
} Materials;

/* Release them afterwards, even on failure. */
bool materials_build(Materials *materials, const Scene *scene, const Settings *settings,
                     uint64_t largest_buffer, Error *error);

/* Leaves them all 0. */
void materials_release(Materials *materials);

/* The surface word of a primitive's triangles. `variant` is a pose's. */
uint32_t materials_surface(const Materials *materials, const Primitive *primitive, uint32_t variant);

static inline bool surface_is_graph(uint32_t surface) {
    return (surface >> SURFACE_CLASS_SHIFT) % CLASS_COUNT == CLASS_GRAPH;
}

/* Whether the triangles of that surface which common/scene/culling.h marks as cutaways are to be so. */
bool materials_may_cut_away(const Materials *materials, uint32_t surface);

/* Roughly the mean radiance of one of a primitive's triangles, over its area and its colours. */
double materials_emission(const Materials *materials, uint32_t surface, const Primitive *primitive,
                          uint32_t triangle);

/* A hash of all that the making of a part reads of that surface's material: its emission and its attributes.
 */
Hash materials_part_key(const Materials *materials, uint32_t surface);
