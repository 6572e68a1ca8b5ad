/* The steps of what moves while the shutter is open, and the shutter itself. */
#include "common/scene/limits.h"
#include "common/scene/loading.h"

/* For an array that has the same number of steps for each of `owners` things. */
static bool count_steps(Loading *loading, const NodeArray *array, size_t owners, uint32_t *count) {
    size_t steps = owners ? array->count / owners : 0;
    if (array->count && (steps * owners != array->count || steps < 2))
        return error_set(loading->error, ERROR_INPUT,
                         "%s: its %zu elements are not two or more steps for each of %zu", array->field->name,
                         array->count, owners);
    if (steps > LIMIT_MOTION_STEPS)
        return error_set(loading->error, ERROR_INPUT, "%s: it has %zu steps; the limit is %d",
                         array->field->name, steps, LIMIT_MOTION_STEPS);
    *count = (uint32_t)steps;
    return true;
}

bool load_part_motion(Loading *loading, const PartNode *part, Geometry *geometry) {
    if (part->motion.count && (part->targets.count || part->influences.count))
        return error_set(loading->error, ERROR_INPUT, "motion: the part also has targets or influences");
    if (part->motion_normals.count && !part->normals.count)
        return error_set(loading->error, ERROR_INPUT, "motion_normals: the part itself has no normals");
    return count_steps(loading, &part->motion, geometry->vertex_count, &geometry->step_count) &&
           load_array(loading, &part->motion, part->motion.count, &geometry->motion) &&
           load_array(loading, &part->motion_normals, part->motion.count, &geometry->motion_normals);
}

static bool check_reach(Loading *loading, const SceneObject *object) {
    Box own = object->mesh == NO_INDEX ? (Box){0} : loading->scene->meshes[object->mesh].bounds;
    size_t count = (size_t)object->step_count * (object->copies ? object->copy_count : 1);
    for (size_t i = 0; i < count; i++) {
        Box placed = box_transform(own, &object->steps[i]);
        if (!(fmax(vector_length(placed.lower), vector_length(placed.upper)) <= LIMIT_MAGNITUDE))
            return error_set(loading->error, ERROR_INPUT,
                             "motion: it reaches past %g, the limit for a coordinate", LIMIT_MAGNITUDE);
    }
    return true;
}

bool load_object_motion(Loading *loading, const ObjectNode *node, SceneObject *object) {
    const NodeArray *steps = node->instances.count ? &node->instances.items->motion : &node->motion;
    if (node->instances.count && node->motion.count)
        return error_set(loading->error, ERROR_INPUT, "motion: it has instances, which have their own");
    if (steps->count && object->skin != NO_INDEX)
        return error_set(loading->error, ERROR_INPUT, "motion: only its joints place a skinned mesh");
    return count_steps(loading, steps, node->instances.count ? object->copy_count : 1, &object->step_count) &&
           load_array(loading, steps, steps->count, &object->steps) && check_reach(loading, object);
}

bool load_zoom(Loading *loading, const CameraNode *node, SceneCamera *camera) {
    const SceneObject *object = &loading->graph->objects[node->object];
    if (!count_steps(loading, &node->zoom, 1, &camera->zoom_count) ||
        !load_array(loading, &node->zoom, object->step_count ? object->step_count : camera->zoom_count,
                    &camera->zoom))
        return false;
    for (uint32_t step = 0; step < camera->zoom_count; step++)
        if (!(camera->zoom[step] >= 1 / LIMIT_ZOOM && camera->zoom[step] <= LIMIT_ZOOM))
            return error_set(loading->error, ERROR_INPUT, "zoom: %g is not from %g to %g", camera->zoom[step],
                             1 / LIMIT_ZOOM, LIMIT_ZOOM);
    return true;
}

bool load_shutter(Loading *loading) {
    const NodeArray *times = &loading->nodes->shutter;
    SceneGraph *graph = loading->graph;
    if (times->count == 1 || times->count > LIMIT_SHUTTER_TIMES)
        return error_set(loading->error, ERROR_INPUT, "shutter: it has %zu times, and not from 2 to %d",
                         times->count, LIMIT_SHUTTER_TIMES);
    if (!load_array(loading, times, times->count, &graph->shutter))
        return false;
    graph->shutter_count = (uint32_t)times->count;
    for (uint32_t i = 0; i < graph->shutter_count; i++)
        if (fabsf(graph->shutter[i]) > 1)
            return error_set(loading->error, ERROR_INPUT, "shutter: %g is not from -1 to 1",
                             graph->shutter[i]);
    return true;
}
