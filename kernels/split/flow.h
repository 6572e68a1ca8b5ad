/* How a path moves from stage to stage. Every way out of a stage returns exactly one Transition, made by one
 * of the functions below. The stage knows nothing of queues: its entry point acts on what it returns.
 *
 * A shading stage may also cast one shadow ray, whatever its transition. That ray is a branch off the path,
 * and its light is added before the path's next stage runs. */
#pragma once

#include "kernels/split/path.h"

typedef struct Transition {
    Stage stage;
} Transition;

/* Whether this program has a shading stage besides STAGE_SHADE. Without one, a path need not remember which
 * is next, and the code for that folds away. */
#define OR_IS_FURTHER_SHADING(id, name, queues, features) \
    || (STAGE_##id != STAGE_SHADE && (FEATURES & (features)) == (features))
#define HAS_FURTHER_SHADING (false STAGE_TABLE(SKIP_STAGE, OR_IS_FURTHER_SHADING))

/* The path goes on to `stage` in the next round, which begins by tracing its ray. STAGE_INTERSECT leaves the
 * choice of shading to the hit. A shading stage gets the path whatever the ray hits, and may be any of them,
 * the current one included. To hand on the current hit, keep the ray and move its start up to just before. */
INLINE Transition path_next(Path *path, Stage stage) {
    if (HAS_FURTHER_SHADING)
        path->address = (path->address & ~ADDRESS_STAGE_MASK) | stage << ADDRESS_STAGE_SHIFT;
    Transition next = {stage};
    return next;
}

/* The path has gathered all its light, but for that of a shadow ray that it has just cast. */
INLINE Transition path_terminate(void) {
    Transition next = {STAGE_ACCUMULATE};
    return next;
}

/* Ends intersection. The hit goes to the shading stage that path_next() named, or else to `usual`. */
INLINE Transition path_shade_hit(const Path *path, Stage usual) {
    Stage named = (Stage)((path->address & ADDRESS_STAGE_MASK) >> ADDRESS_STAGE_SHIFT);
    Transition next = {HAS_FURTHER_SHADING && named > STAGE_PATTERN ? named : usual};
    return next;
}

INLINE bool transition_terminates(Transition next) {
    return next.stage == STAGE_ACCUMULATE;
}
