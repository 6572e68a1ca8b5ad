/* The two kernels that walk rays. */
#include "kernels/opencl/entry.h"
#include "kernels/split/intersect.h"
#include "kernels/split/shadow.h"

INLINE Ray ray_fetch(KernelGlobals *kg, uint slot, bool is_shadow) {
    if (is_shadow) {
        uint path_slot;
        ShadowRay shadow = shadow_load(kg, slot, &path_slot);
        globals_set_time(kg, path_time(kg->next_paths, path_slot));
        return shadow_begin(&shadow);
    }
    Path path = path_load(kg->paths, slot);
    globals_set_time(kg, path.time);
    return intersect_begin(kg, &path);
}

INLINE void ray_visit_item(const KernelGlobals *kg, uint slot, Traversal *walk, uint2 *stack,
                           bool is_shadow) {
    traversal_visit_item(kg, walk, stack, is_shadow);
    if (is_shadow && shadow_met_graph(walk)) {
        uint path_slot;
        ShadowRay shadow = shadow_load(kg, slot, &path_slot);
        shadow_pass_graph(kg, &shadow, walk, stack);
    }
}

INLINE void ray_retire(const KernelGlobals *kg, uint slot, const Traversal *walk, const uint2 *stack,
                       bool is_shadow) {
    if (!is_shadow) {
        Path path = path_load(kg->paths, slot);
        Hit hit;
        Transition next = intersect_end(kg, &path, walk, &hit);
        hit_store(kg, slot, hit, next.stage);
    } else if (shadow_counts(kg, walk)) {
        uint path_slot;
        ShadowRay shadow = shadow_load(kg, slot, &path_slot);
        shadow_cross_volumes(kg, &shadow, walk, stack);
        float4 radiance = kg->next_paths.radiance[path_slot];
        kg->next_paths.radiance[path_slot] = FLOAT4(radiance.xyz + shadow_end(&shadow, walk), radiance.w);
    }
}

/* Pushes `next` past the end of any queue, so that no thread gets another ray. Those that have been handed
 * out are all finished in this launch. */
INLINE void pause_queue(const KernelGlobals *kg, uint count, GLOBAL Counter *next, bool is_shadow) {
    uint handed_out = atomic_or(&next->value, 1u << 31);
    if (handed_out < count) {
        Pause pause = {is_shadow ? STAGE_SHADOW : STAGE_INTERSECT, handed_out, kg->launch->bank};
        kg->partition->pause = pause;
    }
}

#ifdef TARGET_NVIDIA

/* How many of a warp's 32 threads must be idle before it fetches rays, and how many must hold triangles or
 * objects before it tests them. Fewer would run those steps with most threads masked; more would keep them
 * waiting. A step among curves costs more, as its threads hold items of three kinds. */
enum { REFILL_AT = 8, ITEMS_AT = HAS(CURVES) ? 12 : 6 };

/* A warp stays until the queue is empty, so its steps, of about a microsecond each, measure the launch's
 * time. The largest pool usually takes a few thousand. */
enum { MAX_STEPS = 1 << 15 };

/* A warp keeps its threads in step and busy (Aila and Laine 2009, "Understanding the efficiency of ray
 * traversal on GPUs"). It fetches rays once enough of them are idle, and tests items once enough have some.
 */
INLINE void walk_queue(KernelGlobals *kg, uint count, GLOBAL Counter *next, bool is_shadow) {
    const uint warp = 0xffffffffu;
    Traversal walk;
    TraversalStack stack;
    uint slot = NO_INDEX, steps = 0;
    bool busy = false, spent = count == 0;
    walk.items.y = 0;
    for (;; steps++) {
        uint idle = popcount(warp_ballot(warp, !busy));
        if (idle >= (spent ? 32 : REFILL_AT)) {
            if (!busy && slot < count)
                ray_retire(kg, slot, &walk, stack, is_shadow);
            if (spent)
                return;
            if (steps > MAX_STEPS && !busy)
                pause_queue(kg, count, next, is_shadow);
            uint fetched = queue_place(queue_join(next, !busy));
            if (!busy) {
                slot = fetched;
                busy = slot < count;
                if (busy)
                    traversal_begin(kg, &walk, ray_fetch(kg, slot, is_shadow));
            }
            spent = warp_ballot(warp, !busy);
        }
        if (busy && !traversal_has_items(&walk))
            traversal_visit_node(kg, &walk, stack);
        uint min_threads = warp_ballot(warp, busy && !traversal_has_items(&walk)) && !spent ? ITEMS_AT : 1;
        while (popcount(warp_ballot(warp, traversal_has_items(&walk))) >= min_threads) {
            if (traversal_has_items(&walk))
                ray_visit_item(kg, slot, &walk, stack, is_shadow);
            min_threads = ITEMS_AT;
            steps++;
        }
        busy = busy && traversal_resume(kg, &walk, stack);
    }
}

#else

/* Few rays visit this many nodes and items. A round may spend as many again on long rays for each path that
 * its partition may hold, which ties the longest launch to the usual one, whose time the host measures. */
enum { LONG_RAY_STEPS = 128 };

/* The whole walk. Returns its number of steps. */
INLINE uint walk_ray(KernelGlobals *kg, uint slot, bool is_shadow) {
    Traversal walk;
    TraversalStack stack;
    uint steps = 0;
    traversal_begin(kg, &walk, ray_fetch(kg, slot, is_shadow));
    do {
        if (!traversal_has_items(&walk))
            traversal_visit_node(kg, &walk, stack);
        for (steps++; traversal_has_items(&walk); steps++)
            ray_visit_item(kg, slot, &walk, stack, is_shadow);
    } while (traversal_resume(kg, &walk, stack));
    ray_retire(kg, slot, &walk, stack, is_shadow);
    return steps;
}

/* Each thread has its share of turns, but rays are handed out in order, so that one number says where a pause
 * left off. */
INLINE void walk_queue(KernelGlobals *kg, uint count, GLOBAL Counter *next, bool is_shadow) {
    FOR_EACH(turn, count) {
        uint slot = queue_place(queue_join(next, true));
        if (slot >= count)
            return;
        uint work = walk_ray(kg, slot, is_shadow) / LONG_RAY_STEPS;
        if (work && atomic_add_32(&kg->partition->slow_work.value, work) + work > kg->launch->partition_limit)
            pause_queue(kg, count, next, is_shadow);
    }
}

#endif

KERNEL intersect(PARAMETERS) {
    OPEN_GLOBALS;
    if (round_includes(kg, STAGE_INTERSECT))
        walk_queue(kg, kg->partition->active, &kg->partition->next_ray, false);
}

KERNEL shadow(PARAMETERS) {
    OPEN_GLOBALS;
    if (round_includes(kg, STAGE_SHADOW))
        walk_queue(kg, kg->partition->shadows.value, &kg->partition->next_shadow, true);
}
