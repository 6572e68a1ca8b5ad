/* The table of film channels. Every film begins with premultiplied RGBA, and may hold any of the AOVs below
 * after it, in the table's order. The table gives the words of --aov, the layout of a pixel on a device, on
 * the wire and on disk, how passes are combined, and the layers of an EXR. C, C++ and OpenCL C all include
 * this file.
 *
 *   AOV(ID, name, components, combination, precision, (the EXR name of each component))
 *
 * A new AOV is a row here, and a line in kernels/split/aovs.h that writes it. Stored jobs hold the names, and
 * stored frames and spools have the order, so a row is added at the end and is never changed. */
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

#define AOV_TABLE(AOV)                                                                            \
    AOV(ALBEDO, albedo, 3, COMBINE_MEAN, PRECISION_OF_FILE, ("albedo.R", "albedo.G", "albedo.B")) \
    AOV(NORMAL, normal, 3, COMBINE_MEAN, PRECISION_OF_FILE, ("normal.X", "normal.Y", "normal.Z")) \
    AOV(DEPTH, depth, 1, COMBINE_FIRST_SAMPLE, PRECISION_ALWAYS_32, ("depth.Z"))

#define AOV_ID(id, name, components, combination, precision, exr_names) AOV_##id,
typedef enum Aov { AOV_TABLE(AOV_ID) AOV_COUNT } Aov;

/* For a set of AOVs. */
#define AOV_BIT(aov) (1u << (aov))

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define PLUS_AOV_COMPONENTS(id, name, components, combination, precision, exr_names) +(components)

enum {
    RGBA_CHANNELS = 4,
    AOV_MAX_COMPONENTS = 3, /* the kernels write a float3 */
    FILM_MAX_CHANNELS = RGBA_CHANNELS AOV_TABLE(PLUS_AOV_COMPONENTS),
};
