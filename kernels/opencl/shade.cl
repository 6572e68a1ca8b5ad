/* The shading kernel. On a GPU the host defines SHADE_CLASS, and it takes that class's queue. On a CPU it
 * takes every path, unsorted. */
#include "kernels/opencl/entry.h"
#include "kernels/split/shade.h"

INLINE void shade_slot(const KernelGlobals *kg, uint slot, Hit hit, uint shade_class) {
    Path path = path_load(kg->paths, slot);
    ShadowRay shadow;
    Transition next = stage_shade(kg, &path, hit, shade_class, &shadow);
    if (shade_class == CLASS_MISS) {
        path_store_result(kg->next_paths,
                          ended_slot(kg, queue_place(queue_join(&kg->partition->ended, true))), &path);
        return;
    }
    Ticket for_life = queue_join(&kg->partition->survivors, next.goes_on),
           for_end = queue_join(&kg->partition->ended, !next.goes_on);
    Ticket for_shadow = queue_join(&kg->partition->shadows, next.has_shadow);
    uint survivor = queue_place(for_life), ended = ended_slot(kg, queue_place(for_end)),
         shadow_slot = queue_place(for_shadow);
    if (next.goes_on)
        path_store(kg->next_paths, survivor, &path);
    else
        path_store_result(kg->next_paths, ended, &path);
    if (next.has_shadow)
        shadow_store(kg, shadow_slot, &shadow, next.goes_on ? survivor : ended);
}

KERNEL shade(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_SHADE))
        return;
#ifdef SHADE_CLASS
    FOR_EACH(i, kg->partition->classes[SHADE_CLASS].value) {
        uint slot = class_queue(kg, SHADE_CLASS)[i];
        shade_slot(kg, slot, hit_load(kg, slot), SHADE_CLASS);
    }
#else
    FOR_EACH(slot, kg->partition->active) {
        Hit hit = hit_load(kg, slot);
        shade_slot(kg, slot, hit, hit.shade_class);
    }
#endif
}
