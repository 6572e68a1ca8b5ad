/* The bounds in an Overview, which stand in for those of each snapshot. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/scene.h"

/* Grows them to hold a snapshot as it stands at its frame, and lowers the ground if the settings have one. */
bool overview_add_bounds(Overview *overview, const Scene *scene, const Settings *settings, int32_t frame,
                         Error *error);

static inline Box overview_bounds(const Overview *overview) {
    return (Box){VECTOR_FROM(overview->lower), VECTOR_FROM(overview->upper)};
}
