#include "client/import/obj/mtl_surface.h"

#define BLENDER_MAX_EXPONENT 1000
#define MAX_IOR 1000 /* the format's */

static double value_or(const MtlMaterial *material, MtlValue value, double fallback) {
    return material->has[value] ? material->values[value][0] : fallback;
}

static double mean_or(const MtlMaterial *material, MtlValue value, double fallback) {
    const double *colour = material->values[value];
    return material->has[value] ? (colour[0] + colour[1] + colour[2]) / 3 : fallback;
}

static float fraction(double value) {
    return (float)fmin(fmax(value, 0), 1);
}

/* Most writers mean `Tr` as 1 - d. Scanning tools and MeshLab mean it as d itself, and give themselves away
 * by writing 1, which would hide the surface, and never 0. */
static bool tr_is_opacity(const MtlLibrary *library) {
    bool has_one = false, has_zero = false;
    for (size_t i = 0; i < library->materials.count; i++) {
        const MtlMaterial *material = &library->materials.items[i];
        if (material->has[MTL_TR] && !material->has[MTL_D]) {
            has_one |= material->values[MTL_TR][0] >= 1;
            has_zero |= material->values[MTL_TR][0] <= 0;
        }
    }
    return has_one && !has_zero;
}

static double opacity_of(const MtlMaterial *material, bool tr_means_opacity, bool is_from_blender) {
    enum { MAYA_ILLUMINATION = 4 };
    if (material->has[MTL_D])
        return material->values[MTL_D][0];
    if (material->has[MTL_TR])
        return tr_means_opacity ? material->values[MTL_TR][0] : 1 - material->values[MTL_TR][0];
    /* Maya writes neither, but has its opacity in Tf. Others write a black Tf for what is opaque. */
    double filter = mean_or(material, MTL_TF, 1);
    return !is_from_blender && value_or(material, MTL_ILLUM, 0) == MAYA_ILLUMINATION && filter > 0 ? filter
                                                                                                   : 1;
}

static void set_colours(const MtlMaterial *material, Surface *surface) {
    const double *diffuse = material->values[MTL_KD];
    double range = colour_range(fmax(diffuse[0], fmax(diffuse[1], diffuse[2])));
    surface->has_colour = material->has[MTL_KD];
    for (int i = 0; i < 3; i++) {
        if (surface->has_colour)
            surface->material.base_colour[i] = fraction(diffuse[i] / range);
        surface->material.emission[i] = (float)fmax(material->values[MTL_KE][i], 0);
    }
}

static void set_phong(const MtlMaterial *material, Surface *surface) {
    MaterialNode *node = &surface->material;
    /* Walter et al., "Microfacet models for refraction through rough surfaces", 2007, section 5.2. */
    if (material->has[MTL_NS])
        node->roughness = (float)pow(2 / (fmax(material->values[MTL_NS][0], 0) + 2), 0.25);
    /* The first two illumination models have no highlight. */
    bool is_matt = mean_or(material, MTL_KS, 1) <= 0 || value_or(material, MTL_ILLUM, 2) < 2;
    if (is_matt && !material->has[MTL_PR] && !material->maps[MAP_ROUGHNESS].name)
        node->specular = 0;
    /* By the specification, white in this map is glossy. Many a roughness map is put there all the same. */
    Map gloss = material->maps[MTL_MAP_NS];
    if (gloss.name && !strcasestr(gloss.name, "rough"))
        gloss.base = 1 - gloss.base, gloss.gain = -gloss.gain;
    if (!surface->maps[MAP_ROUGHNESS].name)
        surface->maps[MAP_ROUGHNESS] = gloss;
}

/* Blender writes its Principled BSDF in Phong's words, and this undoes that as its own importer does. */
static void set_principled(const MtlMaterial *material, Surface *surface) {
    MaterialNode *node = &surface->material;
    if (material->has[MTL_NS])
        node->roughness = 1 - sqrtf(fraction(material->values[MTL_NS][0] / BLENDER_MAX_EXPONENT));
    double model = value_or(material, MTL_ILLUM, 2);
    if (model == 3 || model == 6)
        node->metallic = fraction(mean_or(material, MTL_KA, 1));
    /* Ks is the Specular IOR Level, of which a half leaves the reflectance as the IOR gives it. */
    float level = material->maps[MAP_SPECULAR].name ? 1 : fraction(mean_or(material, MTL_KS, 0.5));
    node->specular = level > 0 ? 1 : 0;
    for (int i = 0; i < 3; i++)
        node->specular_colour[i] = 2 * level;
    node->ior = (float)fmin(fmax(value_or(material, MTL_NI, node->ior), 1), MAX_IOR);
    node->transmission = fraction(mean_or(material, MTL_TF, 0));
    node->solid = node->transmission > 0;
    surface->ignores_map_alpha = true;
    if (!surface->maps[MAP_ROUGHNESS].name)
        surface->maps[MAP_ROUGHNESS] = material->maps[MTL_MAP_NS];
    if (!surface->maps[MAP_METALLIC].name)
        surface->maps[MAP_METALLIC] = material->maps[MTL_MAP_REFL];
}

static void set_pbr(const MtlMaterial *material, MaterialNode *node) {
    node->roughness = fraction(value_or(material, MTL_PR, node->roughness));
    node->metallic = fraction(value_or(material, MTL_PM, node->metallic));
    node->clearcoat = fraction(value_or(material, MTL_PC, 0));
    node->clearcoat_roughness = fraction(value_or(material, MTL_PCR, 0));
    node->anisotropy = fraction(value_or(material, MTL_ANISO, 0));
    node->anisotropy_rotation = (float)(2 * M_PI * fraction(value_or(material, MTL_ANISOR, 0)));
    for (int i = 0; i < 3; i++)
        node->sheen_colour[i] = fraction(material->values[MTL_PS][i]);
    if (node->sheen_colour[0] > 0 || material->maps[MAP_SHEEN].name)
        node->sheen_roughness = 0.5f; /* Blender's default, as MTL has no word for it */
}

void mtl_add_surfaces(const MtlLibrary *library, const char *path, Model *model) {
    bool tr_means_opacity = tr_is_opacity(library);
    for (size_t i = 0; i < library->materials.count; i++) {
        const MtlMaterial *material = &library->materials.items[i];
        Surface surface = surface_plain(model_keep_name(model, text_of(material->name)));
        surface.holder = path;
        memcpy(surface.maps, material->maps, sizeof surface.maps);
        set_colours(material, &surface);
        double opacity = opacity_of(material, tr_means_opacity, library->is_from_blender);
        /* Beside a map, 0 is the value that the map has replaced. */
        surface.material.base_colour[3] =
            opacity <= 0 && surface.maps[MAP_OPACITY].name ? 1 : fraction(opacity);
        (library->is_from_blender ? set_principled : set_phong)(material, &surface);
        set_pbr(material, &surface.material);
        ARRAY_PUSH(&model->surfaces, surface);
    }
}
