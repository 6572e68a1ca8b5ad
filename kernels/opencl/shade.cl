/* The entry point of every shading stage. The host defines SHADING_STAGE and the name SHADING_KERNEL from the
 * stage's row. On a GPU the kernel takes one of the stage's queues: that of SHADE_CLASS, where the stage has
 * one for each class. On a CPU nothing is sorted, and it looks at every path. LAST_CLASS may then
 * say that no hit has a later class. */
#include "kernels/opencl/entry.h"
#include "kernels/split/dispatch.h"

INLINE void queue_for_light_stage(const KernelGlobals *kg, uint shadow_slot, bool is_guessed) {
    uint place = queue_place(queue_join(&kg->partition->guessed, is_guessed));
    if (is_guessed)
        kg->guessed[place] = shadow_slot;
}

/* Runs the stage on one path, and carries out its transition. */
INLINE void shade_slot(KernelGlobals *kg, uint slot, Hit hit) {
    GLOBAL Partition *partition = kg->partition;
    Path path = path_load(kg->paths, slot);
    globals_set_time(kg, path.time);
    ShadowRay shadow;
    Transition next = dispatch_shading(kg, SHADING_STAGE, &path, hit, &shadow);
    /* Unless a graph gives its light, a miss terminates with no shadow ray, which spares it two of the three
     * queues. */
    bool is_miss = SHADING_STAGE == STAGE_SHADE && hit.shade_class == CLASS_MISS;
    if (!HAS(GRAPH_LIGHTS) && is_miss) {
        path_store_result(kg->next_paths, ended_slot(kg, queue_place(queue_join(&partition->ended, true))),
                          &path);
        return;
    }
    bool goes_on = !transition_terminates(next);
    Ticket for_life = queue_join(&partition->survivors, goes_on),
           for_end = queue_join(&partition->ended, !goes_on);
    Ticket for_shadow = queue_join(&partition->shadows, shadow.is_cast);
    uint survivor = queue_place(for_life), ended = ended_slot(kg, queue_place(for_end)),
         shadow_slot = queue_place(for_shadow);
    if (goes_on)
        path_store(kg->next_paths, survivor, &path);
    else
        path_store_result(kg->next_paths, ended, &path);
    if (shadow.is_cast)
        shadow_store(kg, shadow_slot, &shadow, goes_on ? survivor : ended);
    if (HAS(GRAPH_LIGHTS))
        queue_for_light_stage(kg, shadow_slot, shadow.is_cast && shadow.emitter != NO_INDEX);
}

#ifdef SHADE_CLASS
#define SHADING_QUEUE stage_queue(SHADING_STAGE, SHADE_CLASS)
#else
#define SHADING_QUEUE stage_queue(SHADING_STAGE, 0)
#endif

KERNEL SHADING_KERNEL(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, SHADING_STAGE))
        return;
    uint taken = 0;
    FOR_EACH_TURN(turn, SHADING_STAGE, SHADING_QUEUE, SHADING_STAGE == STAGE_SHADE_GRAPH) {
        uint slot = take_turn(kg, SHADING_QUEUE, turn);
        Hit hit = hit_load(kg, slot);
#ifdef SHADE_CLASS
        hit.shade_class = SHADE_CLASS; /* as a constant, which drops the code of the other classes */
#elif defined(LAST_CLASS)
        hit.shade_class = hit.shade_class < LAST_CLASS ? hit.shade_class : LAST_CLASS; /* likewise */
#endif
        shade_slot(kg, slot, hit);
        taken++;
    }
    if (SHADING_STAGE != STAGE_SHADE)
        counter_add(&progress->shaded[SHADING_STAGE - FIRST_SHADING_STAGE], taken);
}
