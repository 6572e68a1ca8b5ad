/* What a path remembers for the sake of shader graphs. Only programs with FEATURE_GRAPHS store it. */
#pragma once

#include "kernels/globals.h"
#include "kernels/shader/program.h"

/* What kind of ray it is, as the Light Path node tells it. Passing through transparency changes nothing. */
enum {
    TRACED_CAMERA = 1 << 0,
    TRACED_DIFFUSE = 1 << 1,
    TRACED_GLOSSY = 1 << 2,
    TRACED_SINGULAR = 1 << 3, /* and so glossy too */
    TRACED_REFLECTION = 1 << 4,
    TRACED_TRANSMISSION = 1 << 5,
    TRACED_SHADOW = 1 << 6,
    TRACED_TO_LIGHT = 1 << 7,    /* a shadow ray, at the emitter that it was aimed at */
    TRACED_TO_BACKDROP = 1 << 8, /* it has come from the camera through nothing but transparent glass */
    TRACED_VOLUME = 1 << 9,      /* a medium has scattered it */
    TRACED_ALREADY = 1 << 14,    /* it stands at a hit that it remembers: see path_remember_hit() */
    TRACED_SUBSURFACE = 1 << 15, /* the path is under a surface, and has no ray: see subsurface.h */
};

/* The HIDDEN_FROM_ bit for a path's ray. Only a reflection counts as diffuse or glossy here. */
INLINE uint32_t ray_visibility_bit(uint32_t kind) {
    return kind & TRACED_CAMERA                   ? HIDDEN_FROM_CAMERA
           : HAS(VOLUMES) && kind & TRACED_VOLUME ? HIDDEN_FROM_VOLUME
           : kind & TRACED_TRANSMISSION           ? HIDDEN_FROM_TRANSMISSION
           : kind & TRACED_DIFFUSE                ? HIDDEN_FROM_DIFFUSE
                                                  : HIDDEN_FROM_GLOSSY;
}

/* The ray stands for a cone as wide as its pixel. As in Cycles, a bounce does not change how that spreads. */
typedef struct Lineage {
    float width, spread; /* at the ray's origin, and what a unit of length adds */
    float min_pdf;       /* of its rough bounces, for the glossy filter */
    uint32_t kind;       /* TRACED_ bits, and the LINK_BITS of the light sets that it cannot see */
} Lineage;

/* `cosine` is that of the ray to the camera's axis. Off the axis, a pixel's angle shrinks by the cosine one
 * way and by its square the other. */
INLINE Lineage lineage_from_camera(const Lens *lens, float cosine) {
    Lineage lineage = {lens->orthographic ? lens->pitch : 0.0f,
                       lens->orthographic ? 0.0f : lens->pitch * 0.5f * cosine * (1.0f + cosine), FAR,
                       TRACED_CAMERA};
    return lineage;
}

INLINE float lineage_footprint(Lineage lineage, float distance) {
    return lineage.width + lineage.spread * distance;
}

INLINE Lineage lineage_after_bounce(Lineage lineage, float distance, float pdf, uint32_t kind) {
    Lineage next = {lineage_footprint(lineage, distance), lineage.spread,
                    pdf > 0.0f ? minf(lineage.min_pdf, pdf) : lineage.min_pdf, kind};
    return next;
}
