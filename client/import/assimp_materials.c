/* Phong and PBR material properties to glTF's metallic-roughness. */
#include <assimp/material.h>
#include <math.h>
#include <string.h>

#include "client/import/assimp_steps.h"

#define PLAIN_GREY 0.6
#define PLAIN_ROUGHNESS 0.5

static double get_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                         double fallback) {
    ai_real value;
    bool found = aiGetMaterialFloatArray(material, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : fallback;
}

static struct aiColor4D get_colour(const struct aiMaterial *material, const char *key, unsigned type,
                                   unsigned index, float fallback) {
    struct aiColor4D colour;
    bool found = aiGetMaterialColor(material, key, type, index, &colour) == aiReturn_SUCCESS;
    return found && isfinite(colour.r + colour.g + colour.b)
               ? colour
               : (struct aiColor4D){fallback, fallback, fallback, 1};
}

/* The name of its texture of the first kind, else of the second, else NULL. */
static const char *get_texture(const struct aiMaterial *material, enum aiTextureType first,
                               enum aiTextureType second) {
    struct aiString name;
    bool found = aiGetMaterialString(material, AI_MATKEY_TEXTURE(first, 0), &name) == aiReturn_SUCCESS ||
                 aiGetMaterialString(material, AI_MATKEY_TEXTURE(second, 0), &name) == aiReturn_SUCCESS;
    return found && name.length ? string_copy(name.data) : NULL;
}

static bool set_texture(Import *import, json_t *object, const char *key, const ChannelSource sources[4]) {
    if (!sources[0].name && !sources[1].name && !sources[2].name && !sources[3].name)
        return true;
    return json_object_set_new(object, key, import_texture(import, sources)) == 0;
}

static bool set_whole_texture(Import *import, json_t *object, const char *key, const char *name) {
    return set_texture(import, object, key, (ChannelSource[]){{name, 0}, {name, 1}, {name, 2}, {name, 3}});
}

/* `plain` is for the material that Assimp makes up, and `coloured` for one over vertex colours. */
static bool add_colour(Import *import, const struct aiMaterial *material, bool plain, bool coloured,
                       json_t *json, json_t *pbr) {
    const char *texture = get_texture(material, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    const char *opacity = get_texture(material, aiTextureType_OPACITY, aiTextureType_OPACITY);
    struct aiColor4D colour = get_colour(material, AI_MATKEY_COLOR_DIFFUSE, PLAIN_GREY);
    if (texture || (plain && coloured))
        colour = (struct aiColor4D){1, 1, 1, 1};
    else if (plain)
        colour = (struct aiColor4D){PLAIN_GREY, PLAIN_GREY, PLAIN_GREY, 1};
    double alpha = opacity ? 1 : get_number(material, AI_MATKEY_OPACITY, 1);
    json_object_set_new(pbr, "baseColorFactor",
                        json_pack("[f, f, f, f]", colour.r, colour.g, colour.b, alpha));

    const char *mask = opacity ? opacity : texture;
    ImageTraits traits = {0};
    if (mask && !import_inspect_image(import, mask, &traits))
        return false;
    if (alpha < 1 || opacity || traits.has_alpha)
        json_object_set_new(json, "alphaMode", json_string("BLEND"));
    ChannelSource sources[] = {
        {texture, 0}, {texture, 1}, {texture, 2}, {mask, opacity && !traits.has_alpha ? 0 : 3}};
    return set_texture(import, pbr, "baseColorTexture", sources);
}

static bool add_gloss(Import *import, const struct aiMaterial *material, bool plain, json_t *pbr) {
    const char *roughness_map =
        get_texture(material, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS);
    const char *metallic_map = get_texture(material, aiTextureType_METALNESS, aiTextureType_METALNESS);
    /* Walter et al., "Microfacet models for refraction through rough surfaces", 2007, section 5.2. */
    double exponent = get_number(material, AI_MATKEY_SHININESS, 0);
    double roughness = exponent > 0 && !plain ? pow(2 / (exponent + 2), 0.25) : PLAIN_ROUGHNESS;
    /* Some versions of Assimp give an OBJ a roughness of 0 or 1 where it has none. */
    double stated = get_number(material, AI_MATKEY_ROUGHNESS_FACTOR, 0);
    roughness = roughness_map ? 1 : stated > 0 && stated < 1 ? stated : roughness;
    json_object_set_new(pbr, "roughnessFactor", json_real(roughness));
    json_object_set_new(pbr, "metallicFactor",
                        json_real(metallic_map ? 1 : get_number(material, AI_MATKEY_METALLIC_FACTOR, 0)));
    return set_texture(import, pbr, "metallicRoughnessTexture",
                       (ChannelSource[]){{NULL, 0}, {roughness_map, 0}, {metallic_map, 0}, {NULL, 0}});
}

static bool add_emission(Import *import, const struct aiMaterial *material, json_t *json) {
    const char *texture = get_texture(material, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    struct aiColor4D colour = get_colour(material, AI_MATKEY_COLOR_EMISSIVE, 0);
    if (texture && colour.r + colour.g + colour.b == 0)
        colour = (struct aiColor4D){1, 1, 1, 1};
    json_object_set_new(json, "emissiveFactor", json_pack("[f, f, f]", colour.r, colour.g, colour.b));
    return set_whole_texture(import, json, "emissiveTexture", texture);
}

/* An OBJ's "bump" is a normal map as often as a height map. */
static bool add_normals(Import *import, const struct aiMaterial *material, json_t *json) {
    const char *texture = get_texture(material, aiTextureType_NORMALS, aiTextureType_HEIGHT);
    ImageTraits traits = {0};
    if (!texture || !import_inspect_image(import, texture, &traits))
        return !texture;
    if (traits.is_normal_map)
        return set_whole_texture(import, json, "normalTexture", texture);
    json_array_append_new(import->warnings, report_text("%s is a height map, and is left out", texture));
    return true;
}

static bool add_material(Import *import, unsigned index, json_t *json) {
    const struct aiMaterial *material = import->scene->mMaterials[index];
    bool worn = false, coloured = false;
    for (unsigned i = 0; i < import->scene->mNumMeshes; i++)
        if (import->scene->mMeshes[i]->mMaterialIndex == index) {
            worn = true;
            coloured |= import->scene->mMeshes[i]->mColors[0] != NULL;
        }
    if (!worn)
        return true;
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    bool plain = !name.length || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
    json_t *pbr = json_object();
    json_object_set_new(json, "pbrMetallicRoughness", pbr);
    json_object_set_new(json, "doubleSided", json_true()); /* these formats promise no winding */
    return (add_colour(import, material, plain, coloured, json, pbr) &&
            add_gloss(import, material, plain, pbr) && add_emission(import, material, json) &&
            add_normals(import, material, json)) ||
           error_prefix(&import->error, "material \"%s\"", name.data);
}

bool import_materials(Import *import) {
    json_t *materials = json_array();
    json_object_set_new(import->gltf, "materials", materials);
    json_object_set_new(import->gltf, "textures", json_array());
    json_object_set_new(import->gltf, "images", json_array());
    for (unsigned i = 0; i < import->scene->mNumMaterials; i++) {
        json_array_append_new(materials, json_object());
        if (!add_material(import, i, json_array_get(materials, i)))
            return false;
    }
    return true;
}
