/* Materials, and the variants that choose among them. */
#include <string.h>

#include "common/scene/loading.h"

static uint32_t flags_of(const MaterialNode *node) {
    return (node->double_sided ? MATERIAL_DOUBLE_SIDED : 0) | (node->unlit ? MATERIAL_UNLIT : 0) |
           (node->solid ? MATERIAL_VOLUME : 0) | (node->area_lamp ? MATERIAL_LAMP : 0) |
           (node->specular_glossiness ? MATERIAL_SPECULAR_GLOSSINESS : 0) |
           (node->alpha_mode == ALPHA_MASK ? MATERIAL_ALPHA_MASK : 0) |
           (node->alpha_mode == ALPHA_BLEND ? MATERIAL_ALPHA_BLEND : 0);
}

static Material untextured(const MaterialNode *node) {
    Material material = {.flags = flags_of(node)};
#define COPY(name) memcpy(&material.name, &node->name, sizeof material.name)
    COPY(base_colour), COPY(alpha_cutoff), COPY(metallic), COPY(roughness), COPY(emission),
        COPY(normal_scale);
    COPY(ior), COPY(specular), COPY(specular_colour), COPY(transmission), COPY(absorption);
    COPY(diffuse_transmission), COPY(diffuse_transmission_colour);
    COPY(clearcoat), COPY(clearcoat_roughness), COPY(clearcoat_normal_scale);
    COPY(sheen_colour), COPY(sheen_roughness), COPY(anisotropy), COPY(anisotropy_rotation);
    COPY(iridescence), COPY(iridescence_ior), COPY(iridescence_thickness);
    if (node->solid)
        COPY(dispersion), COPY(scatter_colour), COPY(scatter_anisotropy);
#undef COPY
    return material;
}

static bool add_texture(const TextureNode *node, Material *material, Error *error) {
    if (node->uv_set >= UV_SET_COUNT)
        return error_set(error, ERROR_INPUT, "uv_set: %u is out of range: there are %d", node->uv_set,
                         UV_SET_COUNT);
    if (material->textured & 1u << node->input)
        return error_set(error, ERROR_INPUT, "input: an earlier texture has the same one");
    material->textured |= 1u << node->input;
    TextureSlot *slot = &material->textures[node->input];
    *slot = (TextureSlot){node->image, node->uv_set, node->wrap_u, node->wrap_v, .nearest = node->nearest};
    memcpy(slot->transform, node->transform, sizeof slot->transform);
    return true;
}

static bool load_material(const MaterialNode *node, Material *material, Error *error) {
    if (node->shader != NO_INDEX) {
        *material = (Material){.flags = MATERIAL_GRAPH | MATERIAL_DOUBLE_SIDED};
        return true;
    }
    *material = untextured(node);
    for (size_t i = 0; i < node->textures.count; i++)
        if (!add_texture(&node->textures.items[i], material, error))
            return node_error_at(error, "textures", i, NULL);
    return true;
}

bool load_materials(Loading *loading) {
    const SceneNode *nodes = loading->nodes;
    Scene *scene = loading->scene;
    size_t count = loading->summary->materials = nodes->materials.count;
    if (!load_spend(loading, count * sizeof(Material)))
        return false;
    scene->material_count = count + 1;
    scene->materials = NEW_ARRAY(Material, scene->material_count);
    scene->materials[count] = untextured(&NODE_DEFAULT(Material));
    scene->material_shaders = NEW_ARRAY(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        scene->material_shaders[i] = nodes->materials.items[i].shader;
        if (!load_material(&nodes->materials.items[i], &scene->materials[i], loading->error))
            return node_error_at(loading->error, "materials", i, nodes->materials.items[i].name);
    }

    scene->variant_count = nodes->variants.count;
    for (size_t i = 0; i < nodes->variants.count; i++)
        ARRAY_PUSH(&loading->summary->variants, load_name(nodes->variants.items[i].name));
    return true;
}
