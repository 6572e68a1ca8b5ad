/* Cycles' passes that tell of the surfaces on a camera's ray, and not of light: depth, mist, normal, vector,
 * the indices, the lobes' colours and the denoiser's guides. Directions are in Blender's axes. */
#pragma once

#include "kernels/motion/vectors.h"
#include "kernels/split/camera.h"
#include "kernels/split/passes.h"

INLINE bool passes_see_surface(const Path *path) {
    return HAS(PASSES) && path_is_unscattered(path) && !path_is_caught(path);
}

/* From the camera's plane, or in a panorama from the camera itself. */
INLINE float depth_of(const KernelGlobals *kg, const Path *path, float3 position) {
    CameraPlace camera = camera_place(kg, path->time);
    return dot3(position - camera.position, camera_is_panoramic(kg->scene) ? path->direction : camera.axes.z);
}

/* The film has what the mist leaves, which is 0 for the sky. `cover` is how much of the sample the surface
 * takes. */
INLINE void write_mist(const KernelGlobals *kg, const Path *path, float3 position, float cover) {
    const Graphs *graphs = &kg->scene->graphs;
    float3 away = position - camera_place(kg, path->time).position;
    float distance =
        kg->scene->lens.orthographic ? fabs(depth_of(kg, path, position)) : fast_sqrt(dot3(away, away));
    float mist = saturate((distance - graphs->mist_start) * graphs->mist_rate);
    film_write(kg, path, AOV_CLARITY, FLOAT3((1.0f - pow(mist, graphs->mist_exponent)) * cover));
}

/* The third number of a move counts the samples that have one. */
INLINE void write_moves(const KernelGlobals *kg, const Path *path, float4 moves) {
    film_write(kg, path, AOV_MOVE_BEFORE, FLOAT3(moves.x, moves.y, 1.0f));
    film_write(kg, path, AOV_MOVE_AFTER, FLOAT3(moves.z, moves.w, 0.0f));
}

/* The world moves only as the camera turns or zooms. */
INLINE void write_world_moves(const KernelGlobals *kg, const Path *path) {
    if (!film_has(kg, AOV_MOVE_BEFORE) || path->passes.flags & PASSES_HAVE_SURFACE)
        return;
    float2 now = picture_place(kg, camera_place(kg, 0.0f), path->direction),
           back = picture_place(kg, camera_place(kg, -1.0f), path->direction) - now,
           on = now - picture_place(kg, camera_place(kg, 1.0f), path->direction);
    write_moves(kg, path, FLOAT4(back.x, back.y, on.x, on.y));
}

/* `normal` is in the kernels' axes, and is written in the camera's. */
INLINE void write_guides(const KernelGlobals *kg, const Path *path, float3 albedo, float3 normal) {
    film_write(kg, path, AOV_DENOISING_ALBEDO, albedo);
    film_write(kg, path, AOV_DENOISING_NORMAL, to_basis(camera_place(kg, path->time).axes, normal));
}

/* A standard surface, such as --clay makes, counts as opaque, diffuse and still. */
INLINE void passes_meet_standard_surface(const KernelGlobals *kg, const Path *path, float3 position,
                                         float3 normal, float3 colour) {
    if (!passes_see_surface(path) || path->passes.flags & (PASSES_AT_GRAPH | PASSES_HAVE_SURFACE))
        return;
    film_write(kg, path, AOV_Z, FLOAT3(depth_of(kg, path, position)));
    film_write(kg, path, AOV_WORLD_NORMAL, FLOAT3(normal.x, -normal.z, normal.y));
    film_write(kg, path, AOV_DIFFUSE_COLOUR, colour * path->throughput);
    write_mist(kg, path, position, average(path->throughput));
    write_guides(kg, path, colour, normal);
}
