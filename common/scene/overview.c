#include "common/scene/overview.h"

#include "common/scene/arrangement.h"
#include "common/scene/graph.h"
#include "common/scene/ground.h"

bool overview_add_bounds(Overview *overview, const Scene *scene, const Settings *settings, int32_t frame,
                         Error *error) {
    uint32_t playing;
    if (!summary_find_playing(scene->graph->summary, settings, &playing, error))
        return false;
    Arrangement *arrangement =
        arrangement_new(scene, playing, frame / settings->fps, &TRANSFORM_IDENTITY, error);
    if (!arrangement)
        return false;
    Box bounds = arrangement->bounds;
    arrangement_free(arrangement);
    /* An empty snapshot's bounds are a point at the origin, where the model need not be. */
    if (vector_length(vector_subtract(bounds.upper, bounds.lower)) == 0)
        return true;
    double ground = 0;
    if (settings->ground && !ground_height(scene, playing, settings->fps, &ground, error))
        return false;
    if (overview->has_bounds) {
        bounds = box_union(bounds, overview_bounds(overview));
        ground = fmin(ground, overview->ground_height);
    }
    vector_to_doubles(bounds.lower, overview->lower);
    vector_to_doubles(bounds.upper, overview->upper);
    overview->ground_height = ground;
    overview->has_bounds = true;
    return true;
}
