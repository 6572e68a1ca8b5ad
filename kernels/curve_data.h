/* Curves and points as the host lays them out and the kernels read them. C and OpenCL C both include this
 * file.
 *
 * A strand is a Catmull-Rom spline through its points, each a position and a radius. The span between two
 * points is a segment, which is drawn as a power of two of straight pieces. A sphere is a strand of one
 * point.
 *
 * A tree of curves is always an Object, and has CurveNodes. One block holds its CurveItems, last first, then
 * its Strands, at which Object.triangles points, and then its points. */
#pragma once

#include "kernels/scene_data.h"

/* Set in Object.triangles for a tree of curves. That Ref is even. */
enum { TREE_OF_CURVES = 1 };

enum {
    STRAND_RIBBON,   /* flat, facing the ray, and shaded as if it were round */
    STRAND_ROUND,    /* the outside of all the spheres along it, cut off square and open at its ends */
    STRAND_POLYLINE, /* likewise, but straight from point to point, and with round ends */
    STRAND_SPHERE,
};

/* Set in a Strand's id, and in no Triangle's. */
#define STRAND_ID 0x80000000u

/* It stands where a hit has a Triangle, and has `id`, `surface` and `attributes` in the same places.
 *
 * Strands of one material share their attributes. The first row says that they have no normals and are no
 * emitters. A standard surface then has a row of colour for each point, and a graph a TriangleHead and an
 * array for each attribute: with an element for each strand under DIRECTORY_FLAT, and else for each point. */
typedef struct Strand {
    uint32_t points; /* how many rows after this one they begin */
    uint32_t segment_count, shape, id;
    uint32_t subdivisions;       /* a segment has 2 to this many pieces */
    uint32_t index, first_point; /* among those that share its attributes */
    uint32_t surface;
    uint32_t unused[3];
    Ref attributes;
} Strand;

/* A node whose boxes lie along axes of its own, so that they can be as thin as the hair in them. The axes are
 * the rows of a matrix whose top right number is 0. The other eight are each the top half of a float, and the
 * first of a pair is the top half of its word. */
typedef struct CurveNode {
    BvhNode boxes;
    uint32_t axes[4];
} CurveNode;

/* What a leaf holds: a segment, or a half of it, or a half of that and so on. A box round a thin thing that
 * lies aslant is mostly empty, and each halving halves the area of the boxes. */
typedef struct CurveItem {
    uint32_t segment, stretch;
} CurveItem;

enum {
    /* CurveItem.segment */
    ITEM_ROW_MASK = (1 << 28) - 1, /* its first point, in rows after the first Strand */
    ITEM_FIRST = 1 << 28,          /* of its strand's segments */
    ITEM_LAST = 1 << 29,
    ITEM_SHAPE_SHIFT = 30,
    /* CurveItem.stretch */
    ITEM_STRAND_MASK = (1 << 22) - 1,
    ITEM_SUBDIVISIONS_SHIFT = 22,
    ITEM_SUBDIVISIONS_MASK = 7,
    ITEM_HALF_SHIFT = 25, /* 1 for the whole segment; the halves of N are 2N and 2N + 1 */
    ITEM_MAX_HALVINGS = 6,
};
