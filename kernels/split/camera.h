/* From a place on the film and one on the aperture to a camera's ray. Directions here are in the camera's
 * space: right, up and forward. */
#pragma once

#include "kernels/motion/shutter.h"
#include "kernels/sample/warp.h"
#include "kernels/split/path.h"

INLINE bool camera_is_panoramic(const SceneData *scene) {
    return HAS(GRAPHS) && scene->optics.projection != OPTICS_PLANAR;
}

/* What turns a clipping distance into one along a ray of the camera. A panorama clips at spheres. */
INLINE float camera_clip_scale(const KernelGlobals *kg, float3 direction) {
    return camera_is_panoramic(kg->scene) ? 1.0f
                                          : reciprocal(dot3(direction, camera_place(kg, kg->time).axes.z));
}

/* Where a ray of the camera ends. */
INLINE float camera_ray_end(const KernelGlobals *kg, float3 direction) {
    float far_clip = kg->scene->optics.far_clip;
    return far_clip > 0.0f ? far_clip * camera_clip_scale(kg, direction) : FAR;
}

INLINE float2 turned(float turns) {
    return circle_point(turns - fast_floor(turns));
}

INLINE float2 angle_point(float angle) {
    return turned(angle * (0.5f / PI));
}

/* A regular polygon in the unit circle, as a fan of triangles. The middle of a side lies at `turns`. */
INLINE float2 warp_to_polygon(float2 u, uint32_t sides, float turns) {
    float step = reciprocal((float)sides), place = u.y * (float)sides, side = fast_floor(place);
    float2 from = turned(turns + (side - 0.5f) * step), to = turned(turns + (side + 0.5f) * step);
    return (from + (to - from) * (place - side)) * fast_sqrt(u.x);
}

INLINE float2 aperture_sample(const SceneData *scene, float2 u) {
    if (!HAS(GRAPHS))
        return scene->lens.radius * warp_to_disk(u);
    const Optics *optics = &scene->optics;
    float2 place = optics->blades ? warp_to_polygon(u, optics->blades, optics->blade_turns) : warp_to_disk(u);
    return scene->lens.radius * place * FLOAT2(optics->aperture_aspect, 1.0f);
}

/* 0 outside the lens's circle. */
INLINE float3 fisheye_direction(const Optics *optics, float2 film) {
    float radius = fast_sqrt(film.x * film.x + film.y * film.y), angle = 0.0f;
    UNROLL for (uint32_t term = FISHEYE_TERMS; term--;) {
        angle = angle * radius + optics->polynomial[term];
    }
    if (optics->projection == OPTICS_EQUISOLID)
        angle = radius <= 1.0f ? 2.0f * fast_atan2(radius, safe_sqrt(1.0f - radius * radius)) : FAR;
    if (fabs(angle) > optics->max_angle)
        return FLOAT3(0.0f);
    float2 polar = angle_point(angle);
    return FLOAT3(film * (radius > 0.0f ? polar.y * reciprocal(radius) : 0.0f), polar.x);
}

/* Of any length, and 0 where the film sees nothing. */
INLINE float3 panorama_direction(const Optics *optics, float2 film) {
    if (optics->projection >= OPTICS_FISHEYE)
        return fisheye_direction(optics, film);
    float2 across = angle_point(film.x), up = angle_point(film.y);
    if (optics->projection == OPTICS_CYLINDRICAL)
        return FLOAT3(across.y, film.y, across.x);
    return FLOAT3(across.y * up.x, optics->projection == OPTICS_CUBE_FACE ? up.y * across.x : up.y,
                  across.x * up.x);
}

/* Leaves a path that meets nothing, the ground included, and shows opaque black. */
INLINE void camera_blank(Path *path) {
    path->direction = FLOAT3(0.0f, 1.0f, 0.0f);
    path->start = FAR;
    path->throughput = FLOAT3(0.0f);
    path->lineage.kind = 0;
}

/* The aperture faces each ray, and what is sharp is a sphere. */
INLINE void panorama_aim(const SceneData *scene, CameraPlace camera, float2 film, float2 aperture,
                         Path *path) {
    const Lens *lens = &scene->lens;
    const Optics *optics = &scene->optics;
    float3 sight = panorama_direction(optics, film);
    Basis facing = basis_around(normalize_or(from_basis(camera.axes, sight), camera.axes.z));
    float3 offset = from_basis(facing, FLOAT3(aperture, 0.0f));
    path->origin = camera.position + offset;
    path->direction = normalize_or(facing.z * lens->focus_distance - offset, facing.z);
    path->start = lens->near_clip;
    path->lineage = lineage_from_camera(lens, 1.0f);
    /* A unit of film is a radian but in a fisheye, whose centre stands for all of it. */
    if (optics->projection >= OPTICS_FISHEYE)
        path->lineage.spread *= optics->projection == OPTICS_EQUISOLID ? 2.0f : fabs(optics->polynomial[1]);
    if (dot3(sight, sight) == 0.0f)
        camera_blank(path);
}

/* `pixel` is a place in the picture, from its top left. */
INLINE void camera_aim_through(const KernelGlobals *kg, float2 pixel, Path *path) {
    const SceneData *scene = kg->scene;
    const Lens *lens = &scene->lens;
    CameraPlace camera = camera_place(kg, path->time);
    if (HAS(GRAPHS))
        pixel.x *= scene->optics.pixel_aspect;
    float2 film = FLOAT2(lens->corner[0] + pixel.x * lens->pitch, lens->corner[1] - pixel.y * lens->pitch) *
                  camera.zoom;
    float2 offset = lens->orthographic ? film : FLOAT2(0.0f),
           slope = lens->orthographic ? FLOAT2(0.0f) : film, aperture = FLOAT2(0.0f);
    if (lens->radius > 0.0f) {
        aperture = aperture_sample(scene, sequence_lens(path->sequence));
        offset += aperture;
        slope -= aperture * reciprocal(lens->focus_distance);
    }
    if (camera_is_panoramic(scene)) {
        panorama_aim(scene, camera, film, aperture, path);
        return;
    }
    float length = fast_sqrt(1.0f + slope.x * slope.x + slope.y * slope.y);
    path->origin = camera.position + from_basis(camera.axes, FLOAT3(offset, 0.0f));
    path->direction = from_basis(camera.axes, FLOAT3(slope, 1.0f) * reciprocal(length));
    path->start = lens->near_clip * length;
    path->lineage = lineage_from_camera(lens, reciprocal(length));
}

INLINE bool camera_exposes(const Optics *optics, uint2 pixel) {
    return pixel.x >= optics->left && pixel.x < optics->right && pixel.y >= optics->top &&
           pixel.y < optics->bottom;
}
