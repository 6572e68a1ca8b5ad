#include "worker/render/motions.h"

#include <string.h>
#include <sys/param.h>

#include "worker/render/motion_keys.h"

/* Adds zeros, and returns their place. The first row stays empty, since 0 is no place. */
static uint32_t add_rows(Motions *motions, size_t size) {
    size_t place = MAX(motions->rows.count, 1), end = place + howmany(size, sizeof(MotionRow));
    while (motions->rows.count < end)
        ARRAY_PUSH(&motions->rows, (MotionRow){0});
    return (uint32_t)place;
}

static uint32_t add_copy(Motions *motions, const void *data, size_t size) {
    uint32_t place = add_rows(motions, size);
    memcpy(&motions->rows.items[place], data, size);
    return place;
}

static uint32_t add_motion(Motions *motions, Motion motion, const Transform *steps, Vector origin) {
    uint32_t place = add_copy(motions, &motion, sizeof motion);
    uint32_t keys = add_rows(motions, motion.key_count * sizeof(MotionKey));
    motion_keys_make(steps, motion.key_count, origin, (MotionKey *)&motions->rows.items[keys]);
    return place;
}

static void extend_places(MotionPlaces *places, size_t count) {
    while (places->count < count)
        ARRAY_PUSH(places, 0);
}

static void add_emitters(Motions *motions, const Part *part, uint32_t first_emitter, uint32_t motion) {
    for (size_t i = 0; i < part->glows.count; i++) {
        const Emitter *emitter = &part->glows.items[i].emitter;
        MovingEmitter moving = {.motion = motion};
        memcpy(moving.a, emitter->a, sizeof moving.a);
        memcpy(moving.b, emitter->b, sizeof moving.b);
        memcpy(moving.c, emitter->c, sizeof moving.c);
        extend_places(&motions->emitters, first_emitter + i);
        ARRAY_PUSH(&motions->emitters, add_copy(motions, &moving, sizeof moving));
    }
}

void motions_place(Motions *motions, const Part *part, uint32_t placement, uint32_t first_emitter,
                   const Instance *instance, Vector centre) {
    bool travels = instance && instance->step_count;
    if (!travels && !part->step_count)
        return;
    Transform still = instance ? instance->to_world : TRANSFORM_IDENTITY, ends[] = {still, still};
    Motion motion = {.key_count = travels ? instance->step_count : 2, .step_count = part->step_count};
    vector_to_floats(centre, motion.centre);
    uint32_t place = add_motion(motions, motion, travels ? instance->steps : ends,
                                instance ? motions->origin : (Vector){0});
    extend_places(&motions->placements, placement);
    ARRAY_PUSH(&motions->placements, place);
    if (first_emitter != NO_INDEX)
        add_emitters(motions, part, first_emitter, place);
}

void motions_bound(const Motions *motions, const Part *part, uint32_t placement, Bounds *box) {
    if (placement >= motions->placements.count || !motions->placements.items[placement])
        return;
    const Motion *motion = (const Motion *)&motions->rows.items[motions->placements.items[placement]];
    Bounds own = part->bounds;
    for (int axis = 0; axis < 3; axis++)
        own.low[axis] += motion->centre[axis], own.high[axis] += motion->centre[axis];
    /* The kernels' transform rounds by the distance from the mesh's own origin. */
    bounds_pad(&own, 16 * (float)(vector_length(bounds_size(&own)) + vector_length(bounds_centre(&own))));
    *box = motion_keys_sweep((const MotionKey *)(motion + 1), motion->key_count, &own);
}

static uint32_t add_places(Motions *motions, MotionPlaces *places, size_t count) {
    if (!places->count)
        return 0;
    extend_places(places, count);
    return add_copy(motions, places->items, count * sizeof *places->items);
}

bool motions_write(Motions *motions, const Pose *pose, size_t placement_count, size_t emitter_count,
                   Section *section, Shutter *shutter, Error *error) {
    const Blur *blur = &pose->blur;
    *shutter = (Shutter){0};
    if (blur->camera_step_count)
        shutter->camera = add_motion(motions, (Motion){.key_count = blur->camera_step_count},
                                     blur->camera_steps, motions->origin);
    if (!motions->rows.count)
        return true;
    shutter->placements = add_places(motions, &motions->placements, placement_count);
    shutter->emitters = add_places(motions, &motions->emitters, emitter_count);
    shutter->times = add_copy(motions, blur->times, blur->time_count * sizeof *blur->times);
    shutter->time_count = blur->time_count;
    return section_add_copy(section, motions->rows.items, motions->rows.count * sizeof(MotionRow),
                            &shutter->block, error);
}

void motions_free(Motions *motions) {
    free(motions->rows.items);
    free(motions->placements.items);
    free(motions->emitters.items);
    *motions = (Motions){0};
}
