#include "common/scene/vertex_needs.h"

static void add_needs(const MaterialNode *material, VertexNeeds *needs) {
    /* A vertex has one tangent, so the first of these that is textured decides. */
    static const uint32_t TANGENT_INPUTS[] = {TEXTURE_NORMAL, TEXTURE_CLEARCOAT_NORMAL, TEXTURE_ANISOTROPY};
    if (material->shader != NO_INDEX)
        return;
    const TextureNode *textures = material->textures.items;
    for (size_t i = 0; i < material->textures.count; i++)
        needs->uv_sets[textures[i].uv_set] = true;
    for (size_t rank = 0; rank < COUNT_OF(TANGENT_INPUTS) && needs->tangent_set == NO_INDEX; rank++)
        for (size_t i = 0; i < material->textures.count; i++)
            if (textures[i].input == TANGENT_INPUTS[rank])
                needs->tangent_set = textures[i].uv_set;
    if (material->anisotropy > 0 && needs->tangent_set == NO_INDEX) {
        needs->tangent_set = 0;
        needs->uv_sets[0] = true;
    }
}

VertexNeeds vertex_needs_of(const MaterialNode *materials, uint32_t material,
                            const uint32_t *variant_materials, size_t variant_count) {
    VertexNeeds needs = {.tangent_set = NO_INDEX};
    if (material != NO_INDEX)
        add_needs(&materials[material], &needs);
    for (size_t i = 0; i < variant_count; i++)
        add_needs(&materials[variant_materials[i]], &needs);
    return needs;
}
