/* What trees are built from, and what they come to. part.h builds them. */
#pragma once

#include "worker/render/bvh.h"
#include "worker/render/deformation.h"
#include "worker/render/materials.h"

typedef struct Piece {
    const Mesh *mesh;
    const Primitive *primitive; /* one of the mesh's */
    uint32_t surface;
    bool cuts_away;           /* its primitive's cutaways are SURFACE_CUTAWAY */
    uint32_t instance;        /* as a TriangleHead has it; 0 unless it wears a graph */
    Transform transform;      /* into the part's space */
    const Instance *in_place; /* whose steps its vertices follow; NULL in trees that are shared */
} Piece;

typedef ARRAY(Piece) PieceList;

/* A triangle that light sampling should find. */
typedef struct Glow {
    Emitter emitter; /* in the part's space */
    float radiance;
} Glow;

typedef struct Part {
    Ref nodes, triangles;
    uint32_t depth;
    uint32_t step_count;   /* of each triangle, as kernels/motion/data.h has them; 0 if none deforms */
    size_t triangle_count; /* with each copy of one that is split */
    Bounds bounds;
    bool has_curves;   /* in place of triangles; `triangles` and their count are then its Strands */
    ARRAY(Glow) glows; /* in the order that its triangles' attributes give; free `glows.items` */
} Part;

typedef ARRAY(Part) PartList;
