/* A scene's shader graphs in the kernels' form. They are data, so that an edit compiles no kernel. */
#pragma once

#include "worker/render/shader/encode.h"

/* What a medium may depend on. */
enum { READS_PLACE = 1 << 0, READS_RAY = 1 << 1, READS_INSTANCE = 1 << 2 };

/* What the rest of the renderer must know of one graph. */
typedef struct CompiledShader {
    uint32_t block; /* its place among the words; 0 until it has been compiled */
    Hash hash;      /* of its block */
    Names attributes;
    Hash attributes_hash;
    float emission[3];
    bool emission_varies;      /* and that is only a guess at its mean */
    bool has_clear_surface;    /* shadow rays must run its graph */
    bool lets_shadows_through; /* by that, or by having no surface round its volume */
    bool has_volume;
    uint32_t volume_reads; /* READS_ bits */
} CompiledShader;

typedef struct Shaders {
    const Scene *scene;
    Words words;           /* as Graphs.blocks has them; none where there is no graph */
    CompiledShader *items; /* for each of the scene's */
    ShaderNeeds needs;
    bool lights_vary; /* the graph of the world, its medium included, or of some lamp does */
    bool has_volumes;
} Shaders;

/* Compiles the graphs that materials wear, and those for lamps and the world. Release them afterwards, even
 * on failure. */
bool shaders_build(Shaders *shaders, const Scene *scene, Error *error);
void shaders_release(Shaders *shaders);

/* For a material with MATERIAL_GRAPH. */
static inline const CompiledShader *shaders_of_material(const Shaders *shaders, uint32_t material) {
    return &shaders->items[shaders->scene->material_shaders[material]];
}
