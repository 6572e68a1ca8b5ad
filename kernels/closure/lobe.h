/* The list of lobes that a shader yields at one point. Directions are unit vectors in world space that point
 * away from the surface: `wo` toward the viewer, and `wi` toward the light. */
#pragma once

#include "kernels/closure/tables.h"
#include "kernels/globals.h"
#include "kernels/sample/sequence.h"

/* ClosurePoint.options */
enum {
    CLOSURE_NO_LOBES = 1,        /* only emission and transparency are wanted */
    CLOSURE_NO_REFLECTION = 2,   /* reflective caustics are off, and the last bounce was diffuse */
    CLOSURE_NO_REFRACTION = 4,   /* likewise for refractive caustics */
    CLOSURE_BUMP_CORRECTION = 8, /* the material's Bump Map Correction; see normals.h */
    CLOSURE_AFTER_DIFFUSE = 16,  /* the path has bounced diffusely */
};

typedef struct ClosurePoint {
    GLOBAL const ClosureTables *tables;
    float3 wo;
    float3 face_normal, normal; /* the triangle's and the smooth one, on the viewer's side */
    bool front;
    uint32_t options;
    float min_alpha; /* from filter_glossy_alpha() */
    uint32_t seed;   /* differs from sample to sample, and from bounce to bounce */
} ClosurePoint;

/* Those up to MODEL_VELVET scatter diffusely, and those from MODEL_ASHIKHMIN_SHIRLEY on have Facets. */
typedef enum LobeModel {
    MODEL_LAMBERT,
    MODEL_TRANSLUCENT,
    MODEL_OREN_NAYAR,
    MODEL_SUBSURFACE,
    MODEL_SHEEN,
    MODEL_DIFFUSE_TOON,
    MODEL_VELVET,
    MODEL_GLOSSY_TOON,
    MODEL_HAIR,
    MODEL_ASHIKHMIN_SHIRLEY,
    MODEL_BECKMANN,
    MODEL_GGX,
} LobeModel;

#define IS_HAIR(lobe) (HAS(HAIR) && (lobe)->model == MODEL_HAIR)

typedef enum FresnelKind { FRESNEL_NONE, FRESNEL_DIELECTRIC, FRESNEL_F82, FRESNEL_CONDUCTOR } FresnelKind;

typedef struct ThinFilm {
    float thickness; /* in nanometres */
    float ior;
} ThinFilm;

/* What one facet does with light. */
typedef struct Fresnel {
    float3 f0;   /* the reflectance head on; for a conductor, the real part of its index */
    float3 tint; /* of a dielectric's refraction; F82's dip; a conductor's extinction */
    ThinFilm film;
    float eta; /* the index beyond the surface over the index before it */
    uint8_t kind;
    bool reflects, refracts;
} Fresnel;

typedef struct Facets {
    Fresnel fresnel;
    float2 alpha;     /* 0 for a smooth surface */
    uint32_t tangent; /* packed, along alpha.x; 0 where the alphas are equal */
    bool is_mirrored; /* its reflection is turned to the far side, as light through a thin wall is */
} Facets;

typedef struct OrenNayar {
    float3 multiple; /* the factors of multiple scattering that do not depend on the light */
    float roughness;
} OrenNayar;

typedef struct Toon {
    float size, smooth; /* in radians */
} Toon;

typedef enum SubsurfaceMethod {
    SUBSURFACE_WALK,
    SUBSURFACE_LEGACY_WALK,
    SUBSURFACE_SKIN,
    SUBSURFACE_BURLEY,
} SubsurfaceMethod;

typedef struct Subsurface {
    float3 colour, radius;
    float anisotropy;
    float ior, alpha; /* of the facets by which light enters */
    uint32_t method;
    bool is_matt_after_diffuse; /* as Burley's profile always is */
} Subsurface;

/* hair.h explains it. */
typedef struct Hair {
    float3 transmittance; /* of one crossing */
    uint32_t tangent;     /* packed */
    float fresnel;
    float incident, refracted; /* the ray's angles to the normal, in the plane across the fibre */
    float tilt;
    float variance, coat_variance, logistic_scale;
} Hair;

typedef struct Lobe {
    float3 weight, normal;
    float chance; /* of sampling it, relative to the others */
    uint8_t model;
    bool bent; /* its normal is not the smooth one */
    union {
        Facets facets;
        OrenNayar oren_nayar;
        float2 sheen; /* the coefficients of its transform */
        float velvet_sigma;
        Toon toon;
        Subsurface subsurface;
        Hair hair;
    };
} Lobe;

/* A Principled BSDF yields two lobes as a rule, and eight at most. */
enum { MAX_LOBES = 8 };

typedef struct Closures {
    ClosurePoint point;
    float3 emission, transparent;
    float3 albedo_sum, normal_sum;
    float chance_sum;
    uint32_t count;
    /* Room for MAX_LOBES, unless CLOSURE_NO_LOBES. An array in here would move the whole shading point from a
     * GPU's registers into memory. */
    Lobe *lobes;
} Closures;

/* As in Cycles, a lobe or a layer that weighs less than this is left out. */
#define MIN_CLOSURE_WEIGHT 1e-5f

/* Empties the list. It leaves `point` and `lobes`, which the caller sets. */
INLINE void closures_clear(Closures *closures) {
    closures->emission = closures->transparent = closures->albedo_sum = closures->normal_sum = FLOAT3(0.0f);
    closures->chance_sum = 0.0f;
    closures->count = 0;
}

INLINE bool closures_have_option(const Closures *closures, uint32_t option) {
    return (closures->point.options & option) != 0;
}

INLINE float3 non_negative(float3 colour) {
    return maxf3(colour, FLOAT3(0.0f));
}

/* Adds a lobe that returns about `weight * albedo` of the light. Returns it for the caller to give it its
 * model's parameters, or null where it is left out.
 *
 * In a full list the new lobe and the last one draw lots by their chances, and the winner is scaled up to
 * stand for both. So the list's expected value is right however many lobes a shader yields. */
INLINE Lobe *closures_push(Closures *closures, LobeModel model, float3 weight, float3 albedo, float3 normal) {
    weight = non_negative(weight);
    float chance = average(weight * albedo);
    if (closures_have_option(closures, CLOSURE_NO_LOBES) ||
        !(average(weight) >= MIN_CLOSURE_WEIGHT && chance > 0.0f))
        return 0;
    closures->albedo_sum += weight * albedo;
    closures->normal_sum += normal * chance;
    closures->chance_sum += chance;
    Lobe *lobe = &closures->lobes[closures->count < MAX_LOBES ? closures->count : MAX_LOBES - 1];
    if (closures->count < MAX_LOBES) {
        closures->count++;
    } else {
        float both = lobe->chance + chance;
        closures->point.seed = hash_pair(closures->point.seed, 1);
        if (unit_float(closures->point.seed) * both >= chance) {
            lobe->weight *= both * reciprocal(lobe->chance);
            lobe->chance = both;
            return 0;
        }
        weight *= both * reciprocal(chance);
        chance = both;
    }
    lobe->weight = weight;
    lobe->normal = normal;
    lobe->chance = chance;
    lobe->model = (uint8_t)model;
    /* Normalising the smooth normal again may move it by a few roundings. */
    lobe->bent = max_component(fabs(normal - closures->point.normal)) > 1e-6f;
    return lobe;
}
