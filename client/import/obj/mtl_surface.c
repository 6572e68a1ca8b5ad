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
    /* Maya writes black for a colour that a map has replaced, and the map may yet be missing. */
    bool is_replaced = material->maps[MAP_COLOUR].name && mean_or(material, MTL_KD, 0) <= 0;
    surface->has_colour = material->has[MTL_KD] && !is_replaced;
    for (int i = 0; i < 3; i++) {
        if (surface->has_colour)
            surface->material.base_colour[i] = fraction(diffuse[i] / range);
        surface->material.emission[i] = (float)fmax(material->values[MTL_KE][i], 0);
    }
}

static double ior_of(const MtlMaterial *material, double fallback) {
    return fmin(fmax(value_or(material, MTL_NI, fallback), 1), MAX_IOR);
}

/* Only the hue is taken, since writers disagree on whether a black Tf is clear, and give glass any Kd. */
static void set_glass(const MtlMaterial *material, MaterialNode *node) {
    const double *tint = material->values[mean_or(material, MTL_TF, 0) > 0 ? MTL_TF : MTL_KD];
    double brightest = fmax(tint[0], fmax(tint[1], tint[2]));
    for (int i = 0; i < 3; i++)
        node->base_colour[i] = brightest > 0 ? fraction(tint[i] / brightest) : 1;
    node->base_colour[3] = node->transmission = node->specular = 1;
    node->ior = (float)ior_of(material, 1);
    node->solid = true;
}

/* Models 6 and 7 refract, and 3, 5 and 8 mirror. But Cinema 4D gives 7 to every material, and MakeHuman 5 to
 * skin, so the other numbers must bear the model out. */
static void set_glass_or_mirror(const MtlMaterial *material, MaterialNode *node) {
    double model = value_or(material, MTL_ILLUM, 2);
    bool is_glass = (model == 6 || model == 7) && ior_of(material, 1) > 1;
    bool is_mirror = (model == 3 || model == 5 || model == 8) &&
                     mean_or(material, MTL_KS, 0) > 2 * mean_or(material, MTL_KD, 0);
    if (material->maps[MAP_COLOUR].name || (!is_glass && !is_mirror))
        return;
    if (mean_or(material, MTL_NS, 0) <= 0)
        node->roughness = 0;
    if (is_glass) {
        set_glass(material, node);
        return;
    }
    node->metallic = 1;
    for (int i = 0; i < 3; i++)
        node->base_colour[i] = fraction(material->values[MTL_KS][i] + material->values[MTL_KD][i]);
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
    set_glass_or_mirror(material, node);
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
    node->ior = (float)ior_of(material, node->ior);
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
