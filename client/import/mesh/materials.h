/* Writes a scene's materials from a model's surfaces. One is made when a face first wears it, so that the
 * maps of the others are never missed. */
#pragma once

#include "client/import/importer.h"
#include "client/import/mesh/model.h"

/* What else about a face decides its material, by bit. */
enum {
    WEARER_HAS_COLOURS = 1 << 0,
    WEARER_HAS_COLOURS_ONLY = 1 << 1, /* and no UVs */
    WEARER_HAS_TWIN = 1 << 2,
    WEARER_KINDS = 1 << 3,
};

typedef struct WornMaterial {
    uint32_t index; /* in the scene */
    bool reads_colours, reads_uvs;
} WornMaterial;

typedef struct Materials Materials;

/* The source must have its bundle. */
Materials *materials_new(const Model *model, Source *source, NodeWriter *writer);
void materials_free(Materials *materials);

bool materials_wear(Materials *materials, uint32_t surface, unsigned wearer, WornMaterial *worn,
                    Error *error);
