/* Picks an emitter by how much light it could send to a point (Conty Estevez and Kulla 2018, "Importance
 * sampling of many lights with adaptive tree splitting"). */
#pragma once

#include "kernels/globals.h"
#include "kernels/sample/sequence.h"

/* The point that samples the lights. */
typedef struct Receiver {
    float3 position;
    float3 normal; /* 0 where light from both sides counts */
} Receiver;

/* cos(max(0, a - b)), from their cosines. */
INLINE float cosine_of_excess(float cos_a, float cos_b, float sin_b) {
    return cos_a >= cos_b ? 1.0f : cos_a * cos_b + sine_from_cosine(cos_a) * sin_b;
}

/* A flat emitter sends nothing along its own plane, so a floor that glows must not take the samples of the
 * lamps that light it. Its importance fades within this share of its radius from the plane: gradually, so
 * that a ray's two ends agree on it though the ray starts a little off the surface. */
#define GRAZING_HEIGHT (1.0f / 256.0f)

INLINE float branch_importance(GLOBAL const LightBranch *branch, Receiver receiver) {
    GLOBAL const float4 *rows = (GLOBAL const float4 *)branch;
    float4 sphere = rows[0], cone = rows[1];
    float3 toward = sphere.xyz - receiver.position;
    float height = fabs(dot3(cone.xyz, toward) + branch->plane_offset), grazing = GRAZING_HEIGHT * sphere.w;
    float intensity = branch->intensity * (height < grazing ? height * reciprocal(grazing) : 1.0f);
    float distance_squared = dot3(toward, toward), radius_squared = square(sphere.w);
    if (distance_squared <= radius_squared)
        return intensity * reciprocal(maxf(0.5f * (distance_squared + radius_squared), 1e-30f));
    float inverse = fast_rsqrt(distance_squared), sin_size = sphere.w * inverse,
          cos_size = sine_from_cosine(sin_size);
    toward *= inverse;
    float facing = cosine_of_excess(-dot3(cone.xyz, toward), cone.w, sine_from_cosine(cone.w));
    facing = cosine_of_excess(facing, cos_size, sin_size);
    if (facing <= 0.0f)
        return 0.0f;
    bool one_sided = dot3(receiver.normal, receiver.normal) > 0.0f;
    float incidence =
        one_sided ? maxf(cosine_of_excess(dot3(receiver.normal, toward), cos_size, sin_size), 0.0f) : 1.0f;
    return intensity * facing * incidence * inverse * inverse;
}

/* The probability of a node's first branch; negative where neither gives any light. A branch that gives some
 * keeps a chance that rounding cannot take away. */
INLINE float first_branch_share(GLOBAL const LightNode *node, Receiver receiver) {
    float first = branch_importance(node->branches, receiver),
          second = branch_importance(node->branches + 1, receiver);
    if (first > 0.0f && second > 0.0f)
        return clampf(first * reciprocal(first + second), 1e-4f, 1.0f - 1e-4f);
    return first > 0.0f ? 1.0f : second > 0.0f ? 0.0f : -1.0f;
}

/* NO_INDEX where none shines on the receiver. Rescales `u` for reuse. */
INLINE uint32_t light_tree_choose(const KernelGlobals *kg, Receiver receiver, float *u, float *probability) {
    GLOBAL const LightNode *nodes = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.nodes);
    uint32_t index = 0;
    *probability = 1.0f;
    for (uint32_t count = kg->scene->lights.emitter_count; count > 1;) {
        float share = first_branch_share(nodes + index, receiver);
        if (share < 0.0f)
            return NO_INDEX;
        bool first = choose(u, share);
        *probability *= first ? share : 1.0f - share;
        GLOBAL const LightBranch *branch = nodes[index].branches + !first;
        index = branch->child;
        count = branch->count;
    }
    return index;
}

INLINE float light_tree_probability(const KernelGlobals *kg, Receiver receiver, uint32_t rank) {
    GLOBAL const LightNode *nodes = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.nodes), *node = nodes;
    float probability = 1.0f;
    for (uint32_t count = kg->scene->lights.emitter_count; count > 1;) {
        float share = first_branch_share(node, receiver);
        if (share < 0.0f)
            return 0.0f;
        bool first = rank < node->branches[0].count;
        probability *= first ? share : 1.0f - share;
        rank -= first ? 0 : node->branches[0].count;
        count = node->branches[!first].count;
        node = nodes + node->branches[!first].child;
    }
    return probability;
}
