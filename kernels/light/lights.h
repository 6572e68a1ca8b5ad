/* Sampling the lights from a point, and the pdf with which that finds what a scattered ray has hit. */
#pragma once

#include "kernels/light/lamp.h"
#include "kernels/light/portal.h"
#include "kernels/light/sky.h"
#include "kernels/light/spherical_triangle.h"
#include "kernels/light/tree.h"
#include "kernels/material/vertex.h"

/* A flat lamp counts as a triangle, and a round one as a point. */
typedef enum LightKind { LIGHT_NONE, LIGHT_SKY, LIGHT_SUN, LIGHT_POINT, LIGHT_TRIANGLE } LightKind;

typedef struct LightSample {
    LightKind kind;
    float3 direction;
    float3 target; /* where the shadow ray ends, for the two kinds that have a place */
    float3 light;  /* what arrives, over the pdf */
    float pdf;     /* 0 for a light that no scattered ray can hit */
    /* Where `light` is only a guess, which the emitter's graph is to correct at that place on it. */
    bool varies;
    uint32_t emitter; /* its index, EMITTER_LAMP plus a lamp's, or EMITTER_WORLD */
    float2 barycentric;
    uint32_t links; /* the emitter's ShaderInstance.links */
} LightSample;

/* Up to this many emitters, one number picks the emitter and then a point on it, which stratifies both. With
 * more, too few of its bits would be left. */
enum { FEW_EMITTERS = 32 };

INLINE GLOBAL const Emitter *emitter_at(const KernelGlobals *kg, uint32_t index) {
    return (GLOBAL const Emitter *)PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.emitters) + index;
}

INLINE uint32_t lamp_of_emitter(const KernelGlobals *kg, uint32_t index) {
    return index - kg->scene->lights.first_lamp + kg->scene->lights.distant_lamp_count;
}

/* Null for a sample of any other light. */
INLINE GLOBAL const Lamp *sampled_lamp(const KernelGlobals *kg, const LightSample *sample) {
    return HAS(LAMPS) && sample->kind != LIGHT_SKY && sample->emitter >= EMITTER_LAMP
               ? lamp_at(kg, sample->emitter - EMITTER_LAMP)
               : 0;
}

/* The HIDDEN_FROM_ bits of the light that has been sampled. */
INLINE uint32_t sample_hidden_from(const KernelGlobals *kg, const LightSample *sample) {
    GLOBAL const Lamp *lamp = sampled_lamp(kg, sample);
    return lamp                                       ? lamp->hidden_from
           : HAS(GRAPHS) && sample->kind == LIGHT_SKY ? kg->scene->sky.hidden_from
                                                      : 0;
}

INLINE bool samples_sky(const KernelGlobals *kg) {
    return HAS(SKY_LIGHT) && kg->scene->lights.sky_share > 0.0f;
}
INLINE bool samples_emitters(const KernelGlobals *kg) {
    return HAS(EMITTERS) && kg->scene->lights.emitter_share > 0.0f;
}

/* The power heuristic (Veach and Guibas 1995), for the technique of pdf `own`. */
INLINE float mis_weight(float own, float other) {
    return reciprocal(1.0f + square(other * reciprocal(own)));
}

INLINE LightSample point_light_sample(GLOBAL const Emitter *emitter, float3 position) {
    LightSample sample = {.kind = LIGHT_POINT, .target = VECTOR(emitter->a), .pdf = 0.0f};
    float3 toward = sample.target - position;
    float distance_squared = maxf(dot3(toward, toward), 1e-30f);
    sample.direction = toward * fast_rsqrt(distance_squared);
    float cone =
        saturate(emitter->cone_offset - emitter->cone_scale * dot3(VECTOR(emitter->b), sample.direction));
    float window = saturate(1.0f - square(distance_squared * square(emitter->inverse_range)));
    sample.light = VECTOR(emitter->c) * (cone * cone * window * reciprocal(distance_squared));
    return sample;
}

/* Uniform over the triangle's area, as a pdf over directions. `toward` leads to a point on it. */
INLINE float triangle_pdf(float3 doubled_area, float3 toward) {
    float distance_squared = dot3(toward, toward);
    return 2.0f * distance_squared *
           reciprocal(maxf(fabs(dot3(doubled_area, toward * fast_rsqrt(distance_squared))), 1e-37f));
}

/* Only an emitter that wears a graph is ever sampled by solid angle. */
INLINE SphericalTriangle emitter_seen_from(EmitterCorners corners, float3 position) {
    SphericalTriangle none = {.area = 0.0f};
    if (!HAS(GRAPHS) || surface_class(float_as_uint(corners.b.w)) != CLASS_GRAPH)
        return none;
    return spherical_triangle(corners.a.xyz - position, corners.b.xyz - corners.a.xyz,
                              corners.c.xyz - corners.a.xyz);
}

INLINE LightSample triangle_light_sample(const KernelGlobals *kg, uint32_t index, float3 position, float2 u) {
    EmitterCorners corners = emitter_corners(kg, index);
    float4 a = corners.a, b = corners.b, c = corners.c;
    SurfacePoint point = {float_as_uint(b.w), float_as_uint(c.w), warp_to_triangle(u)};
    float3 first = b.xyz - a.xyz, second = c.xyz - a.xyz, doubled_area = cross3(first, second);
    SphericalTriangle seen = emitter_seen_from(corners, position);
    if (seen.area > 0.0f)
        point.barycentric =
            barycentric_along(spherical_triangle_sample(seen, u), a.xyz - position, first, second);
    float3 target = a.xyz + (first * point.barycentric.x + second * point.barycentric.y),
           toward = target - position;
    float3 normal = normalize_or(doubled_area, FLOAT3(0.0f));
    LightSample sample = {.kind = LIGHT_NONE};
    GLOBAL const Material *material = material_of(kg, point.surface);
    float height = -dot3(normal, toward);
    if (height == 0.0f || height * a.w < 0.0f)
        return sample;
    float3 magnitude = maxf3(triangle_magnitude(a.xyz, b.xyz, c.xyz), fabs(position));
    magnitude *= moment_moves(corners.moment) ? MOVING_ROUNDING : 1.0f;
    float margin = 4.0f * rounding_margin(normal, FLOAT3(max_component(magnitude)), first, second);
    sample.kind = LIGHT_TRIANGLE;
    sample.direction = normalize3(toward);
    sample.target = target + normal * (height < 0.0f ? -margin : margin);
    sample.pdf = seen.area > 0.0f ? reciprocal(seen.area) : triangle_pdf(doubled_area, toward);
    sample.light = emission_at(kg, point, material) * reciprocal(sample.pdf);
    sample.varies = HAS(GRAPH_LIGHTS) && material->flags & MATERIAL_EMISSION_VARIES;
    sample.barycentric = point.barycentric;
    if (HAS(TRANSPARENCY) && point.surface & SURFACE_CUTOUT)
        sample.light *= cutout_coverage(kg, point);
    return sample;
}

INLINE void name_lamp(const KernelGlobals *kg, uint32_t index, float pdf, LightSample *sample) {
    sample->emitter = EMITTER_LAMP + index;
    sample->pdf = lamp_at(kg, index)->flags & LAMP_ONLY_SAMPLED ? 0.0f : pdf;
    sample->varies = HAS(GRAPH_LIGHTS) && lamp_at(kg, index)->graph;
    sample->links = HAS(LIGHT_LINKS) ? lamp_at(kg, index)->instance.links : 0;
}

INLINE LightSample lamp_light_sample(const KernelGlobals *kg, uint32_t index, float3 position, float2 u) {
    GLOBAL const Lamp *lamp = lamp_at(kg, index);
    LampRay ray = lamp_sample(lamp, position, u);
    LightSample sample = {.kind = ray.distance == 0.0f ? LIGHT_NONE
                                  : lamp_is_flat(lamp) ? LIGHT_TRIANGLE
                                                       : LIGHT_POINT,
                          .direction = ray.direction,
                          .target = position + ray.direction * ray.distance,
                          .light = VECTOR(lamp->intensity) * ray.share};
    /* A flat lamp may lie in the very plane of a ceiling, which must not shadow it. */
    if (lamp_is_flat(lamp))
        sample.target +=
            VECTOR(lamp->axes[2]) * (0x1p-20f * (max_component(fabs(sample.target)) + ray.distance));
    name_lamp(kg, index, ray.pdf, &sample);
    return sample;
}

INLINE LightSample sun_sample(const KernelGlobals *kg, float2 u) {
    GLOBAL const Sun *suns = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.suns), *sun = suns;
    for (uint32_t left = kg->scene->lights.sun_count; left > 1 && u.x >= sun->share; left--)
        u.x -= sun++->share;
    u.x = minf(u.x * reciprocal(sun->share), ALMOST_ONE);
    LightSample sample = {.kind = LIGHT_SUN, .direction = VECTOR(sun->toward), .pdf = 0.0f};
    if (sun->spread > 0.0f)
        sample.direction = from_basis(basis_around(sample.direction), warp_to_cone(u, sun->spread));
    sample.light = VECTOR(sun->irradiance) * reciprocal(sun->share * (1.0f - 0.5f * sun->spread));
    uint32_t index = (uint32_t)(sun - suns);
    if (HAS(LAMPS) && index < kg->scene->lights.distant_lamp_count)
        name_lamp(kg, index, sun->share * distant_lamp_pdf(lamp_at(kg, index)), &sample);
    return sample;
}

/* The discs of punctual suns. Only a mirror or smooth glass shows them: all else samples them. */
INLINE float3 suns_radiance(const KernelGlobals *kg, float3 direction) {
    GLOBAL const Sun *suns = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.suns);
    float3 sum = FLOAT3(0.0f);
    for (uint32_t i = HAS(LAMPS) ? kg->scene->lights.distant_lamp_count : 0; i < kg->scene->lights.sun_count;
         i++) {
        float3 apart = direction - VECTOR(suns[i].toward);
        float spread = suns[i].spread;
        if (dot3(apart, apart) < 2.0f * spread)
            sum += VECTOR(suns[i].irradiance) * reciprocal(PI * spread * (2.0f - spread));
    }
    return sum;
}

/* The share of a point's shadow rays that go to the suns. */
INLINE float sun_chance(const KernelGlobals *kg, Receiver receiver) {
    const Lights *lights = &kg->scene->lights;
    if (lights->sun_count != 1)
        return lights->sun_share;
    GLOBAL const Sun *sun = PAGE_AT(kg, PAGE_LIGHTS, lights->suns);
    if (dot3(receiver.normal, VECTOR(sun->toward)) < -fast_sqrt(2.0f * sun->spread))
        return 0.0f;
    float usual = lights->sun_share, admitted = lights->admitted_sun_share;
    return portals_admit(kg, receiver, VECTOR(sun->toward)) ? admitted : usual;
}

INLINE float sky_pdf_with_portals(const KernelGlobals *kg, Receiver receiver, float3 direction, float by_map,
                                  float of_portals) {
    return portal_count(kg) ? lerp(by_map, portals_pdf(kg, receiver, direction), of_portals) : by_map;
}

INLINE LightSample sky_light_sample(const KernelGlobals *kg, Receiver receiver, float2 u) {
    LightSample sample = {.kind = LIGHT_NONE};
    SkySample sky;
    float first = u.x, of_portals = portal_chance(kg, receiver);
    if (portal_count(kg) && choose(&first, of_portals)) {
        if (!portals_sample(kg, receiver, FLOAT2(first, u.y), &sky.direction))
            return sample;
        sky.uv = sky_uv(&kg->scene->sky, sky.direction);
        sky.pdf = sky_pdf(kg, sky.direction, sky.uv);
    } else {
        sky = sky_sample(kg, FLOAT2(first, u.y));
    }
    sample.direction = sky.direction;
    sample.pdf = sky_pdf_with_portals(kg, receiver, sky.direction, sky.pdf, of_portals);
    sample.kind = sample.pdf > 0.0f ? LIGHT_SKY : LIGHT_NONE;
    sample.varies = sky_has_graph(kg);
    sample.emitter = EMITTER_WORLD;
    sample.light = (sample.varies ? FLOAT3(1.0f) : sky_radiance(kg, sky.uv)) * reciprocal(sample.pdf);
    return sample;
}

/* A scattered ray would stop at what casts no shadow of a triangle that is in a shadow set, so only shadow
 * rays count its light. */
INLINE void link_triangle_sample(const KernelGlobals *kg, uint32_t index, LightSample *sample) {
    GLOBAL const Emitter *emitter = emitter_at(kg, index);
    if (surface_class(emitter->surface) != CLASS_GRAPH)
        return;
    GLOBAL const uint32_t *firsts = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.first_instances);
    sample->links = instance_from(kg, firsts[index], emitter->attributes)->links;
    sample->pdf = SHADOW_SET_OF(sample->links) ? 0.0f : sample->pdf;
}

INLINE LightSample emitter_sample(const KernelGlobals *kg, uint32_t index, float3 position, float2 u) {
    const Lights *lights = &kg->scene->lights;
    if (HAS(LAMPS) && index >= lights->first_lamp)
        return lamp_light_sample(kg, lamp_of_emitter(kg, index), position, u);
    LightSample sample = index >= lights->first_point ? point_light_sample(emitter_at(kg, index), position)
                                                      : triangle_light_sample(kg, index, position, u);
    sample.emitter = index;
    if (HAS(LIGHT_LINKS) && index < lights->first_point)
        link_triangle_sample(kg, index, &sample);
    return sample;
}

/* `choice` picks among many emitters. Pdfs leave out the suns' share, here and below: they only weigh
 * one technique against another, and need only agree. */
INLINE LightSample light_sample(const KernelGlobals *kg, Receiver receiver, float2 u, float choice) {
    const Lights *lights = &kg->scene->lights;
    LightSample sample = {.kind = LIGHT_NONE};
    float first = u.x, probability = 1.0f, of_suns = sun_chance(kg, receiver);
    if (of_suns > 0.0f && choose(&first, of_suns)) {
        sample = sun_sample(kg, FLOAT2(first, u.y));
        sample.light *= reciprocal(of_suns);
        return sample;
    }
    if (samples_emitters(kg) && choose(&first, lights->emitter_share)) {
        bool few = lights->emitter_count <= FEW_EMITTERS;
        float pick = few ? first : choice;
        uint32_t index = light_tree_choose(kg, receiver, &pick, &probability);
        if (index == NO_INDEX)
            return sample;
        probability *= lights->emitter_share;
        sample = emitter_sample(kg, index, receiver.position, FLOAT2(few ? pick : first, u.y));
    } else if (samples_sky(kg)) {
        probability = lights->sky_share;
        sample = sky_light_sample(kg, receiver, FLOAT2(first, u.y));
    } else {
        return sample;
    }
    sample.pdf *= probability;
    sample.light *= reciprocal(probability * (1.0f - of_suns));
    return sample;
}

INLINE float light_pdf_of_sky(const KernelGlobals *kg, Receiver receiver, float3 direction, float2 uv) {
    if (!samples_sky(kg))
        return 0.0f;
    return kg->scene->lights.sky_share * sky_pdf_with_portals(kg, receiver, direction,
                                                              sky_pdf(kg, direction, uv),
                                                              portal_chance(kg, receiver));
}

INLINE float light_pdf_of_emitter(const KernelGlobals *kg, Receiver receiver, const Vertex *vertex) {
    if (!samples_emitters(kg) || vertex->emitter == NO_INDEX)
        return 0.0f;
    GLOBAL const Emitter *emitter = emitter_at(kg, vertex->emitter);
    EmitterCorners corners = emitter_corners(kg, vertex->emitter);
    float3 doubled_area = cross3(corners.b.xyz - corners.a.xyz, corners.c.xyz - corners.a.xyz);
    float solid_angle = emitter_seen_from(corners, receiver.position).area;
    return kg->scene->lights.emitter_share * light_tree_probability(kg, receiver, emitter->rank) *
           (solid_angle > 0.0f ? reciprocal(solid_angle)
                               : triangle_pdf(doubled_area, vertex->position - receiver.position));
}
