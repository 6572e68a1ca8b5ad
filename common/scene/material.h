/* A glTF material with its extensions, as the loader fills it and the kernels read it.
 * OpenCL C includes this file too, so it holds only 32-bit scalars. Factors are within glTF's ranges. */
#pragma once

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* Each reads the channels and colour space that its glTF texture does. */
enum {
    TEXTURE_BASE_COLOUR, /* also specular-glossiness's diffuse */
    TEXTURE_METALLIC_ROUGHNESS,
    TEXTURE_NORMAL,
    TEXTURE_EMISSION,
    TEXTURE_SPECULAR,
    TEXTURE_SPECULAR_COLOUR,
    TEXTURE_SPECULAR_GLOSSINESS,
    TEXTURE_TRANSMISSION,
    TEXTURE_DIFFUSE_TRANSMISSION,
    TEXTURE_DIFFUSE_TRANSMISSION_COLOUR,
    TEXTURE_CLEARCOAT,
    TEXTURE_CLEARCOAT_ROUGHNESS,
    TEXTURE_CLEARCOAT_NORMAL,
    TEXTURE_SHEEN_COLOUR,
    TEXTURE_SHEEN_ROUGHNESS,
    TEXTURE_ANISOTROPY,
    TEXTURE_IRIDESCENCE,
    TEXTURE_IRIDESCENCE_THICKNESS,
    TEXTURE_SLOT_COUNT
};

enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };

enum { UV_SET_COUNT = 4 };

typedef struct TextureSlot {
    uint32_t image;  /* index into the scene's images */
    uint32_t uv_set; /* below UV_SET_COUNT */
    uint32_t wrap_u, wrap_v;
    uint32_t nearest;
    float transform[2][3]; /* u' = [0][0] u + [0][1] v + [0][2], and v' likewise */
} TextureSlot;

enum {
    MATERIAL_DOUBLE_SIDED = 1 << 0,
    MATERIAL_ALPHA_MASK = 1 << 1,
    MATERIAL_ALPHA_BLEND = 1 << 2,
    MATERIAL_UNLIT = 1 << 3,
    MATERIAL_VOLUME = 1 << 4, /* thickness above 0: transmission refracts */
    /* specular_colour is then the reflectance at normal incidence, and roughness is 1 - glossiness. */
    MATERIAL_SPECULAR_GLOSSINESS = 1 << 5,
    MATERIAL_LAMP = 1 << 6, /* an area light: it emits, but hides nothing and the camera does not see it */
    /* A shader graph stands for it. On a device its `emission` is the graph's, or else a guess at its mean.
     */
    MATERIAL_GRAPH = 1 << 7,
    MATERIAL_EMISSION_VARIES = 1 << 8, /* it is that guess */
};

typedef struct Material {
    uint32_t flags;
    uint32_t textured; /* bit N is set where textures[N] is in use */
    float metallic, roughness;
    float base_colour[4];
    float emission[3]; /* times emissive strength */
    float alpha_cutoff;
    float specular_colour[3], specular;
    float ior, normal_scale, transmission, diffuse_transmission;
    float diffuse_transmission_colour[3];
    float absorption[3]; /* per unit of length: -ln(attenuation colour) / attenuation distance, finite */
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    float sheen_colour[3], sheen_roughness;
    float anisotropy, anisotropy_rotation;
    float iridescence, iridescence_ior, iridescence_thickness[2]; /* least and most, in nanometres */
    float dispersion;                                             /* 20 over the Abbe number */
    /* Of a deep solid. Where it is not black, `absorption` is the extinction, of which a part scatters. */
    float scatter_colour[3], scatter_anisotropy;
    TextureSlot textures[TEXTURE_SLOT_COUNT];
} Material;
