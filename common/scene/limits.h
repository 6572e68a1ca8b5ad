/* What Sheaf refuses in a scene, before it allocates. docs/scenes.md states the same figures. */
#pragma once

#include <stdint.h>

/* A scene. Triangles and vertices are counted once, however many instances share them. */
#define LIMIT_TRIANGLES 250000000
#define LIMIT_VERTICES 750000000
#define LIMIT_CORNERS_IN_FACE 65536  /* of a polygon, whose triangulation may take the square of that */
#define LIMIT_CURVE_POINTS 500000000 /* with the centres of spheres */
#define LIMIT_POINTS_IN_CURVE 65536  /* a float then places a hit to 1/256 of a segment */
#define LIMIT_CURVE_SUBDIVISIONS 4   /* as in Cycles */
#define LIMIT_INSTANCES 16000000
#define LIMIT_LIST_NODES 100000000 /* objects, meshes and so on, of each kind */
#define LIMIT_HIERARCHY_DEPTH 4096
#define LIMIT_DOCUMENT_BYTES (UINT64_C(1) << 31)
#define LIMIT_MAGNITUDE 1e18 /* of a coordinate, in a mesh or in the world */

/* What a scene's arrays may grow to in memory: the base, and this many times the size of its files. */
#define LIMIT_EXPANSION_BASE (UINT64_C(1) << 29)
#define LIMIT_EXPANSION 2000

/* An archive, with those within it, may unpack to that base and this many times its own size. */
#define LIMIT_ARCHIVE_EXPANSION 100
#define LIMIT_ARCHIVE_ENTRIES 100000
#define LIMIT_ARCHIVE_DEPTH 4

/* Motion blur. Blender's most steps are 2^7 intervals. */
#define LIMIT_MOTION_STEPS 129
#define LIMIT_SHUTTER_TIMES 4096
#define LIMIT_ZOOM 1e4 /* either way, while the shutter is open */

/* Textures and environment maps. */
#define LIMIT_IMAGE_SIDE 32768
#define LIMIT_IMAGE_PIXELS (UINT64_C(1) << 28)
#define LIMIT_SCENE_PIXELS (UINT64_C(1) << 33)

/* Shader graphs. python/generate.py copies these for the export, and docs/shaders.md explains them. */
#define LIMIT_SHADER_OPERATIONS 4096
#define LIMIT_SHADER_VALUES 1000 /* numbers that have been worked out and are still to be read */
#define LIMIT_SHADER_SHIFTS 16   /* different filter widths of bumps */
#define LIMIT_SHADER_ATTRIBUTES 64
#define LIMIT_SHADER_TABLE_NUMBERS 1000000
#define LIMIT_LINK_SETS 16              /* of light linking, and as many of shadow linking */
#define LIMIT_DISPLACED_POINTS 16777216 /* of a mesh; a float holds each number below it */
#define LIMIT_IMAGE_TILES 1000
#define LIMIT_ATTRIBUTE_NAMES 256 /* of a part, and of all a scene's objects together */

/* One grid of voxels, which must fit one buffer of a device with its tree. The export has these too. */
#define LIMIT_GRID_SIDE 32768
#define LIMIT_GRID_VOXELS 4294967296 /* in its leaves and tiles */
#define LIMIT_GRID_BYTES 4000000000  /* of its leaves' voxels */
