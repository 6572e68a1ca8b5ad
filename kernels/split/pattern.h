/* Pattern: runs the nodes of a surface's graph that only give values, and hands shade_graph.h those that its
 * closures read. It changes nothing in the path, and has no transition.
 *
 * Patterns are long runs of small instructions that wait on memory, and need few registers. Apart from the
 * closures, several times as many threads can run them at once, and each kernel fits an instruction cache. */
#pragma once

#include "kernels/shader/interpreter.h"
#include "kernels/shader/triangle.h"
#include "kernels/split/camera.h"
#include "kernels/split/subsurface.h"

INLINE ShaderRay shader_ray_of(const KernelGlobals *kg, const Path *path, Hit hit) {
    const Lens *lens = &kg->scene->lens;
    /* Cycles' camera rays begin at the near clip. */
    float clipped = path->pdf == PDF_CAMERA && lens->near_clip > 0.0f
                        ? lens->near_clip * camera_clip_scale(kg, path->direction)
                        : 0.0f;
    ShaderRay ray = {path->direction, hit.t - clipped, lineage_footprint(path->lineage, hit.t),
                     path->lineage.kind, path->flags};
    return ray;
}

/* The place at which a path meets a graph. One that comes up from under a surface has no ray to find it. */
INLINE Hit graph_hit(const Path *path, Hit found) {
    if (path_is_under_surface(path))
        return subsurface_exit_hit(path);
    return found;
}

INLINE void graph_point_begin(const KernelGlobals *kg, const Path *path, Hit hit, ShaderPoint *point) {
    ShaderTriangle triangle = triangle_of_hit(kg, hit);
    shader_point_begin(kg, point, &triangle, shader_ray_of(kg, path, hit));
    point->closures.point.seed =
        sequence_hash(path->sequence, ~(path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK)));
}

/* Of the path in hand. */
INLINE GLOBAL float4 *handed_row(const KernelGlobals *kg, uint32_t row) {
    return (GLOBAL float4 *)kg->handed + (size_t)row * kg->launch->partition_size + kg->turn;
}

INLINE void stage_pattern(const KernelGlobals *kg, const Path *path, Hit hit) {
    ShaderPoint point;
    graph_point_begin(kg, path, graph_hit(path, hit), &point);
    GLOBAL const ShaderHead *head = shader_head(&point);
    float stack[SHADER_STACK_USUAL];
    run_instructions(kg, &point, PROGRAM_SURFACE, RUNS_PATTERNS, head->programs[PROGRAM_SURFACE], stack);
    for (uint32_t row = 0; row < head->handed_rows; row++) {
        const float *values = stack + (size_t)4 * row;
        *handed_row(kg, row) = FLOAT4(values[0], values[1], values[2], values[3]);
    }
    if (head->bends_point)
        *handed_row(kg, HANDED_NORMAL_ROW) = FLOAT4(point.normal, 0.0f);
    if (HAS(DISPLACEMENT) && head->bends_point)
        *handed_row(kg, HANDED_POSITION_ROW) = FLOAT4(point.position, 0.0f);
}

/* Gives the point its closures, from what the pattern stage has left or, where there is none, by itself. */
INLINE void run_closures(const KernelGlobals *kg, ShaderPoint *point) {
    if (HAS(LARGE_STACK)) {
        shader_run(kg, point, PROGRAM_SURFACE);
        return;
    }
    GLOBAL const ShaderHead *head = shader_head(point);
    float stack[SHADER_STACK_HANDED];
    for (uint32_t row = 0; row < head->handed_rows; row++) {
        float4 handed = *handed_row(kg, row);
        float *values = stack + (size_t)4 * row;
        values[0] = handed.x, values[1] = handed.y, values[2] = handed.z, values[3] = handed.w;
    }
    if (head->bends_point)
        point->normal = point->closures.point.normal = (*handed_row(kg, HANDED_NORMAL_ROW)).xyz;
    if (HAS(DISPLACEMENT) && head->bends_point)
        point->position = (*handed_row(kg, HANDED_POSITION_ROW)).xyz;
    run_instructions(kg, point, PROGRAM_SURFACE, RUNS_CLOSURES, head->closures, stack);
}
