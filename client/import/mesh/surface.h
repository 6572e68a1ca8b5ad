/* A material as an OBJ, PLY or STL file describes it, with its images still known only by name. */
#pragma once

#include "client/import/image_maps.h"
#include "common/scene/format/nodes.h"

typedef enum MapKind {
    MAP_COLOUR,
    MAP_OPACITY,
    MAP_SPECULAR,
    MAP_ROUGHNESS,
    MAP_METALLIC,
    MAP_EMISSION,
    MAP_SHEEN,
    MAP_BUMP, /* of heights or of normals, as its pixels tell */
    MAP_NORMAL,
    MAP_KIND_COUNT,
} MapKind;

/* Besides 0 to 3 for red, green, blue and alpha. */
enum { CHANNEL_UNSTATED = -1 };

typedef struct Map {
    const char *name;           /* as the file spells it; NULL where there is no map */
    double scale[2], offset[2]; /* of UVs whose V points up */
    double base, gain;          /* a value becomes base + gain * value */
    double bump;                /* multiplies the slopes of a bump or normal map */
    int channel;                /* of a map of single numbers */
    bool clamp;                 /* it does not repeat */
} Map;

#define MAP_NAMED(spelling) \
    ((Map){spelling, .scale = {1, 1}, .gain = 1, .bump = 1, .channel = CHANNEL_UNSTATED})

typedef struct Surface {
    MaterialNode material; /* with no textures. Maps multiply its factors, but replace its base colour. */
    Map maps[MAP_KIND_COUNT];
    const char *holder;     /* the path of the file that names the maps; NULL for the scene's own */
    bool has_colour;        /* the file gives its base colour, which then tints any vertex colours */
    bool ignores_map_alpha; /* the colour map's alpha is no opacity */
} Surface;

/* What a face wears where its file says nothing: grey plastic. */
static inline Surface surface_plain(const char *name) {
    Surface surface = {.material = NODE_DEFAULT(Material)};
    surface.material.name = name;
    surface.material.metallic = 0;
    surface.material.roughness = 0.5f;
    for (int i = 0; i < 3; i++)
        surface.material.base_colour[i] = 0.6f;
    return surface;
}
