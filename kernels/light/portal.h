/* Sampling the sky through the windows of a room. A point picks a portal by roughly the light that it could
 * get through it, and then a place on it, uniformly. */
#pragma once

#include "kernels/light/tree.h"

typedef struct Opening {
    float3 toward, across, up, outward; /* `toward` leads from the receiver to the centre */
    float2 half_size;
    float depth, importance;
} Opening;

INLINE uint32_t portal_count(const KernelGlobals *kg) {
    return HAS(PORTALS) ? kg->scene->sky.portal_count : 0;
}

INLINE Opening portal_seen_from(const KernelGlobals *kg, uint32_t index, Receiver receiver) {
    GLOBAL const float4 *rows =
        (GLOBAL const float4 *)PAGE_AT(kg, PAGE_GUIDE, kg->scene->sky.portals) + 3 * index;
    float4 centre = rows[0], across = rows[1], up = rows[2];
    Opening opening = {centre.xyz - receiver.position, across.xyz, up.xyz, cross3(across.xyz, up.xyz),
                       FLOAT2(across.w, up.w)};
    opening.depth = dot3(opening.toward, opening.outward);
    float area = across.w * up.w, nearness = reciprocal(dot3(opening.toward, opening.toward) + area);
    float rise =
        dot3(receiver.normal, opening.toward) + 0.5f * (across.w * fabs(dot3(receiver.normal, across.xyz)) +
                                                        up.w * fabs(dot3(receiver.normal, up.xyz)));
    if (dot3(receiver.normal, receiver.normal) == 0.0f)
        rise = opening.depth;
    opening.importance =
        centre.w * (area * nearness) * (maxf(opening.depth, 0.0f) * maxf(rise, 0.0f) * nearness);
    return opening;
}

/* How far along a direction it is met, or 0. `margin` widens it by that angle. */
INLINE float opening_distance(Opening opening, float3 direction, float margin) {
    float speed = dot3(direction, opening.outward), distance = opening.depth * reciprocal(speed);
    float3 at = direction * distance - opening.toward;
    bool met = opening.depth > 0.0f && speed > 0.0f &&
               fabs(dot3(at, opening.across)) <= opening.half_size.x + margin * distance &&
               fabs(dot3(at, opening.up)) <= opening.half_size.y + margin * distance;
    return met ? distance : 0.0f;
}

/* The pdf over directions of a uniform place on it. */
INLINE float opening_pdf(Opening opening, float3 direction) {
    float spread = 4.0f * opening.half_size.x * opening.half_size.y * dot3(direction, opening.outward);
    return square(opening_distance(opening, direction, 0.0f)) * reciprocal(maxf(spread, 1e-30f));
}

/* Whether a portal lies near enough that way. */
INLINE bool portals_admit(const KernelGlobals *kg, Receiver receiver, float3 direction) {
    bool admitted = false;
    for (uint32_t i = 0; i < portal_count(kg); i++)
        admitted |= opening_distance(portal_seen_from(kg, i, receiver), direction, PORTAL_MARGIN) > 0.0f;
    return admitted;
}

/* The share of a point's samples of the sky that go through portals. */
INLINE float portal_chance(const KernelGlobals *kg, Receiver receiver) {
    const Sky *sky = &kg->scene->sky;
    float usual = sky->portal_share, admitted = sky->admitted_portal_share;
    if (!portal_count(kg))
        return 0.0f;
    return admitted != usual && dot3(receiver.normal, VECTOR(sky->peak)) >= -PORTAL_MARGIN &&
                   portals_admit(kg, receiver, VECTOR(sky->peak))
               ? admitted
               : usual;
}

INLINE float portals_pdf(const KernelGlobals *kg, Receiver receiver, float3 direction) {
    float total = 0.0f, pdf = 0.0f;
    for (uint32_t i = 0; i < portal_count(kg); i++) {
        Opening opening = portal_seen_from(kg, i, receiver);
        total += opening.importance;
        pdf += opening.importance * opening_pdf(opening, direction);
    }
    return total > 1e-30f ? pdf * reciprocal(total) : 0.0f;
}

/* Returns false where the receiver faces none. A place keeps clear of the very edge, where rounding could
 * make portals_pdf() disown it. */
INLINE bool portals_sample(const KernelGlobals *kg, Receiver receiver, float2 u, float3 *direction) {
    float total = 0.0f, pick = u.x;
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < portal_count(kg); i++) {
        float importance = portal_seen_from(kg, i, receiver).importance;
        total += importance;
        if (importance > 1e-30f && choose(&pick, importance == total ? 1.0f : importance * reciprocal(total)))
            chosen = i;
    }
    Opening opening = portal_seen_from(kg, chosen, receiver);
    float2 place = (FLOAT2(pick, u.y) - 0.5f) * 1.9999f * opening.half_size;
    *direction =
        normalize_or(opening.toward + opening.across * place.x + opening.up * place.y, opening.outward);
    return total > 1e-30f;
}
