/* A scene's materials and textures in the kernels' form. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/scene.h"
#include "worker/render/pages.h"

typedef struct Materials {
    const Scene *scene;
    Section section;
    bool clay;
    double light_scale;    /* of lamps */
    const Material *items; /* in the section, with clay applied */
    Ref materials, textures, tables;
} Materials;

/* Release the section afterwards, even on failure. */
bool materials_build(Materials *materials, const Scene *scene, const Settings *settings,
                     uint64_t largest_buffer, Error *error);

/* The surface word of a primitive's triangles. `variant` is a pose's. */
uint32_t materials_surface(const Materials *materials, const Primitive *primitive, uint32_t variant);

/* Whether the triangles of that surface which common/scene/culling.h marks as cutaways are to be so. */
bool materials_may_cut_away(const Materials *materials, uint32_t surface);

/* Roughly the mean radiance of one of a primitive's triangles, over its area and its colours. */
double materials_emission(const Materials *materials, uint32_t surface, const Primitive *primitive,
                          uint32_t triangle);
