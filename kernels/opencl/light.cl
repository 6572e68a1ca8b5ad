/* The kernel that works out the light of the shadow rays that were aimed at emitters with a graph. */
#include "kernels/opencl/entry.h"
#include "kernels/split/shadow.h"

KERNEL light(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_LIGHT))
        return;
    FOR_EACH(slot, kg->partition->shadows.value) {
        uint path_slot;
        ShadowRay shadow = shadow_load(kg, slot, &path_slot);
        if (shadow.emitter == NO_INDEX)
            continue;
        globals_set_time(kg, path_time(kg->next_paths, path_slot));
        stage_light(kg, &shadow);
        if (max_component(fabs(shadow.light)) == 0.0f)
            shadow.length = 0.0f;
        shadow_store(kg, slot, &shadow, path_slot);
    }
}
