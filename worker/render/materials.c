#include "worker/render/materials.h"

#include "common/scene/pose.h"
#include "worker/render/albedo.h"
#include "worker/render/vector.h"

/* Light enough to show the bounces of light, and dark enough to keep its shading. */
#define CLAY_ALBEDO 0.7f

#define SLOT(name) (1u << TEXTURE_##name)

static bool emits(const Material *material) {
    return vector_average(VECTOR_FROM(material->emission)) > 0;
}

static bool is_clay(const Materials *materials, const Material *material) {
    return materials->clay && !emits(material) && !(material->flags & MATERIAL_UNLIT);
}

static uint32_t material_class(const Material *m) {
    bool layered = m->flags & MATERIAL_SPECULAR_GLOSSINESS || m->clearcoat > 0 || m->anisotropy > 0 ||
                   m->iridescence > 0 || m->diffuse_transmission > 0 ||
                   vector_average(VECTOR_FROM(m->sheen_colour)) > 0 ||
                   m->textured & (SLOT(SPECULAR) | SLOT(SPECULAR_COLOUR) | SLOT(TRANSMISSION));
    if (m->flags & (MATERIAL_UNLIT | MATERIAL_LAMP))
        return CLASS_MATTE;
    if (layered)
        return CLASS_LAYERED;
    return m->metallic > 0 || m->specular > 0 || m->transmission > 0 ? CLASS_GLOSSY : CLASS_MATTE;
}

static bool transmits(const Material *material) {
    return material->transmission > 0 && material_class(material) != CLASS_MATTE;
}
static bool is_smooth(const Material *material) {
    return material->roughness < SMOOTH_ROUGHNESS && material->anisotropy <= 0;
}

static uint32_t texture_format(const Image *image) {
    static const uint32_t types[] = {[PIXEL_UINT8] = TEXELS_UINT8,
                                     [PIXEL_UINT16] = TEXELS_UINT16,
                                     [PIXEL_HALF] = TEXELS_HALF,
                                     [PIXEL_FLOAT] = TEXELS_FLOAT};
    return types[image->type] | (image->linear ? TEXELS_LINEAR : 0);
}

static bool add_textures(Materials *materials, Error *error) {
    const Scene *scene = materials->scene;
    Texture *textures = NEW_ARRAY(Texture, scene->image_count);
    bool added = true;
    for (uint32_t i = 0; added && i < scene->material_count; i++) {
        Material material = ((const Material *)pages_at(materials->section.pages, materials->materials))[i];
        for (uint32_t slots = material.textured; added && slots; slots &= slots - 1) {
            uint32_t index = material.textures[__builtin_ctz(slots)].image;
            const Image *image = &scene->images[index];
            if (textures[index].texels)
                continue;
            textures[index] =
                (Texture){.width = image->width, .height = image->height, .format = texture_format(image)};
            added = section_add_copy(&materials->section, image->pixels, image_bytes(image),
                                     &textures[index].texels, error);
        }
    }
    added = added && section_add_copy(&materials->section, textures, scene->image_count * sizeof(Texture),
                                      &materials->textures, error);
    free(textures);
    return added;
}

bool materials_build(Materials *materials, const Scene *scene, const Settings *settings,
                     uint64_t largest_buffer, Error *error) {
    *materials = (Materials){.scene = scene,
                             .section = section_new(PAGE_FIRST_SHARED, largest_buffer),
                             .clay = settings->clay,
                             .light_scale = settings->light_scale};
    if (scene->material_count > SURFACE_MATERIAL_MASK)
        return error_set(error, ERROR_INPUT, "%u materials; the limit is %d", scene->material_count,
                         SURFACE_MATERIAL_MASK);
    Material *items = section_add(&materials->section, scene->material_count * sizeof(Material),
                                  &materials->materials, error);
    if (!items)
        return false;
    bool rough_glass = false;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        items[i] = scene->materials[i];
        if (is_clay(materials, &items[i]))
            items[i] = (Material){.flags = MATERIAL_DOUBLE_SIDED,
                                  .base_colour = {CLAY_ALBEDO, CLAY_ALBEDO, CLAY_ALBEDO, 1}};
        if (items[i].flags & MATERIAL_LAMP)
            vector_to_floats(vector_scale(VECTOR_FROM(items[i].emission), settings->light_scale),
                             items[i].emission);
        if (items[i].flags & MATERIAL_UNLIT)
            vector_to_floats((Vector){0}, items[i].emission);
        rough_glass |= items[i].flags & MATERIAL_VOLUME && transmits(&items[i]) && !is_smooth(&items[i]);
    }
    MaterialTables *tables = section_add(&materials->section, sizeof *tables, &materials->tables, error);
    if (!tables)
        return false;
    albedo_tables_fill(tables, rough_glass);
    if (!add_textures(materials, error))
        return false;
    materials->items = pages_at(materials->section.pages, materials->materials);
    return true;
}

uint32_t materials_surface(const Materials *materials, const Primitive *primitive, uint32_t variant) {
    bool varies = variant != POSE_NO_VARIANT && primitive->variant_materials;
    uint32_t index = varies ? primitive->variant_materials[variant] : primitive->material;
    const Material *material = &materials->items[index];
    bool volume = material->flags & MATERIAL_VOLUME;
    uint32_t surface = index | material_class(material) << SURFACE_CLASS_SHIFT;
    if (!(material->flags & MATERIAL_DOUBLE_SIDED) && !volume)
        surface |= primitive->shell == SHELL_OUTLINE                    ? SURFACE_OUTLINE
                   : primitive->shell == SHELL_DOME && !emits(material) ? SURFACE_DOME
                                                                        : SURFACE_SINGLE_SIDED;
    if (material->flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))
        surface |= SURFACE_CUTOUT;
    if (transmits(material) && !volume && is_smooth(material))
        surface |= SURFACE_PANE;
    if (material->flags & MATERIAL_LAMP)
        surface |= SURFACE_LAMP;
    if (primitive->tangents &&
        (material->textured & (SLOT(NORMAL) | SLOT(CLEARCOAT_NORMAL)) || material->anisotropy > 0))
        surface |= SURFACE_TANGENTS;
    if (primitive->colours && !is_clay(materials, material))
        surface |= SURFACE_COLOURS;
    for (uint32_t slots = material->textured; slots; slots &= slots - 1) {
        uint32_t set = material->textures[__builtin_ctz(slots)].uv_set;
        if (primitive->uvs[set])
            surface |= 1u << (SURFACE_UV_SHIFT + set);
    }
    return surface;
}

/* What emits stays in the way, since light sampling and scattered rays must find the same emitters. */
bool materials_may_cut_away(const Materials *materials, uint32_t surface) {
    return (surface & SURFACE_SIDES_MASK) == SURFACE_SINGLE_SIDED &&
           !emits(&materials->items[surface & SURFACE_MATERIAL_MASK]);
}

static size_t nearest_texel(double u, uint32_t size, uint32_t wrap) {
    if (wrap == WRAP_MIRROR)
        u = 1 - fabs(u - 2 * floor(u / 2) - 1);
    else if (wrap == WRAP_REPEAT)
        u -= floor(u);
    return (size_t)fmin(fmax(u * size, 0), size - 1);
}

/* Near to what the kernels read from an emission texture. */
static double emitted_value(const Image *image, size_t texel, int channel, const MaterialTables *tables) {
    double value = fmin(fmax(image_value(image, texel, channel), 0), MAX_TEXEL_VALUE);
    if (image->linear)
        return image->type == PIXEL_HALF ? fmin(value, LARGEST_HALF) : value;
    /* Rounded up, since a triangle that seems to be black is never sampled. */
    return tables->srgb_to_linear[(int)ceil(fmin(value, 1) * UINT8_MAX - 0.5 / UINT16_MAX)];
}

double materials_emission(const Materials *materials, uint32_t surface, const Primitive *primitive,
                          uint32_t triangle) {
    /* The texture is read at the centres of ten small triangles, spread evenly over this one. */
    enum { SIDE = 4, PROBES = SIDE * (SIDE + 1) / 2 };
    const Material *material = &materials->items[surface & SURFACE_MATERIAL_MASK];
    if ((surface & SURFACE_SIDES_MASK) == SURFACE_OUTLINE)
        return 0;
    if (!emits(material) || !(material->textured & SLOT(EMISSION)))
        return vector_average(VECTOR_FROM(material->emission));
    const TextureSlot *slot = &material->textures[TEXTURE_EMISSION];
    const Image *image = &materials->scene->images[slot->image];
    const MaterialTables *tables = pages_at(materials->section.pages, materials->tables);
    double sum = 0;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; i + j < SIDE; j++) {
            double weights[3] = {(SIDE - i - j - 2.0 / 3) / SIDE, (i + 1.0 / 3) / SIDE, (j + 1.0 / 3) / SIDE};
            Vector uv = {0, 0, 1};
            for (int corner = 0; corner < 3 && primitive->uvs[slot->uv_set]; corner++) {
                const float *given = primitive->uvs[slot->uv_set][primitive->triangles[triangle][corner]];
                uv = vector_along(uv, (Vector){given[0], given[1], 0}, weights[corner]);
            }
            size_t x =
                nearest_texel(vector_dot(VECTOR_FROM(slot->transform[0]), uv), image->width, slot->wrap_u);
            size_t y =
                nearest_texel(vector_dot(VECTOR_FROM(slot->transform[1]), uv), image->height, slot->wrap_v);
            for (int channel = 0; channel < 3; channel++)
                sum +=
                    material->emission[channel] * emitted_value(image, y * image->width + x, channel, tables);
        }
    }
    return sum / (3 * PROBES);
}
