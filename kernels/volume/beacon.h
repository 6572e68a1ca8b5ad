/* The emitter that is to light a segment, and distances along the segment that favour what is near it: evenly
 * in the angle as the emitter sees it (Kulla and Fajardo 2012, "Importance sampling techniques for path
 * tracing in participating media"). */
#pragma once

#include "kernels/light/lights.h"
#include "kernels/volume/segment.h"

/* What lies outside a lamp's cone keeps this share of its weight, since the cone is only roughly known. */
#define OUTSIDE_CONE 0.01f

/* The part of a segment that an emitter lights. Distances are from the foot of the emitter on the ray. */
typedef struct Beacon {
    float foot;   /* its distance along the ray */
    float height; /* of the emitter above it */
    float from, to;
    float angle; /* that the part takes up; 0 where there is none, or no emitter */
} Beacon;

/* `radius` is the emitter's, within which it gets no brighter. */
INLINE Beacon beacon_at(const Segment *segment, float2 lit, float3 position, float radius) {
    float3 toward = position - segment->origin, across = cross3(toward, segment->direction);
    float foot = dot3(toward, segment->direction);
    float height = fast_sqrt(dot3(across, across) + square(radius)) + 0x1p-18f * fabs(foot) + 1e-9f;
    Beacon beacon = {foot, height, lit.x - foot, lit.y - foot, 0.0f};
    if (lit.y > lit.x)
        beacon.angle = fast_atan2(height * (lit.y - lit.x), square(height) + beacon.from * beacon.to);
    return beacon;
}

INLINE float beacon_falloff(const Beacon *beacon, float t) {
    return reciprocal(square(beacon->height) + square(t - beacon->foot));
}

INLINE bool beacon_lights(const Beacon *beacon, float t) {
    return beacon->angle > 0.0f && t - beacon->foot >= beacon->from && t - beacon->foot <= beacon->to;
}

INLINE float beacon_pdf(const Beacon *beacon, float t) {
    return beacon_lights(beacon, t) ? beacon->height * reciprocal(beacon->angle) * beacon_falloff(beacon, t)
                                    : 0.0f;
}

/* The angle is measured from the start of the part, which keeps a small one exact. Returns FAR for none. */
INLINE float beacon_sample(const Beacon *beacon, float u) {
    float sine = sin(u * beacon->angle), cosine = cos(u * beacon->angle);
    float slant = beacon->height * cosine - beacon->from * sine;
    if (!(beacon->angle > 0.0f && slant > 0.0f))
        return FAR;
    return beacon->foot + beacon->from + sine * (square(beacon->height) + square(beacon->from)) / slant;
}

/* The distances between which a ray is in the cone round +Z whose half angle has that cosine, above 0. */
INLINE float2 ray_within_cone(float3 origin, float3 direction, float cosine) {
    float a = square(direction.z) - square(cosine) * dot3(direction, direction),
          b = origin.z * direction.z - square(cosine) * dot3(origin, direction),
          c = square(origin.z) - square(cosine) * dot3(origin, origin);
    float discriminant = b * b - a * c;
    if (fabs(a) < 1e-12f)
        return FLOAT2(-FAR, FAR);
    float middle = -b * reciprocal(a), reach = safe_sqrt(discriminant) * reciprocal(fabs(a));
    if (a > 0.0f)
        return direction.z > 0.0f ? FLOAT2(middle + reach, FAR) : FLOAT2(-FAR, middle - reach);
    return origin.z + direction.z * middle > 0.0f ? FLOAT2(middle - reach, middle + reach) : FLOAT2(0.0f);
}

/* Roughly the part of a segment that an emitter shines on. */
INLINE float2 lit_part(const KernelGlobals *kg, const Segment *segment, uint32_t emitter) {
    float2 lit = FLOAT2(-FAR, FAR);
    if (HAS(LAMPS) && emitter >= kg->scene->lights.first_lamp) {
        GLOBAL const Lamp *lamp = lamp_at(kg, lamp_of_emitter(kg, emitter));
        bool is_flat = lamp_is_flat(lamp);
        if (is_flat || lamp->flags & LAMP_SPOT) {
            float cosine = !is_flat            ? lamp->edge
                           : lamp->gain > 0.0f ? fast_rsqrt(1.0f + square(lamp->edge))
                                               : 0.0f;
            float size = is_flat ? lamp->half_size[0] + lamp->half_size[1] : 0.0f;
            /* The apex lies so far behind a flat lamp that the cone holds all of it. */
            float3 behind =
                FLOAT3(0.0f, 0.0f, size * cosine * fast_rsqrt(maxf(1.0f - square(cosine), 1e-8f)));
            lit =
                ray_within_cone(to_basis(lamp_axes(lamp), segment->origin - VECTOR(lamp->position)) + behind,
                                to_basis(lamp_axes(lamp), segment->direction), maxf(cosine, 0.0f));
        }
    }
    return FLOAT2(maxf(lit.x, segment->start), minf(lit.y, segment->end));
}

/* The light that a branch of the tree could send to all of a segment. */
INLINE float segment_importance(const KernelGlobals *kg, const Segment *segment,
                                GLOBAL const LightBranch *branch) {
    float3 centre = VECTOR(branch->centre);
    float radius = 0.5f * branch->radius;
    Beacon whole = beacon_at(segment, FLOAT2(segment->start, segment->end), centre, radius);
    float lit = branch->count > 1
                    ? whole.angle
                    : beacon_at(segment, lit_part(kg, segment, branch->child), centre, radius).angle;
    return branch->intensity * lerp(lit, whole.angle, OUTSIDE_CONE) * reciprocal(whole.height);
}

/* As light_tree_choose() does for a point. */
INLINE uint32_t segment_choose_emitter(const KernelGlobals *kg, const Segment *segment, float u,
                                       float *probability) {
    GLOBAL const LightNode *nodes = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.nodes);
    uint32_t index = 0;
    for (uint32_t count = kg->scene->lights.emitter_count; count > 1;) {
        GLOBAL const LightBranch *branches = nodes[index].branches;
        float first = segment_importance(kg, segment, branches),
              second = segment_importance(kg, segment, branches + 1);
        float share = clampf(first * reciprocal(maxf(first + second, 1e-30f)), 1e-4f, 1.0f - 1e-4f);
        bool takes_first = choose(&u, share);
        *probability *= takes_first ? share : 1.0f - share;
        index = branches[!takes_first].child;
        count = branches[!takes_first].count;
    }
    return index;
}

/* It stands at about the place on the emitter that `u` will sample. */
INLINE Beacon beacon_of_emitter(const KernelGlobals *kg, const Segment *segment, uint32_t index, float2 u) {
    GLOBAL const Emitter *emitter = emitter_at(kg, index);
    float3 position = VECTOR(emitter->a);
    float radius = 0.0f;
    if (HAS(LAMPS) && index >= kg->scene->lights.first_lamp) {
        GLOBAL const Lamp *lamp = lamp_at(kg, lamp_of_emitter(kg, index));
        float2 place = lamp->shape == LAMP_ELLIPSE ? warp_to_disk(u) : u * 2.0f - 1.0f;
        position = VECTOR(lamp->position);
        if (lamp_is_flat(lamp))
            position += VECTOR(lamp->axes[0]) * (place.x * lamp->half_size[0]) +
                        VECTOR(lamp->axes[1]) * (place.y * lamp->half_size[1]);
        else
            radius = lamp->radius;
    } else if (index < kg->scene->lights.first_point) {
        float2 place = warp_to_triangle(u);
        position += (VECTOR(emitter->b) - position) * place.x + (VECTOR(emitter->c) - position) * place.y;
    }
    return beacon_at(segment, lit_part(kg, segment, index), position, radius);
}
