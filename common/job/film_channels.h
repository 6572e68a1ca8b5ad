/* The table of film channels. Every film begins with premultiplied RGBA, and may hold any of the AOVs below
 * after it, in the table's order. The table gives the words of --aov, the layout of a pixel on a device, on
 * the wire and on disk, how passes are combined, and the layers of an EXR. C, C++ and OpenCL C all include
 * this file.
 *
 *   AOV(ID, name, components, combination, precision, (the EXR name of each component))
 *
 * A new AOV is a row here, and a line in kernels/split/aovs.h that writes it. Stored jobs hold the names, and
 * stored frames and spools have the order, so a row is added at the end of its list and is never changed. */
#pragma once

/* How a pixel's samples, and then its passes, become one value. */
typedef enum AovCombination {
    COMBINE_MEAN,
    /* The value of sample 0 alone, bit for bit, for what must not be blended across an edge, such as a
     * distance or an id. It is 0 in every pass but the first. */
    COMBINE_FIRST_SAMPLE,
} AovCombination;

/* Whether an EXR of 16 bits may hold it as half floats. */
typedef enum AovPrecision { PRECISION_OF_FILE, PRECISION_ALWAYS_32 } AovPrecision;

/* Those that --aov asks for. */
#define OPTION_AOVS(AOV)                                                                          \
    AOV(ALBEDO, albedo, 3, COMBINE_MEAN, PRECISION_OF_FILE, ("albedo.R", "albedo.G", "albedo.B")) \
    AOV(NORMAL, normal, 3, COMBINE_MEAN, PRECISION_OF_FILE, ("normal.X", "normal.Y", "normal.Z")) \
    AOV(DEPTH, depth, 1, COMBINE_FIRST_SAMPLE, PRECISION_ALWAYS_32, ("depth.Z"))

/* Cycles' render passes, for a frame that Blender composites. They are in Blender's axes, and
 * kernels/split/passes.h writes them. python/sheaf/blender/render/passes.py makes Blender's own of them, and
 * only Blender's reach a file, so these have no EXR names. */
#define RENDER_PASSES(AOV)                                                                   \
    AOV(Z, z, 1, COMBINE_FIRST_SAMPLE, PRECISION_ALWAYS_32, (0))                             \
    AOV(OBJECT_INDEX, index_ob, 1, COMBINE_FIRST_SAMPLE, PRECISION_ALWAYS_32, (0))           \
    AOV(MATERIAL_INDEX, index_ma, 1, COMBINE_FIRST_SAMPLE, PRECISION_ALWAYS_32, (0))         \
    AOV(CLARITY, clarity, 1, COMBINE_MEAN, PRECISION_ALWAYS_32, (0))                         \
    AOV(WORLD_NORMAL, world_normal, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))         \
    AOV(MOVE_BEFORE, move_before, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))           \
    AOV(MOVE_AFTER, move_after, 2, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0))                \
    AOV(EMISSION, emit, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))                     \
    AOV(ENVIRONMENT, env, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))                   \
    AOV(DIFFUSE_DIRECT, diff_dir, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))           \
    AOV(DIFFUSE_INDIRECT, diff_ind, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))         \
    AOV(DIFFUSE_COLOUR, diff_col, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))           \
    AOV(GLOSSY_DIRECT, gloss_dir, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))           \
    AOV(GLOSSY_INDIRECT, gloss_ind, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))         \
    AOV(GLOSSY_COLOUR, gloss_col, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))           \
    AOV(TRANSMISSION_DIRECT, trans_dir, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))     \
    AOV(TRANSMISSION_INDIRECT, trans_ind, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))   \
    AOV(TRANSMISSION_COLOUR, trans_col, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))     \
    AOV(DENOISING_ALBEDO, denoising_albedo, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0)) \
    AOV(DENOISING_NORMAL, denoising_normal, 3, COMBINE_MEAN, PRECISION_ALWAYS_32, (0, 0, 0))

#define AOV_TABLE(AOV) OPTION_AOVS(AOV) RENDER_PASSES(AOV)

#define AOV_ID(id, name, components, combination, precision, exr_names) AOV_##id,
typedef enum Aov { AOV_TABLE(AOV_ID) AOV_COUNT } Aov;

enum { FIRST_RENDER_PASS = AOV_Z };

/* For a set of AOVs. */
#define AOV_BIT(aov) (1u << (aov))

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define PLUS_AOV_COMPONENTS(id, name, components, combination, precision, exr_names) +(components)

enum {
    RGBA_CHANNELS = 4,
    AOV_MAX_COMPONENTS = 3, /* the kernels write a float3 */
    FILM_MAX_CHANNELS = RGBA_CHANNELS AOV_TABLE(PLUS_AOV_COMPONENTS),
};
