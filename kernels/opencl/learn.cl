/* The kernels that the learning pass puts round the stages of a frame. They work on a pool of one partition,
 * and the records buffer stands in the place of the first film. A step of paths and a step of rays are
 *
 *     begin_step, start_paths (in the first only), intersect, record_vertices, sort and shade
 *     begin_step, aim_rays, shadow, record_rays
 *
 * The host sends several steps at once. If a trace pauses, all that follows it does nothing, and the host
 * sends that step again. */
#include "kernels/opencl/entry.h"

#include "kernels/learn/paths.h"
#include "kernels/learn/rays.h"

INLINE GLOBAL LearningProgress *learning_progress(const KernelGlobals *kg) {
    return (GLOBAL LearningProgress *)kg->films[0];
}

INLINE GLOBAL VertexRecord *vertex_records(const KernelGlobals *kg) {
    return (GLOBAL VertexRecord *)(learning_progress(kg) + 1);
}

INLINE uint step_first_set(const KernelGlobals *kg) {
    return learning_progress(kg)->step == LEARNING_STEP_ROOM ? BASIC_SETS : 0;
}

INLINE uint step_ray_count(const KernelGlobals *kg) {
    return (learning_progress(kg)->step == LEARNING_STEP_ROOM ? ROOM_SETS : BASIC_SETS) * LEARNING_VERTICES;
}

INLINE GLOBAL RayRecord *step_ray_records(const KernelGlobals *kg) {
    return (GLOBAL RayRecord *)(vertex_records(kg) + LEARNING_VERTICES) +
           step_first_set(kg) * LEARNING_VERTICES;
}

INLINE void end_step(const KernelGlobals *kg) {
    if (get_global_id(0) == 0)
        learning_progress(kg)->steps_done = learning_progress(kg)->step + 1;
}

/* One thread: empties the queues for the next step, or resumes the step that paused. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void begin_step(PARAMETERS) {
    OPEN_GLOBALS;
    GLOBAL LearningProgress *learning = learning_progress(kg);
    GLOBAL Partition *partition = kg->partition;
    Pause pause = partition->pause;
    partition->slow_work.value = 0;
    if (!pause.stage) {
        learning->step = learning->steps_done;
        partition->first_stage = STAGE_GENERATE;
        partition->active = learning->step ? partition->survivors.value : LEARNING_PATHS;
        empty_queues(partition);
    } else if (learning->holds_pause) {
        partition->first_stage = STAGE_COUNT;
    } else {
        partition->first_stage = pause.stage;
        partition->next_ray.value = partition->next_shadow.value = pause.ray;
        partition->pause.stage = 0;
    }
    learning->holds_pause = true;
}

KERNEL start_paths(PARAMETERS) {
    OPEN_GLOBALS;
    if (!round_includes(kg, STAGE_GENERATE))
        return;
    FOR_EACH(slot, LEARNING_PATHS) {
        Path path = learning_path(kg, slot);
        path_store(kg->paths, slot, &path);
    }
}

KERNEL record_vertices(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_SORT))
        return;
    FOR_EACH(slot, kg->partition->active) {
        Path path = path_load(kg->paths, slot);
        record_vertex(kg, &path, hit_load(kg, slot), vertex_records(kg));
        path_store_result(kg->paths, slot, &path);
    }
    end_step(kg);
}

/* The shadow stage adds what gets through to a path's radiance, so each ray has a slot of the next bank. */
KERNEL aim_rays(PARAMETERS) {
    OPEN_GLOBALS;
    if (!round_includes(kg, STAGE_GENERATE))
        return;
    FOR_EACH(slot, step_ray_count(kg)) {
        uint place = slot % LEARNING_VERTICES;
        RaySet set = ray_set(step_first_set(kg) + slot / LEARNING_VERTICES);
        ShadowRay shadow;
        bool traced = aim_learning_ray(kg, vertex_records(kg) + place, place, set,
                                       step_ray_records(kg) + slot, &shadow);
        uint shadow_slot = queue_place(queue_join(&kg->partition->shadows, traced));
        Path dark = {.radiance = FLOAT3(0.0f)};
        path_store_result(kg->next_paths, slot, &dark);
        if (traced)
            shadow_store(kg, shadow_slot, &shadow, slot);
    }
}

KERNEL record_rays(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_ACCUMULATE))
        return;
    FOR_EACH(slot, step_ray_count(kg)) {
        step_ray_records(kg)[slot].unblocked = max_component(kg->next_paths.radiance[slot].xyz) > 0.0f;
    }
    end_step(kg);
}
