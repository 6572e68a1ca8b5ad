/* What moves while the shutter is open, as the host lays it out. C and OpenCL C both include this file.
 *
 * Time runs from -1, when the shutter opens, to 1, when it closes. All else in the scene stands as at time 0.
 * Keys and steps lie evenly over that span, with one at each end.
 *
 * The triangles of a tree that deforms have their steps just before their attributes. A step is three rows,
 * each a corner and its packed normal. */
#pragma once

/* A transform, taken apart so that what turns keeps its shape between keys (Shoemake and Duff 1992, "Matrix
 * animation and polar decomposition"). As in Embree, the stretch that comes first is upper triangular. */
typedef struct MotionKey {
    float rotation[4]; /* a unit quaternion (x, y, z, w), on the same side as the last key's */
    float translation[3];
    float arc; /* the angle between its quaternion and the next key's */
    float scale[3], unused;
    float shear[3], unused_too; /* xy, xz and yz */
} MotionKey;

/* Of a placement or the camera. Its keys follow it, and there are at least two. */
typedef struct Motion {
    float centre[3]; /* what was taken from its mesh's positions, and is added before the keys apply */
    uint32_t key_count;
    uint32_t step_count; /* of its triangles; 0 where they do not deform */
    uint32_t unused[3];
} Motion;

/* The corners of an emitter that moves, in its tree's space. */
typedef struct MovingEmitter {
    float a[3];
    uint32_t motion;
    float b[3], unused;
    float c[3], unused_too;
} MovingEmitter;

/* All lies in one block. Places in that count in rows of 16 bytes, and 0 is no place. */
typedef struct Shutter {
    uint32_t block;      /* a Ref; 0 where nothing moves */
    uint32_t placements; /* the place of a Motion for each, by Object.id */
    uint32_t emitters;   /* the place of a MovingEmitter for each triangle that emits */
    uint32_t camera; /* a Motion that takes x, y and z to its right and up, times its zoom, and its forward */
    uint32_t times;  /* floats: the times by which even shares of the light have come in */
    uint32_t time_count; /* at least two */
} Shutter;
