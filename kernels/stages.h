/* The table of stages. It gives the order of a round's launches, each kernel's name, the queues between
 * intersection and shading, and the rows of the profile. C, C++ and OpenCL C all include this file.
 *
 * A round takes each path one vertex further: its ray is traced, one shading stage takes it with the hit, and
 * that stage names the next (kernels/split/flow.h). There are two kinds of row:
 *
 *   FIXED(ID, name, program, counter)    has an entry point of that name in kernels/opencl/, in the program
 *                                        that worker/render/kernel_list.c knows by that word. The counter is
 *                                        the member of Progress that tells how many items it took.
 *   SHADING(ID, name, queues, features)  is a function stage_<name>, as kernels/split/dispatch.h calls it. It
 *                                        has 1 queue, or CLASS_COUNT to get a GPU kernel for each class of
 *                                        hit. Only frames that have all of its FEATURE_ bits launch it.
 *
 * So a new shading stage is a row between PATTERN and LIGHT, a header, and a transition in the stage that
 * sends paths to it, which also includes that header. */
#pragma once

#define STAGE_TABLE(FIXED, SHADING)                                         \
    FIXED(GENERATE, generate, POOL, generated)                              \
    FIXED(INTERSECT, intersect, TRACE, traced)                              \
    FIXED(SORT, sort, POOL, traced)                                         \
    FIXED(PATTERN, pattern, PATTERN, SHADED(SHADE_GRAPH))                   \
    SHADING(SHADE, shade, CLASS_COUNT, 0)                                   \
    SHADING(SHADE_GRAPH, shade_graph, 1, FEATURE_GRAPHS)                    \
    SHADING(SUBSURFACE, subsurface, 1, FEATURE_GRAPHS | FEATURE_SUBSURFACE) \
    SHADING(SOLID, solid, 1, FEATURE_SCATTERING_SOLIDS)                     \
    SHADING(VOLUME, volume, 1, FEATURE_VOLUMES)                             \
    FIXED(LIGHT, light, LIGHT, shadowed)                                    \
    FIXED(SHADOW, shadow, TRACE, shadowed)                                  \
    FIXED(ACCUMULATE, accumulate, POOL, generated)

/* The member of Progress that counts a shading stage's items. */
#define SHADED(id) shaded[STAGE_##id - FIRST_SHADING_STAGE]

/* For the kind of row that a use of the table passes over. */
#define SKIP_STAGE(id, name, third, fourth)

#define STAGE_ID(id, name, third, fourth) STAGE_##id,
typedef enum Stage { STAGE_TABLE(STAGE_ID, STAGE_ID) STAGE_COUNT } Stage;

enum { FIRST_SHADING_STAGE = STAGE_PATTERN + 1, SHADING_STAGE_COUNT = STAGE_LIGHT - FIRST_SHADING_STAGE };
