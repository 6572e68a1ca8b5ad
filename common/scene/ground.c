#include "common/scene/ground.h"

#include "common/scene/arrangement.h"
#include "common/scene/graph.h"

/* The vertices and instances that may be looked at, which take about a second. An animation of more is
 * looked at every few frames, and past that an instance counts as its box. */
#define BUDGET 2e8

/* What posing an object or an instance costs, in vertices. */
#define POSING_COST 50

static double lowest_vertex(const Instance *instance, double *budget) {
    const Mesh *mesh = instance->mesh;
    double lowest = INFINITY, upward_scale = vector_length(VECTOR_FROM(instance->to_world.rows[1]));
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        for (size_t i = 0; i < part->vertex_count; i++) {
            double height = transform_point(&instance->to_world, VECTOR_FROM(part->positions[i])).y;
            lowest =
                fmin(lowest, part->curves.count ? height - part->curves.radii[i] * upward_scale : height);
        }
        *budget -= part->vertex_count;
    }
    return lowest;
}

/* A box can lie far below its mesh, so one that lies low enough has its vertices looked at. */
static double lower_to_instance(double height, const Scene *scene, const Instance *instance, double *budget) {
    if (instance->deforms)
        return fmin(height, lowest_vertex(instance, budget));
    double of_box = box_transform(instance->mesh->bounds, &instance->to_world).lower.y;
    if (scene->graph->lamps[instance->mesh - scene->meshes] || of_box >= height)
        return height;
    return *budget > 0 ? fmin(height, lowest_vertex(instance, budget)) : of_box;
}

static double posing_cost(const Scene *scene, const Arrangement *arrangement) {
    double cost = POSING_COST * ((double)scene->graph->object_count + (double)arrangement->instance_count);
    for (const Instance *instance = arrangement->instances;
         instance < arrangement->instances + arrangement->instance_count; instance++)
        for (uint32_t i = 0; (instance->moves || instance->deforms) && i < instance->mesh->primitive_count;
             i++)
            cost += instance->mesh->primitives[i].vertex_count;
    return cost;
}

static bool find_height(const Scene *scene, Ground *ground, Error *error) {
    double start, end, budget = 2 * BUDGET;
    summary_time_range(scene->graph->summary, ground->playing, &start, &end);
    double first = floor(start * ground->fps), frames = ceil(end * ground->fps) - first;
    for (uint32_t step = 0, steps = 0; step <= steps; step++) {
        double frame = step ? first + round(frames * step / steps) : first;
        Arrangement *arrangement =
            arrangement_new(scene, ground->playing, frame / ground->fps, &TRANSFORM_IDENTITY, error);
        if (!arrangement)
            return false;
        for (const Instance *instance = arrangement->instances;
             instance < arrangement->instances + arrangement->instance_count; instance++)
            if (!step || instance->moves || instance->deforms)
                ground->height = lower_to_instance(ground->height, scene, instance, &budget);
        if (!step)
            steps = (uint32_t)fmin(frames, ceil(BUDGET / (1 + posing_cost(scene, arrangement))));
        arrangement_free(arrangement);
    }
    return true;
}

bool ground_height(const Scene *scene, uint32_t playing, double fps, double *height, Error *error) {
    SceneGraph *graph = scene->graph;
    Ground wanted = {playing, fps, INFINITY};
    pthread_mutex_lock(&graph->lock);
    bool found = graph->ground.playing == playing && graph->ground.fps == fps;
    if (!found && (found = find_height(scene, &wanted, error)))
        graph->ground = wanted;
    *height = graph->ground.height;
    pthread_mutex_unlock(&graph->lock);
    return found;
}
