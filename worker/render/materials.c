#include "worker/render/materials.h"

#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/scene/pose.h"
#include "kernels/launch.h"
#include "worker/render/albedo.h"
#include "worker/render/closure_tables.h"
#include "worker/render/grid/tree.h"
#include "worker/render/packed_texture.h"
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
    if (m->flags & MATERIAL_GRAPH)
        return CLASS_GRAPH;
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

typedef struct TextureNeeds {
    const Scene *scene;
    bool *used; /* for each of its images */
    bool rough_glass, graphs, packed;
    uint64_t largest_buffer;
} TextureNeeds;

static bool add_tables(TexturePages *pages, const TextureNeeds *needs, Error *error) {
    MaterialTables *tables = section_add(&pages->section, sizeof *tables, &pages->tables, error);
    if (!tables)
        return false;
    albedo_tables_fill(tables, needs->rough_glass);
    if (!needs->graphs)
        return true;
    ClosureTables *for_closures =
        section_add(&pages->section, sizeof *for_closures, &pages->closure_tables, error);
    if (for_closures)
        closure_tables_fill(for_closures);
    return for_closures != NULL;
}

static bool add_texture(Section *section, const Image *image, bool packed, Texture *texture, Error *error) {
    *texture = (Texture){.width = image->width,
                         .height = image->height,
                         .format = texture_format(image) | (packed ? TEXELS_PACKED : 0)};
    return packed ? packed_texture_add(section, image, &texture->texels, error)
                  : section_add_copy(section, image->pixels, image_bytes(image), &texture->texels, error);
}

static bool write_textures(void *value, void *context, Error *error) {
    TexturePages *pages = value;
    const TextureNeeds *needs = context;
    const Scene *scene = needs->scene;
    pages->section = section_new(PAGE_FIRST_SHARED, needs->largest_buffer);
    pages->section.use = MEMORY_TEXTURES;
    pages->packed = needs->packed;
    Texture *textures = NEW_ARRAY(Texture, scene->image_count);
    bool added = add_tables(pages, needs, error);
    for (uint32_t i = 0; added && i < scene->image_count; i++)
        added = !needs->used[i] ||
                add_texture(&pages->section, &scene->images[i], needs->packed, &textures[i], error);
    added = added && section_add_copy(&pages->section, textures, scene->image_count * sizeof(Texture),
                                      &pages->textures, error);
    free(textures);
    pages->section.use = MEMORY_GRIDS;
    pages->grids = NEW_ARRAY(Ref, scene->volumes.grid_count);
    return added && grid_trees_add(&pages->section, &scene->volumes, pages->grids, error);
}

static void clear_textures(void *pages) {
    section_release(&((TexturePages *)pages)->section);
    free(((TexturePages *)pages)->grids);
}

static const MemoType TEXTURE_PAGES = {sizeof(TexturePages), write_textures, clear_textures};

/* Packed texels are slower to read, so they are for a scene whose textures would take over half of the
 * device, or of which one would not fit a buffer. */
static bool needs_packing(const TextureNeeds *needs) {
    Section empty = section_new(PAGE_FIRST_SHARED, needs->largest_buffer);
    uint64_t total = 0;
    for (uint32_t i = 0; i < needs->scene->image_count; i++) {
        uint64_t size = needs->used[i] ? image_bytes(&needs->scene->images[i]) : 0;
        if (!section_could_hold(&empty, size))
            return true;
        total += size;
    }
    return !memory_check_device(2 * total, &(Error){0});
}

static const TexturePages *get_textures(const Materials *materials, uint64_t largest_buffer, Error *error) {
    const Scene *scene = materials->scene;
    TextureNeeds needs = {scene, NEW_ARRAY(bool, scene->image_count), .graphs = materials->features != 0,
                          .largest_buffer = largest_buffer};
    if (needs.graphs)
        memcpy(needs.used, materials->shaders.needs.images, scene->image_count * sizeof(bool));
    for (const Material *item = materials->items; item < materials->items + scene->material_count; item++) {
        needs.rough_glass |= item->flags & MATERIAL_VOLUME && transmits(item) && !is_smooth(item);
        for (uint32_t slots = item->textured; slots; slots &= slots - 1)
            needs.used[item->textures[__builtin_ctz(slots)].image] = true;
    }
    needs.packed = needs_packing(&needs);
    uint64_t choices[] = {needs.rough_glass, needs.graphs, needs.packed, largest_buffer};
    Hash key = hash_of(choices, sizeof choices);
    memo_key_add(&key, needs.used, scene->image_count * sizeof(bool));
    memo_key_add(&key, scene->image_hashes, scene->image_count * sizeof(Hash));
    grid_trees_key(&scene->volumes, &key);
    const TexturePages *pages = memo_get(&TEXTURE_PAGES, &key, &needs, error);
    free(needs.used);
    return pages;
}

static void apply_settings(const Materials *materials, Material *item) {
    if (is_clay(materials, item))
        *item = (Material){.flags = MATERIAL_DOUBLE_SIDED,
                           .base_colour = {CLAY_ALBEDO, CLAY_ALBEDO, CLAY_ALBEDO, 1}};
    if (item->flags & MATERIAL_LAMP)
        vector_to_floats(vector_scale(VECTOR_FROM(item->emission), materials->light_scale), item->emission);
    if (item->flags & MATERIAL_UNLIT)
        vector_to_floats((Vector){0}, item->emission);
}

static uint32_t graph_features(const Materials *materials, uint32_t index) {
    if (!(materials->items[index].flags & MATERIAL_GRAPH))
        return 0;
    const CompiledShader *shader = shaders_of_material(&materials->shaders, index);
    return FEATURE_GRAPHS | materials->shaders.needs.features |
           (shader->emission_varies ? FEATURE_GRAPH_LIGHTS : 0) |
           (shader->has_clear_surface ? FEATURE_GRAPH_SHADOWS : 0);
}

static void take_emission(const CompiledShader *shader, Material *item) {
    memcpy(item->emission, shader->emission, sizeof item->emission);
    item->flags |= shader->emission_varies ? MATERIAL_EMISSION_VARIES : 0;
}

bool materials_build(Materials *materials, const Scene *scene, const Settings *settings,
                     uint64_t largest_buffer, Error *error) {
    *materials = (Materials){.scene = scene, .clay = settings->clay, .light_scale = settings->light_scale};
    if (scene->material_count > SURFACE_MATERIAL_MASK)
        return error_set(error, ERROR_INPUT, "%u materials; the limit is %d", scene->material_count,
                         SURFACE_MATERIAL_MASK);
    size_t size = scene->material_count * sizeof(Material);
    if (!memory_claim(size, 0, error) || !shaders_build(&materials->shaders, scene, error))
        return false;
    materials->shaders.needs.features |= scene->volumes.count ? FEATURE_GRIDS : 0;
    materials->items = memory_copy(scene->materials, size);
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (materials->items[i].flags & MATERIAL_GRAPH)
            take_emission(shaders_of_material(&materials->shaders, i), &materials->items[i]);
        apply_settings(materials, &materials->items[i]);
        materials->features |= graph_features(materials, i);
    }
    if (materials->shaders.lights_vary)
        materials->features |= FEATURE_GRAPHS | FEATURE_GRAPH_LIGHTS | materials->shaders.needs.features;
    materials->pages = get_textures(materials, largest_buffer, error);
    if (!materials->pages)
        return false;
    materials->shaders.needs.grids = materials->pages->grids;
    materials->features |= materials->pages->packed ? FEATURE_MANY_PAGES : 0;
    return true;
}

void materials_release(Materials *materials) {
    memo_release(materials->pages);
    shaders_release(&materials->shaders);
    free(materials->items);
    *materials = (Materials){0};
}

uint32_t materials_surface(const Materials *materials, const Primitive *primitive, uint32_t variant) {
    bool varies = variant != POSE_NO_VARIANT && primitive->variant_materials;
    uint32_t index = varies ? primitive->variant_materials[variant] : primitive->material;
    const Material *material = &materials->items[index];
    bool volume = material->flags & MATERIAL_VOLUME;
    uint32_t surface = index | material_class(material) << SURFACE_CLASS_SHIFT;
    if (material->flags & MATERIAL_GRAPH)
        return surface |
               (shaders_of_material(&materials->shaders, index)->lets_shadows_through ? SURFACE_PANE : 0);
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
    const MaterialTables *tables = pages_at(materials->pages->section.pages, materials->pages->tables);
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

Hash materials_part_key(const Materials *materials, uint32_t surface) {
    uint32_t index = surface & SURFACE_MATERIAL_MASK;
    const Material *material = &materials->items[index];
    Hash key = surface_is_graph(surface) ? shaders_of_material(&materials->shaders, index)->attributes_hash
                                         : (Hash){0};
    if (!emits(material))
        return key;
    memo_key_add(&key, material->emission, sizeof material->emission);
    if (material->textured & SLOT(EMISSION)) {
        const TextureSlot *slot = &material->textures[TEXTURE_EMISSION];
        memo_key_add(&key, slot, sizeof *slot);
        memo_key_add(&key, &materials->scene->image_hashes[slot->image], sizeof(Hash));
    }
    return key;
}
