/* The kernel that works out the light of the shadow rays that were aimed at emitters with a graph. */
#include "kernels/opencl/entry.h"
#include "kernels/split/shadow.h"

KERNEL light(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_LIGHT))
        return;
    FOR_EACH_IN_STEP(turn, kg->partition->guessed.value, true) {
        uint slot = kg->guessed[turn], path_slot;
        ShadowRay shadow = shadow_load(kg, slot, &path_slot);
        globals_set_time(kg, path_time(kg->next_paths, path_slot));
        stage_light(kg, &shadow);
        shadow_store_light(kg, slot, shadow.light);
    }
}
