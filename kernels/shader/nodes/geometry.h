/* Where the point is, and how it is seen. */
#pragma once

#include "kernels/shader/nodes/attributes.h"
#include "kernels/shader/nodes/normals.h"

INLINE float3 parametric_place(const ShaderPoint *point) {
    float2 weights = point_barycentric(point);
    return FLOAT3(1.0f - weights.x - weights.y, weights.x, 0.0f);
}

NODE_FUNCTION(geometry) {
    if (in->wants_position)
        out->position = point->is_distant ? point->position : position_to_world(kg, point_position(point));
    out->normal = point_normal(point);
    if (in->wants_tangent)
        out->tangent = point_is_on_curve(point) ? normalize_or(point->edges[0], FLOAT3(0.0f))
                                                : radial_tangent(point, in->generated, RADIAL_Z);
    out->true_normal = point_is_on_ribbon(point) ? point->incoming : point->face_normal;
    out->incoming = point->incoming;
    if (in->wants_parametric)
        out->parametric = parametric_place(point);
    out->backfacing = (float)!point->front;
    if (in->wants_pointiness)
        out->pointiness = attribute_number(point, in->curvatures);
    if (in->wants_random_per_island)
        out->random_per_island = attribute_number(point, in->islands);
}

/* From (0, 0) at the picture's bottom left to (1, 1). `seen` is in the camera's space. */
INLINE float3 window_position(const KernelGlobals *kg, float3 seen) {
    const SceneData *scene = kg->scene;
    float2 film = seen.xy * (scene->lens.orthographic || seen.z == 0.0f ? 1.0f : reciprocal(seen.z));
    return FLOAT3((film.x - scene->lens.corner[0]) / scene->graphs.film_size[0],
                  1.0f + (film.y - scene->lens.corner[1]) / scene->graphs.film_size[1], 0.0f);
}

NODE_FUNCTION(texture_coordinate) {
    float3 position = point_position(point);
    if (in->wants_generated)
        out->generated = point_generated(point, in->places);
    if (in->wants_normal)
        out->normal = normal_to_object(point, point_normal(point));
    if (in->wants_uv)
        out->uv =
            point->rows || point->is_distant ? attribute_vector(point, in->uvs) : parametric_place(point);
    if (in->wants_object && in->object == NO_INDEX)
        out->object = affine_apply(point_to_object(point), position);
    else if (in->wants_object)
        out->object =
            matrix_apply(shader_instance(kg, in->object)->to_object,
                         point->is_distant ? position - position_to_world(kg, FLOAT3(0.0f)) : position);
    if (in->wants_camera || in->wants_window) {
        out->camera =
            point->is_distant ? to_basis(camera_axes(kg), position) : position_to_camera(kg, position);
        out->window = window_position(kg, out->camera);
    }
    out->reflection = reflect(point->incoming, point->normal);
}

NODE_FUNCTION(camera_data) {
    float3 seen = position_to_camera(kg, point->position);
    out->view_vector = normalize_or(seen, FLOAT3(0.0f));
    out->view_z_depth = seen.z;
    out->view_distance = dot3(seen, out->view_vector);
}

NODE_FUNCTION(light_path) {
    uint32_t kind = point->ray.kind, flags = point->ray.flags;
    uint32_t all = flags & PATH_BOUNCE_MASK, diffuse = flags >> PATH_DIFFUSE_SHIFT & PATH_BOUNCE_MASK,
             glossy = flags >> PATH_GLOSSY_SHIFT;
    out->is_camera_ray = (float)((kind & TRACED_CAMERA) != 0);
    out->is_shadow_ray = (float)((kind & TRACED_SHADOW) != 0);
    out->is_diffuse_ray = (float)((kind & TRACED_DIFFUSE) != 0);
    out->is_glossy_ray = (float)((kind & TRACED_GLOSSY) != 0);
    out->is_singular_ray = (float)((kind & TRACED_SINGULAR) != 0);
    out->is_reflection_ray = (float)((kind & TRACED_REFLECTION) != 0);
    out->is_transmission_ray = (float)((kind & TRACED_TRANSMISSION) != 0);
    out->ray_length = point->ray.length;
    /* A ray to a light has left the path's last vertex, though the path has not yet. */
    out->ray_depth = (float)(all + ((kind & (TRACED_SHADOW | TRACED_TO_LIGHT)) != 0));
    out->diffuse_depth = (float)diffuse;
    out->glossy_depth = (float)glossy;
    out->transparent_depth = (float)((flags & PATH_PASS_MASK) >> PATH_PASS_SHIFT);
    out->transmission_depth = (float)(all - diffuse - glossy);
}

/* Fresnel's equations for unpolarised light, in the form of Cook and Torrance 1982. */
INLINE float boundary_reflectance(float cosine, float eta) {
    float c = fabs(cosine), g_squared = eta * eta - 1.0f + c * c;
    if (g_squared <= 0.0f)
        return 1.0f;
    float g = fast_sqrt(g_squared);
    return 0.5f * square((g - c) / (g + c)) * (1.0f + square((c * (g + c) - 1.0f) / (c * (g - c) + 1.0f)));
}

/* It keeps an index, and a blend's distance from 1, fit to divide by. */
#define MIN_NODE_IOR 1e-5f

NODE_FUNCTION(fresnel) {
    float ior = maxf(in->ior, MIN_NODE_IOR);
    out->fac = boundary_reflectance(dot3(point->incoming, in->normal), point->front ? ior : 1.0f / ior);
}

NODE_FUNCTION(layer_weight) {
    float cosine = fabs(dot3(point->incoming, in->normal)),
          inverse_ior = maxf(1.0f - in->blend, MIN_NODE_IOR);
    out->fresnel = boundary_reflectance(cosine, point->front ? 1.0f / inverse_ior : inverse_ior);
    float blend = clampf(in->blend, 0.0f, 1.0f - MIN_NODE_IOR);
    out->facing = 1.0f - pow(cosine, blend < 0.5f ? 2.0f * blend : 0.5f / (1.0f - blend));
}

INLINE bool is_near_line(float3 from_line, float3 along, float distance) {
    float3 area = cross3(from_line, along);
    return dot3(area, area) < dot3(along, along) * square(distance);
}

NODE_FUNCTION(wireframe) {
    float reach = 0.5f * in->size;
    if (in->use_pixel_size) {
        Basis axes = footprint_axes(point);
        reach *= point->ray.footprint * 0.5f *
                 (sine_from_cosine(dot3(axes.x, point->incoming)) +
                  sine_from_cosine(dot3(axes.y, point->incoming)));
    }
    float2 weights = point_barycentric(point);
    float3 first = point->edges[0], second = point->edges[1], place = first * weights.x + second * weights.y;
    out->fac = (float)(is_near_line(place, first, reach) || is_near_line(place, second, reach) ||
                       is_near_line(place - first, second - first, reach));
}
