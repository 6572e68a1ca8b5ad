/* A scene as the host lays it out and the kernels read it. C and OpenCL C both include this file.
 *
 * The scene lies in pages, each one device buffer, and a Ref names a place in one. Positions are relative to
 * an origin that the host chose near the scene, so that single precision is enough far from the true one. */
#pragma once

#include "common/scene/material.h"
#include "kernels/motion/data.h"
#include "kernels/optics.h"

/* The page in the top four bits, and below them an offset in units of 16 bytes. */
typedef uint32_t Ref;

enum {
    REF_UNIT = 16,
    REF_PAGE_SHIFT = 28,
    REF_OFFSET_MASK = (1 << REF_PAGE_SHIFT) - 1,
};

/* The first pages each hold one thing. Materials, textures and geometry take as many as they need. */
enum {
    PAGE_ENVIRONMENT,
    PAGE_LIGHTS,
    PAGE_GUIDE,
    PAGE_FIRST_SHARED,
    PAGES_USUAL = PAGE_FIRST_SHARED + 3, /* a scene in more needs FEATURE_MANY_PAGES */
    MAX_PAGES = 16,                      /* all that a Ref can name */
};

#define NO_INDEX 0xffffffffu

/* ---- Geometry ---- */

/* A node's word of hits has 24 bits for items, so 8 leaves hold 3 each. The host keeps its trees shallow
 * enough for the stack. */
enum { BVH_WIDTH = 8, BVH_LEAF_ITEMS = 3, BVH_STACK_SIZE = 48 };

/* Ylitie, Karras and Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs".
 * A child's box is origin + 2^(exponent - 127) * (low, high). Its meta byte is 0 for an empty slot, 0x38 +
 * slot for an inner node, and for a leaf its item count in unary above a five-bit offset from first_item. */
typedef struct BvhNode {
    float origin[3];
    uint8_t exponent[3];
    uint8_t inner_slots;
    uint32_t first_child, first_item;
    uint8_t meta[BVH_WIDTH];
    uint8_t low[3][BVH_WIDTH], high[3][BVH_WIDTH];
} BvhNode;

/* Paths are shaded class by class, each by a kernel that holds only what the class needs. */
enum {
    CLASS_MISS,
    CLASS_MATTE,   /* Lambertian, or unlit */
    CLASS_GLOSSY,  /* metallic-roughness, with transmission */
    CLASS_LAYERED, /* every other extension */
    CLASS_COUNT
};

/* No surface has the class of a miss, so in a surface word that marks a shader graph, which has its own
 * stage. */
enum { CLASS_GRAPH = CLASS_MISS };

/* A triangle's surface word: all that traversal and sorting need to know without reading its material. */
enum {
    SURFACE_MATERIAL_MASK = (1 << 18) - 1,
    SURFACE_CLASS_SHIFT = 18,
    /* Camera rays skip the back of all but a two-sided surface. See common/scene/culling.h for the rest. */
    SURFACE_SIDES_MASK = 7 << 20,
    SURFACE_TWO_SIDED = 0 << 20,
    SURFACE_SINGLE_SIDED = 1 << 20,
    SURFACE_CUTAWAY = 2 << 20, /* other rays skip its front while the camera is behind it */
    SURFACE_DOME = 3 << 20,    /* other rays skip it, but for specular ones that meet its front */
    SURFACE_OUTLINE = 4 << 20, /* other rays always skip it */
    SURFACE_CUTOUT = 1 << 23,  /* alpha may let any ray through */
    SURFACE_PANE = 1 << 24,    /* thin smooth glass, or a graph, which may let shadow rays through */
    SURFACE_LAMP = 1 << 25,
    SURFACE_TANGENTS = 1 << 26,
    SURFACE_COLOURS = 1 << 27,
    SURFACE_UV_SHIFT = 28, /* a bit for each UV set */
};

/* In leaf order. A spatial split may store a triangle more than once, under one id.
 *
 * Its attributes are rows of 16 bytes: three packed normals (0 for none) and its index among its part's
 * emitters; two rows for each UV set; three packed tangents and their sign; three rows of colour. Only the
 * first row and those that the surface word names are there. kernels/shader/program.h has a graph's. */
typedef struct Triangle {
    float a[3];
    uint32_t id;
    float b[3];
    uint32_t surface;
    float c[3];
    Ref attributes;
} Triangle;

/* A tree of triangles, placed in the world. */
typedef struct Object {
    float to_object[3][4];
    Ref nodes, triangles;
    uint32_t id;
    uint32_t first_emitter; /* NO_INDEX if its light is found only by hitting it */
    float to_world[3][4];
} Object;

/* ---- Materials ---- */

/* The type of each of a texel's four channels. TEXELS_LINEAR is added where colours are not sRGB-encoded. */
enum { TEXELS_UINT8, TEXELS_UINT16, TEXELS_HALF, TEXELS_FLOAT, TEXELS_TYPE_MASK = 3, TEXELS_LINEAR = 4 };

/* With this added, a texture's Ref leads to a table with a Ref for each block of 8 by 8 texels, row by row.
 * Only a program with FEATURE_MANY_PAGES reads it.
 *
 * A lane is one channel of a block; for floats, the upper halves of the four come first, and then the lower.
 * A block opens with a word for each lane: its least value, how many bits the excess over that takes, and the
 * place among the block's words of a plane of those bits, texel by texel. */
enum { TEXELS_PACKED = 8, PACKED_SIDE = 8 };
enum { LANE_BASE_MASK = 0xffff, LANE_BITS_SHIFT = 16, LANE_BITS_MASK = 31, LANE_PLACE_SHIFT = 21 };

/* A texel of floats counts for no more than this, so that products and sums of it stay finite. */
#define MAX_TEXEL_VALUE 1e9f

typedef struct Texture {
    Ref texels; /* RGBA */
    uint32_t width, height, format;
} Texture;

/* Roughness below this is a perfect mirror. */
#define SMOOTH_ROUGHNESS 0.03f

/* A sheen any sharper is a rim too thin to sample. */
#define SHEEN_MIN_ROUGHNESS 0.15f

enum { ALBEDO_SIDE = 32, GLASS_SIDE = 16, GLASS_IORS = 12 };

/* How much each microfacet lobe returns, by roughness and by the square root of the view's cosine. */
typedef struct MaterialTables {
    float srgb_to_linear[256];
    /* Under Schlick's Fresnel term GGX returns f0 * [0] + f90 * [1]. Sheen returns [2]. */
    float albedo[ALBEDO_SIDE][ALBEDO_SIDE][4];
    /* A rough boundary's reflection and refraction together, from outside and from inside, by
     * sqrt((ior - 1) / (ior + 1) / GLASS_MAX_CONTRAST). Only filled for scenes with rough volumes. */
    float glass[2][GLASS_IORS][GLASS_SIDE][GLASS_SIDE];
} MaterialTables;

#define GLASS_MAX_CONTRAST 0.6f /* that of an index of 4, above any clear material's */

/* ---- Lights ---- */

/* A discrete distribution is an array of these. For u in [i / n, (i + 1) / n), no bin before bins[i].guide
 * can hold u, which makes a search take about two reads (Chen and Asau 1974). */
typedef struct Bin {
    float below, through; /* the probability of the bins before it, and with it */
    uint32_t guide;
    float unused;
} Bin;

/* The sky is sampled in two steps: a patch, then a cell in it. Both are numbered along a Z curve. */
enum { SKY_PATCH_ROWS = 32, SKY_PATCHES = 2 * SKY_PATCH_ROWS * SKY_PATCH_ROWS };

enum { MAX_PORTALS = 8 };

/* How far, in radians, a sun may lie outside a portal and still count as shining through it. */
#define PORTAL_MARGIN 0.06f

/* A rectangle through which a room sees the sky, along across x up. */
typedef struct Portal {
    float centre[3], brightness; /* beside the other portals' */
    float across[3], half_width;
    float up[3], half_height;
} Portal;

typedef struct Sky {
    float scale[3];       /* its colour, or what multiplies its map */
    float turn;           /* added to a direction's u */
    uint32_t width;       /* 0 without a map */
    uint32_t height;      /* texels are four floats each */
    uint32_t cell_log;    /* a patch is 2^cell_log cells each way */
    Ref texels, cells;    /* in PAGE_ENVIRONMENT */
    Ref patches, portals; /* in PAGE_GUIDE */
    uint32_t portal_count;
    float portal_share;          /* of the sky's samples */
    float peak[3];               /* toward the brightest of it that gets in */
    float admitted_portal_share; /* at a point that has a portal that way */
    /* The place among the blocks of the world's graph, or 0 where that does not vary. The map is then only a
     * guess at it, for sampling. */
    uint32_t graph;
    uint32_t hidden_from; /* HIDDEN_FROM_ bits */
} Sky;

typedef struct Sun {
    float toward[3], spread; /* 1 - cos of its angular radius */
    float irradiance[3], share;
} Sun;

/* A triangle that emits; or a point light at `a`, aimed along `b`, of intensity `c`. */
typedef struct Emitter {
    float a[3];
    float side; /* it shines along (b - a) x (c - a) times this, or both ways for 0 */
    float b[3];
    uint32_t surface;
    float c[3];
    Ref attributes;
    float cone_scale, cone_offset, inverse_range; /* as KHR_lights_punctual has them */
    uint32_t rank;                                /* its place among the light tree's leaves */
} Emitter;

/* One child of a node of the light tree: a sphere that bounds its emitters, and a cone that bounds their
 * normals. */
typedef struct LightBranch {
    float centre[3], radius;
    float axis[3], cos_spread;
    float intensity; /* an upper bound, over all directions, in candela */
    /* Where all its emitters lie in one plane, that is this far from the centre along the axis. Else FLT_MAX.
     */
    float plane_offset;
    uint32_t child; /* a node; an emitter where count is 1 */
    uint32_t count;
} LightBranch;

typedef struct LightNode {
    LightBranch branches[2];
} LightNode;

typedef struct Lights {
    float sun_share;                /* of the shadow rays from a point that faces a sun */
    float admitted_sun_share;       /* the same, where a portal lies that way */
    float sky_share, emitter_share; /* of the other shadow rays; together 1, or 0 */
    uint32_t sun_count, emitter_count;
    uint32_t first_point;      /* point lights come last among the emitters */
    Ref suns, emitters, nodes; /* in PAGE_LIGHTS */
    Ref first_instances;       /* there too, in a scene with graphs: that of each triangle's placement */
    /* kernels/light/lamp_data.h explains the rest. Distant lamps are the first of the lamps and of the suns,
     * and the other lamps are the last of the emitters. */
    uint32_t distant_lamp_count, first_lamp;
    uint32_t lamp_bound_count;
    Ref lamps;
    Ref lamp_bounds;    /* LightBranches round the lamps that a ray can find, each before those within it */
    Ref world_instance; /* a ShaderInstance that changes nothing */
} Lights;

/* ---- Shader graphs ---- */

/* As many names of volumes as fit a path's word for them. */
enum { MAX_NESTED_VOLUMES = 7 };

/* kernels/volume/data.h has the layout. */
typedef struct VolumeTable {
    Ref table;
    uint32_t count;
    uint32_t vary;                              /* some have majorants */
    uint32_t world;                             /* a name, or 0 */
    uint32_t around_camera[MAX_NESTED_VOLUMES]; /* likewise */
    uint32_t bounces;
} VolumeTable;

/* kernels/shader/program.h has the layouts. */
/* The rows of four floats that the pattern stage can hand on: values, and then a normal and a position. */
enum { HANDED_VALUE_ROWS = 8, HANDED_NORMAL_ROW = HANDED_VALUE_ROWS, HANDED_POSITION_ROW, HANDED_ROWS };

typedef struct Graphs {
    Ref blocks;          /* words: the place among them of each material's block, and then the blocks */
    Ref instances;       /* ShaderInstances */
    Ref first_instances; /* an index of those for each placement, by Object.id */
    Ref closure_tables;
    uint32_t instance_rows; /* from one ShaderInstance to the next */
    float origin[3];        /* of all that the kernels see, in the scene's own space */
    float film_size[2];     /* in the units of Lens.corner */
    uint32_t has_patterns;  /* in the program of some surface */
    uint32_t hides_objects; /* from some kinds of ray */
    float filter_glossy;    /* this and the rest are the format's Integrator */
    uint32_t no_reflective_caustics, no_refractive_caustics, transparent_bounces;
    float exposure;
    float clear_glass; /* the largest product of alphas that shows a transparent film; negative for none */
    VolumeTable volumes;
    float mist_start, mist_rate, mist_exponent; /* the rate is one over the depth, or 0 */
    float alpha_threshold;
} Graphs;

/* ---- The whole ---- */

typedef struct Lens {
    float position[3], right[3], up[3], forward[3];
    float corner[2], pitch; /* the film's top left, and a pixel's side: at distance 1, or in scene units */
    float near_clip, radius, focus_distance;
    uint32_t orthographic;
} Lens;

enum { PIXEL_FILTER_BLACKMAN_HARRIS, PIXEL_FILTER_BOX, PIXEL_FILTER_GAUSSIAN };

typedef struct SceneData {
    Lens lens;
    Sky sky;
    Lights lights;
    Ref materials, textures, tables;
    Ref nodes;     /* the root: over triangles, or over objects where there are any */
    Ref triangles; /* where there are no objects */
    Ref objects;
    uint32_t object_count;
    uint32_t has_ground;
    float ground_height;
    float ground_irradiance; /* luminance from the sky and the suns, with nothing in the way */
    uint32_t seed;           /* of the job and the frame together */
    uint32_t bounces;
    uint32_t diffuse_bounces, glossy_bounces, transmission_bounces;
    float clamp, direct_clamp, indirect_clamp; /* as clamp_light() applies them; infinite for none */
    uint32_t filter;
    float filter_width;
    uint32_t transparent;
    Graphs graphs;
    Optics optics;
    Shutter shutter;
} SceneData;
