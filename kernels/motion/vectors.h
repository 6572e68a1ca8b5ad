/* How far a hit moves across the picture, for a scene whose shutter spans the frames before and after. */
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/motion/shutter.h"

/* Where the point of a triangle that a ray has hit lies at another time. */
INLINE float3 hit_position_at(const KernelGlobals *kg, Hit hit, float time) {
    KernelGlobals then = *kg;
    then.time = time;
    GLOBAL const float4 *rows = scene_at(kg, hit.triangle);
    float4 a = rows[0], b = rows[1], c = rows[2];
    deform_corners(&then, moment_step_count(object_moment(&then, hit.object)), &a, &b, &c);
    float3 position = a.xyz + ((b.xyz - a.xyz) * hit.barycentric.x + (c.xyz - a.xyz) * hit.barycentric.y);
    return has_objects(kg) ? affine_apply(object_to_world(&then, hit.object), position) : position;
}

/* In pixels to the right of the camera's axis and above it, for a camera that is no panorama. `away` leads
 * from the camera to the point. */
INLINE float2 picture_place(const KernelGlobals *kg, CameraPlace camera, float3 away) {
    const Lens *lens = &kg->scene->lens;
    float3 seen = to_basis(camera.axes, away);
    float pixel = lens->pitch * camera.zoom * (lens->orthographic ? 1.0f : seen.z);
    float aspect = HAS(GRAPHS) ? kg->scene->optics.pixel_aspect : 1.0f;
    return pixel != 0.0f ? FLOAT2(seen.x / aspect, seen.y) * (1.0f / pixel) : FLOAT2(0.0f);
}

INLINE float2 hit_picture_place(const KernelGlobals *kg, Hit hit, float time) {
    CameraPlace camera = camera_place(kg, time);
    return picture_place(kg, camera, hit_position_at(kg, hit, time) - camera.position);
}

/* As Cycles' Vector pass has them: its place before less its place now, and its place now less the next. */
INLINE float4 motion_vectors(const KernelGlobals *kg, Hit hit) {
    if (!HAS(MOTION) || !kg->scene->shutter.block)
        return FLOAT4(0.0f);
    float2 now = hit_picture_place(kg, hit, 0.0f), back = hit_picture_place(kg, hit, -1.0f) - now,
           on = now - hit_picture_place(kg, hit, 1.0f);
    return FLOAT4(back.x, back.y, on.x, on.y);
}
