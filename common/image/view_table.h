/* A view transform as samples: what takes linear light to the screen, in a form that needs no colour library.
 *
 * A colour goes through a matrix, a logarithm that puts each channel between 0 and 1, up to two cubes of
 * nodes with tetrahedral interpolation, and last a curve for each channel. The first cube is for a look and
 * the second for the view. A transform that treats each channel by itself needs neither.
 *
 * The packed form is what python/sheaf/blender/importing/view.py writes and jobs store. It is little-endian:
 * a ViewGrid, a Display, and then one zlib stream of 16-bit values, in which 65535 is 1. It has a section for
 * the curves, which are sRGB-encoded, and one for each cube. A section has all its red values, then its green
 * and then its blue. So that they compress, each has had the value before it in the section subtracted,
 * modulo 65536. In a cube, the same has been done again with the value one row before, and again with that
 * one slice before. */
#pragma once

#include "common/base/memory.h"
#include "common/image/float4.h"

enum {
    VIEW_CURVE_KNOTS = 4097,
    VIEW_CUBES = 2,
    VIEW_CUBE_MAX_SIZE = 129, /* the largest that OpenColorIO takes */
};

typedef struct ViewGrid {
    float matrix[3][3];         /* into the cubes' primaries */
    float min_log2, max_log2;   /* of the light at the two ends of each axis */
    uint32_t sizes[VIEW_CUBES]; /* nodes along each axis; 0 where there is no such cube */
} ViewGrid;

/* The screen that the result is for, by the code points of ITU-T H.273. Both are 0 for sRGB. */
typedef struct Display {
    uint8_t primaries, transfer;
} Display;

/* Red, green and blue, of which 65535 is 1. The fourth only pads. */
typedef uint16_t ViewNode __attribute__((vector_size(4 * sizeof(uint16_t))));

typedef struct ViewTable {
    ViewGrid grid;
    Display display;
    float curves[3][VIEW_CURVE_KNOTS]; /* they give the screen's light, which the sRGB curve then encodes */
    ViewNode nodes[];                  /* one cube after the other; the blue axis changes fastest */
} ViewTable;

/* With its curves and nodes all 0. Free it with free(). */
ViewTable *view_table_new(const ViewGrid *grid);

/* Takes any bytes. Its errors are ERROR_INPUT. */
ViewTable *view_table_unpack(Bytes packed, Error *error);

/* To four pixels, with each channel in a vector of its own. */
void view_table_apply(const ViewTable *table, Float4 colour[3]);
