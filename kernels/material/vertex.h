/* The geometry of a path's vertex, in world space. */
#pragma once

#include "kernels/material/strand.h"

typedef struct Vertex {
    SurfacePoint point;
    float3 position;
    float3 face_normal; /* the triangle's normal, on the side that the ray came from */
    float3 normal;      /* the smooth one, on that side too */
    float4 tangent;     /* w: the bitangent's sign; 0 where there is no tangent */
    float margin;       /* a ray that starts this far off the face cannot hit it or its neighbours */
    bool front;
    uint32_t emitter; /* NO_INDEX if light sampling cannot find it */
    uint32_t left;    /* what a ray from here has for Ray.left */
} Vertex;

/* Bounds the rounding, along the normal, of a point on a triangle and of a ray's test against it.
 * `magnitude` bounds the triangle's coordinates. */
INLINE float rounding_margin(float3 normal, float3 magnitude, float3 first_edge, float3 second_edge) {
    return 0x1p-21f *
           (dot3(fabs(normal), magnitude) + max_component(maxf3(fabs(first_edge), fabs(second_edge))));
}

INLINE float3 triangle_magnitude(float3 a, float3 b, float3 c) {
    return maxf3(fabs(a), maxf3(fabs(b), fabs(c)));
}

/* Light sampling never finds a strand. */
INLINE Vertex strand_vertex(const KernelGlobals *kg, Hit hit, float3 direction) {
    StrandPoint point = strand_point(kg, hit, direction);
    Vertex vertex = {.point = strand_surface_point(point.strand, hit.barycentric.x),
                     .position = point.position,
                     .face_normal = point.normal,
                     .normal = point.normal,
                     .tangent = FLOAT4(0.0f),
                     .margin = 0x1p-21f * (max_component(fabs(point.position)) + point.axis.w),
                     .front = true,
                     .emitter = NO_INDEX,
                     .left = primitive_key(object_id(kg, hit.object), point.strand->id)};
    return vertex;
}

INLINE Vertex vertex_at(const KernelGlobals *kg, Hit hit, float3 direction) {
    if (hit_is_on_strand(kg, hit))
        return strand_vertex(kg, hit, direction);
    GLOBAL const float4 *rows = scene_at(kg, hit.triangle);
    float4 a = rows[0], b = rows[1], c = rows[2];
    Moment moment = object_moment(kg, hit.object);
    deform_corners(kg, moment_step_count(moment), &a, &b, &c);
    Vertex vertex = {.point = {float_as_uint(b.w), float_as_uint(c.w), hit.barycentric},
                     .tangent = FLOAT4(0.0f)};
    uint4 packed = *(GLOBAL const uint4 *)scene_at(kg, vertex.point.attributes);
    float3 first = b.xyz - a.xyz, second = c.xyz - a.xyz, magnitude = triangle_magnitude(a.xyz, b.xyz, c.xyz);
    vertex.position = a.xyz + (first * hit.barycentric.x + second * hit.barycentric.y);
    vertex.face_normal = normalize_or(cross3(first, second), -direction);
    vertex.normal = packed.x ? moment_normal(moment, scene_at(kg, vertex.point.attributes), vertex.point)
                             : vertex.face_normal;
    vertex.emitter = packed.w;
    if (vertex.point.surface & SURFACE_TANGENTS)
        vertex.tangent = surface_tangent(kg, vertex.point);
    if (has_objects(kg)) {
        GLOBAL const Object *object = object_at(kg, hit.object);
        Affine to_world = object_to_world(kg, hit.object);
        Basis turn = to_world.rows, back = object_from_world(kg, hit.object).rows;
        Basis size = {fabs(turn.x), fabs(turn.y), fabs(turn.z)};
        float3 shift = to_world.shift;
        vertex.position = to_basis(turn, vertex.position) + shift;
        /* The way back into the object mixes the axes, so each may take the others' rounding. */
        magnitude = FLOAT3(2.0f * max_component(to_basis(size, magnitude) + fabs(shift)));
        magnitude *= moment_moves(moment) ? MOVING_ROUNDING : 1.0f;
        first = to_basis(turn, first);
        second = to_basis(turn, second);
        vertex.face_normal = normalize_or(from_basis(back, vertex.face_normal), -direction);
        vertex.normal = from_basis(back, vertex.normal);
        bool mirrored = dot3(cross3(normalize3(turn.x), normalize3(turn.y)), turn.z) < 0.0f;
        vertex.tangent =
            FLOAT4(to_basis(turn, vertex.tangent.xyz), mirrored ? -vertex.tangent.w : vertex.tangent.w);
        bool sampled = vertex.emitter != NO_INDEX && object->first_emitter != NO_INDEX;
        vertex.emitter = sampled ? object->first_emitter + vertex.emitter : NO_INDEX;
    }
    vertex.margin = rounding_margin(vertex.face_normal, magnitude, first, second);
    vertex.front = dot3(vertex.face_normal, direction) < 0.0f;
    vertex.face_normal = vertex.front ? vertex.face_normal : -vertex.face_normal;
    vertex.normal = normalize_or(vertex.normal, vertex.face_normal);
    vertex.normal = dot3(vertex.normal, vertex.face_normal) < 0.0f ? -vertex.normal : vertex.normal;
    return vertex;
}

/* Where a ray that leaves in `direction` starts. */
INLINE float3 vertex_exit(const Vertex *vertex, float3 direction) {
    return vertex->position +
           vertex->face_normal *
               (dot3(direction, vertex->face_normal) < 0.0f ? -vertex->margin : vertex->margin);
}
