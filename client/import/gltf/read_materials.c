/* Materials and their extensions. A factor outside glTF's range is brought into it. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "client/import/gltf/reader.h"
#include "common/scene/limits.h"

#define MAX_IOR 1000.0          /* the format's, which reflects all but 0.4% */
#define MIN_TRANSMITTANCE 1e-30 /* whose logarithm is still finite */
#define UNBOUNDED LIMIT_MAGNITUDE

#define CORE ""
#define METAL "pbrMetallicRoughness"
#define GLOSS "KHR_materials_pbrSpecularGlossiness"
#define ANISOTROPY "KHR_materials_anisotropy"
#define CLEARCOAT "KHR_materials_clearcoat"
#define TRANSLUCENCY "KHR_materials_diffuse_transmission"
#define IRIDESCENCE "KHR_materials_iridescence"
#define SCATTER "KHR_materials_volume_scatter"
#define SHEEN "KHR_materials_sheen"
#define SPECULAR "KHR_materials_specular"
#define TRANSMISSION "KHR_materials_transmission"

#define FIELD(name)                                                                             \
    offsetof(MaterialNode, name), sizeof(NODE_DEFAULT(Material).name) / sizeof(float) /* NOLINT \
                                                                                       */

static const struct {
    const char *section, *key;
    size_t offset, count;
    double min, max;
} FACTORS[] = {
    {CORE, "emissiveFactor", FIELD(emission), 0, UNBOUNDED},
    {CORE, "alphaCutoff", FIELD(alpha_cutoff), 0, UNBOUNDED},
    {METAL, "baseColorFactor", FIELD(base_colour), 0, 1},
    {METAL, "metallicFactor", FIELD(metallic), 0, 1},
    {METAL, "roughnessFactor", FIELD(roughness), 0, 1},
    {"KHR_materials_ior", "ior", FIELD(ior), 0, MAX_IOR},
    {SPECULAR, "specularFactor", FIELD(specular), 0, 1},
    {SPECULAR, "specularColorFactor", FIELD(specular_colour), 0, UNBOUNDED},
    {TRANSMISSION, "transmissionFactor", FIELD(transmission), 0, 1},
    {TRANSLUCENCY, "diffuseTransmissionFactor", FIELD(diffuse_transmission), 0, 1},
    {TRANSLUCENCY, "diffuseTransmissionColorFactor", FIELD(diffuse_transmission_colour), 0, 1},
    {CLEARCOAT, "clearcoatFactor", FIELD(clearcoat), 0, 1},
    {CLEARCOAT, "clearcoatRoughnessFactor", FIELD(clearcoat_roughness), 0, 1},
    {SHEEN, "sheenColorFactor", FIELD(sheen_colour), 0, 1},
    {SHEEN, "sheenRoughnessFactor", FIELD(sheen_roughness), 0, 1},
    {ANISOTROPY, "anisotropyStrength", FIELD(anisotropy), 0, 1},
    {ANISOTROPY, "anisotropyRotation", FIELD(anisotropy_rotation), -UNBOUNDED, UNBOUNDED},
    {IRIDESCENCE, "iridescenceFactor", FIELD(iridescence), 0, 1},
    {IRIDESCENCE, "iridescenceIor", FIELD(iridescence_ior), 1, MAX_IOR},
    {IRIDESCENCE, "iridescenceThicknessMinimum", FIELD(iridescence_thickness[0]), 0, UNBOUNDED},
    {IRIDESCENCE, "iridescenceThicknessMaximum", FIELD(iridescence_thickness[1]), 0, UNBOUNDED},
    {"KHR_materials_dispersion", "dispersion", FIELD(dispersion), 0, UNBOUNDED},
    /* The extension is a draft, whose colour has had two names. */
    {SCATTER, "multiscatterColor", FIELD(scatter_colour), 0, 1},
    {SCATTER, "multiscatterColorFactor", FIELD(scatter_colour), 0, 1},
    {SCATTER, "scatterAnisotropy", FIELD(scatter_anisotropy), -1, 1},
};

static const struct {
    const char *section, *key;
    int slot;
} TEXTURES[] = {
    {CORE, "normalTexture", TEXTURE_NORMAL},
    {CORE, "emissiveTexture", TEXTURE_EMISSION},
    {METAL, "baseColorTexture", TEXTURE_BASE_COLOUR},
    {METAL, "metallicRoughnessTexture", TEXTURE_METALLIC_ROUGHNESS},
    {GLOSS, "diffuseTexture", TEXTURE_BASE_COLOUR},
    {GLOSS, "specularGlossinessTexture", TEXTURE_SPECULAR_GLOSSINESS},
    {SPECULAR, "specularTexture", TEXTURE_SPECULAR},
    {SPECULAR, "specularColorTexture", TEXTURE_SPECULAR_COLOUR},
    {TRANSMISSION, "transmissionTexture", TEXTURE_TRANSMISSION},
    {TRANSLUCENCY, "diffuseTransmissionTexture", TEXTURE_DIFFUSE_TRANSMISSION},
    {TRANSLUCENCY, "diffuseTransmissionColorTexture", TEXTURE_DIFFUSE_TRANSMISSION_COLOUR},
    {CLEARCOAT, "clearcoatTexture", TEXTURE_CLEARCOAT},
    {CLEARCOAT, "clearcoatRoughnessTexture", TEXTURE_CLEARCOAT_ROUGHNESS},
    {CLEARCOAT, "clearcoatNormalTexture", TEXTURE_CLEARCOAT_NORMAL},
    {SHEEN, "sheenColorTexture", TEXTURE_SHEEN_COLOUR},
    {SHEEN, "sheenRoughnessTexture", TEXTURE_SHEEN_ROUGHNESS},
    {ANISOTROPY, "anisotropyTexture", TEXTURE_ANISOTROPY},
    {IRIDESCENCE, "iridescenceTexture", TEXTURE_IRIDESCENCE},
    {IRIDESCENCE, "iridescenceThicknessTexture", TEXTURE_IRIDESCENCE_THICKNESS},
};

/* Specular-glossiness, where a material has it, replaces the metallic-roughness that is its fallback. */
static const json_t *get_section(Document *document, const json_t *material, const char *section) {
    if (strcmp(section, CORE) == 0)
        return material;
    if (strcmp(section, METAL) != 0)
        return get_extension(document, material, section);
    return get_extension(document, material, GLOSS) ? NULL : get_object(document, material, METAL);
}

/* What the file does not give keeps its value. The format's defaults are glTF's. */
static void get_factor(Document *document, const json_t *object, const char *key, size_t count, double min,
                       double max, float *factor) {
    double values[4];
    for (size_t i = 0; i < count; i++)
        values[i] = factor[i];
    if (count == 1)
        values[0] = get_number(document, object, key, values[0]);
    else
        get_numbers(document, object, key, count, values);
    for (size_t i = 0; i < count; i++)
        factor[i] = (float)clamp(values[i], min, max);
}

static uint32_t get_wrap(Document *document, const json_t *sampler, const char *key) {
    enum { GL_REPEAT = 10497, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };
    uint64_t mode = get_size(document, sampler, key, GL_REPEAT);
    return mode == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static void read_texture_transform(Document *document, const json_t *json, TextureNode *node) {
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    get_factor(document, json, "offset", 2, -UNBOUNDED, UNBOUNDED, offset);
    get_factor(document, json, "scale", 2, -UNBOUNDED, UNBOUNDED, scale);
    double angle = get_number(document, json, "rotation", 0);
    float transform[2][3] = {{(float)cos(angle) * scale[0], (float)sin(angle) * scale[1], offset[0]},
                             {(float)-sin(angle) * scale[0], (float)cos(angle) * scale[1], offset[1]}};
    memcpy(node->transform, transform, sizeof transform);
}

/* An extension's image comes before the fallback, which may be smaller or left out of a download. */
static uint32_t get_image(Document *document, const json_t *texture) {
    static const char *const SOURCES[] = {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu",
                                          "MSFT_texture_dds"};
    const json_t *extension = NULL;
    for (size_t i = 0; i < COUNT_OF(SOURCES) && !json_object_get(extension, "source"); i++)
        extension = get_extension(document, texture, SOURCES[i]);
    return get_index(document, json_object_get(extension, "source") ? extension : texture, "source",
                     document_count(document, "images"));
}

/* False where the texture cannot be shown. */
static bool read_texture(Reader *reader, const json_t *info, TextureNode *node) {
    enum { GL_NEAREST = 9728 };
    Document *document = reader->document;
    document_require(document, info, "index");
    const json_t *texture = get_element(document, info, "index", "textures");
    const json_t *sampler = get_element(document, texture, "sampler", "samplers");
    const json_t *transform = get_extension(document, info, "KHR_texture_transform");
    uint32_t image = get_image(document, texture);
    uint64_t uv_set = get_size(document, transform, "texCoord", get_size(document, info, "texCoord", 0));
    if (image == NO_INDEX) {
        summary_warn(reader->summary, "a texture has no image that Sheaf reads, and is left out");
        return false;
    }
    if (uv_set >= UV_SET_COUNT) {
        summary_warn(reader->summary, "a texture uses a UV set past the first %d, and is left out",
                     UV_SET_COUNT);
        return false;
    }
    node->image = image;
    node->uv_set = uv_set;
    node->wrap_u = get_wrap(document, sampler, "wrapS");
    node->wrap_v = get_wrap(document, sampler, "wrapT");
    node->nearest = get_size(document, sampler, "magFilter", 0) == GL_NEAREST;
    read_texture_transform(document, transform, node);
    return true;
}

static void read_flags(Document *document, const json_t *json, MaterialNode *material) {
    static const char *const ALPHA_MODES[] = {
        [ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND", NULL};
    material->alpha_mode = get_choice(document, json, "alphaMode", ALPHA_MODES);
    material->double_sided = get_flag(document, json, "doubleSided", false);
    material->unlit = get_extension(document, json, "KHR_materials_unlit");
    material->area_lamp = get_extension(document, json, "SHEAF_lamp");
}

static void read_volume(Document *document, const json_t *volume, MaterialNode *material) {
    if (get_number(document, volume, "thicknessFactor", 0) <= 0)
        return;
    material->solid = true;
    float colour[3] = {1, 1, 1};
    get_factor(document, volume, "attenuationColor", 3, MIN_TRANSMITTANCE, 1, colour);
    double distance = get_number(document, volume, "attenuationDistance", 0);
    for (int channel = 0; channel < 3 && distance > 0; channel++)
        material->absorption[channel] = (float)fmin(fabsf(logf(colour[channel])) / distance, UNBOUNDED);
}

static void read_glossiness(Document *document, const json_t *gloss, MaterialNode *material) {
    material->specular_glossiness = true;
    material->metallic = 0;
    memcpy(material->specular_colour, NODE_DEFAULT(Material).specular_colour,
           sizeof material->specular_colour);
    get_factor(document, gloss, "diffuseFactor", 4, 0, 1, material->base_colour);
    get_factor(document, gloss, "specularFactor", 3, 0, 1, material->specular_colour);
    material->roughness = 1 - (float)clamp(get_number(document, gloss, "glossinessFactor", 1), 0, 1);
}

static void fill_material(Reader *reader, const json_t *json, MaterialNode *material) {
    Document *document = reader->document;
    material->name = get_name(json);
    read_flags(document, json, material);
    for (size_t i = 0; i < COUNT_OF(FACTORS); i++)
        get_factor(document, get_section(document, json, FACTORS[i].section), FACTORS[i].key,
                   FACTORS[i].count, FACTORS[i].min, FACTORS[i].max,
                   (float *)((char *)material + FACTORS[i].offset));
    for (size_t i = 0; i < COUNT_OF(TEXTURES); i++) {
        const json_t *info =
            get_object(document, get_section(document, json, TEXTURES[i].section), TEXTURES[i].key);
        TextureNode texture = NODE_DEFAULT(Texture);
        texture.input = TEXTURES[i].slot;
        if (info && read_texture(reader, info, &texture))
            ARRAY_PUSH(&material->textures, texture);
    }
    get_factor(document, get_object(document, json, "normalTexture"), "scale", 1, -UNBOUNDED, UNBOUNDED,
               &material->normal_scale);
    get_factor(document,
               get_object(document, get_extension(document, json, CLEARCOAT), "clearcoatNormalTexture"),
               "scale", 1, -UNBOUNDED, UNBOUNDED, &material->clearcoat_normal_scale);

    double strength = get_number(document, get_extension(document, json, "KHR_materials_emissive_strength"),
                                 "emissiveStrength", 1);
    for (int channel = 0; channel < 3; channel++)
        material->emission[channel] = (float)clamp(material->emission[channel] * strength, 0, UNBOUNDED);
    /* An index of 0 is glTF's way to write an infinite one. */
    material->ior = material->ior == 0 ? (float)MAX_IOR : fmaxf(material->ior, 1);
    read_volume(document, get_extension(document, json, "KHR_materials_volume"), material);
    if (get_object(document, get_extension(document, json, SCATTER), "multiscatterColorTexture"))
        summary_warn(reader->summary, "a volume's scattering has a texture, which is left out");
    if (get_extension(document, json, GLOSS))
        read_glossiness(document, get_extension(document, json, GLOSS), material);
}

MaterialNode read_material(Reader *reader, const json_t *json) {
    MaterialNode material = NODE_DEFAULT(Material);
    fill_material(reader, json, &material);
    return material;
}

MaterialNode unlit_twin(const MaterialNode *material) {
    MaterialNode twin = NODE_DEFAULT(Material);
    twin.name = material->name;
    twin.unlit = true;
    twin.alpha_mode = material->alpha_mode;
    twin.alpha_cutoff = material->alpha_cutoff;
    for (int i = 0; i < 4; i++)
        twin.base_colour[i] =
            fminf(material->base_colour[i] + (i < 3 && !material->unlit ? material->emission[i] : 0), 1);
    return twin;
}

uint32_t reader_twin_of(Reader *reader, uint32_t material) {
    if (!reader->twins[material]) {
        uint32_t twin = reader->twins[material] = reader->material_count + ++reader->twin_count;
        reader->materials[twin] = unlit_twin(&reader->materials[material]);
        const json_t *source = json_array_get(document_list(reader->document, "materials"), material);
        ARRAY_PUSH(&reader->derived, (Derived){source, NODE_TYPE(Material), twin, .is_unlit_twin = true});
    }
    return reader->twins[material];
}

bool read_materials(Reader *reader) {
    Document *document = reader->document;
    reader->material_count = document_count(document, "materials");
    size_t with_default = reader->material_count + 1;
    reader->materials = NEW_ARRAY(MaterialNode, 2 * with_default);
    reader->worn = NEW_ARRAY(bool, 2 * with_default);
    reader->twins = NEW_ARRAY(uint32_t, with_default);
    for (uint32_t i = 0; i < reader->material_count; i++)
        reader->materials[i] = read_material(reader, reader_begin(reader, "materials", i, "material"));
    reader->materials[reader->material_count] = NODE_DEFAULT(Material);

    const json_t *variants =
        get_objects(document, get_extension(document, document->root, "KHR_materials_variants"), "variants");
    reader->variant_count = json_array_size(variants);
    for (uint32_t i = 0; i < reader->variant_count; i++)
        reader_add(reader, NODE_TYPE(Variant), &(VariantNode){.name = get_name(json_array_get(variants, i))});
    return !document->failed;
}
