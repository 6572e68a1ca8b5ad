#include "common/scene/arrangement.h"

#include <string.h>

#include "common/scene/graph.h"
#include "common/scene/limits.h"

typedef struct DeformedMesh {
    Mesh mesh;
    Geometry *geometries;
} DeformedMesh;

/* An arrangement in the making, and what it is made from. */
typedef struct Stage {
    Arrangement *arrangement;
    const Scene *scene;
    double time;
    const Transform *lamp_turn;
} Stage;

/* The object's morph weights now, or NULL where they are all zero at every frame. */
static double *morph_weights(const Stage *stage, uint32_t index) {
    const SceneObject *object = &stage->scene->graph->objects[index];
    const Track *track = stage->arrangement->states[index].tracks[PROPERTY_WEIGHTS];
    uint32_t count = stage->scene->graph->shapes[object->mesh]->target_count;
    bool morphs = track;
    for (uint32_t i = 0; i < count; i++)
        morphs |= object->weights[i] != 0;
    if (!morphs)
        return NULL;
    double *weights = memory_copy(object->weights, count * sizeof *weights);
    if (track)
        track_sample(track, stage->time, weights);
    return weights;
}

/* Only its joints place a skinned mesh. Its vertices are kept near the first, where floats are exact enough,
 * and are mirrored where its object is, which keeps their winding. This sets `to_world` to undo both. */
static Transform *joint_transforms(const Stage *stage, const Skin *skin, Transform *to_world) {
    double mirror = transform_determinant(to_world) < 0 ? -1 : 1;
    Vector origin = transform_column(&stage->arrangement->states[skin->joints[0]].to_world, 3);
    *to_world = (Transform){{{mirror, 0, 0, origin.x}, {0, 1, 0, origin.y}, {0, 0, 1, origin.z}}};
    Transform from_world = {{{mirror, 0, 0, -mirror * origin.x}, {0, 1, 0, -origin.y}, {0, 0, 1, -origin.z}}};
    Transform *joints = NEW_ARRAY(Transform, skin->joint_count);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        Transform joint =
            transform_multiply(&from_world, &stage->arrangement->states[skin->joints[i]].to_world);
        joints[i] = transform_multiply(&joint, &skin->inverse_binds[i]);
    }
    return joints;
}

static DeformedMesh *deform(const Stage *stage, uint32_t index, const double *weights,
                            const Transform *joints) {
    const Mesh *mesh = &stage->scene->meshes[index];
    DeformedMesh *deformed = NEW(DeformedMesh);
    deformed->mesh = *mesh;
    deformed->mesh.primitives = memory_copy(mesh->primitives, mesh->primitive_count * sizeof(Primitive));
    deformed->geometries = NEW_ARRAY(Geometry, mesh->primitive_count);
    deformed->mesh.bounds = BOX_EMPTY;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        Geometry *geometry = &deformed->geometries[i];
        *geometry = geometry_deform(&stage->scene->graph->shapes[index]->geometries[i], weights, joints);
        geometry_expose(geometry, &deformed->mesh.primitives[i]);
        deformed->mesh.bounds = box_union(deformed->mesh.bounds, geometry_bounds(geometry));
    }
    ARRAY_PUSH(&stage->arrangement->deformed, deformed);
    return deformed;
}

static bool within_limit(Vector v) {
    return fabs(v.x) <= LIMIT_MAGNITUDE && fabs(v.y) <= LIMIT_MAGNITUDE && fabs(v.z) <= LIMIT_MAGNITUDE;
}

static bool too_far(const Stage *stage, uint32_t index, Error *error) {
    const char *name = stage->scene->graph->objects[index].name;
    error_set(error, ERROR_INPUT, "at %g s it reaches past %g, the limit for a coordinate", stage->time,
              LIMIT_MAGNITUDE);
    return name ? error_prefix(error, "%s", name) : error_prefix(error, "objects[%u]", index);
}

static bool add_instances(const Stage *stage, uint32_t index, Error *error) {
    const SceneGraph *graph = stage->scene->graph;
    const SceneObject *object = &graph->objects[index];
    const Mesh *mesh = &stage->scene->meshes[object->mesh];
    bool lamp = graph->lamps[object->mesh];
    const ObjectState *state = &stage->arrangement->states[index];
    Instance instance = {mesh, state->to_world, index, .moves = state->moves || mesh->changes || lamp,
                         .varies = state->varies || mesh->changes};
    double *weights = morph_weights(stage, index);
    Transform *joints = object->skin == NO_INDEX
                            ? NULL
                            : joint_transforms(stage, &graph->skins[object->skin], &instance.to_world);
    if (weights || joints) {
        instance.mesh = &deform(stage, object->mesh, weights, joints)->mesh;
        instance.moves |= joints != NULL;
        instance.deforms = true;
    }
    free(weights);
    free(joints);
    if (lamp)
        instance.to_world = transform_multiply(stage->lamp_turn, &instance.to_world);
    /* Every frame has the same instances, so one that is hidden shrinks to a point. */
    for (int row = 0; row < 3 && state->hidden; row++)
        memset(instance.to_world.rows[row], 0, 3 * sizeof(double));

    for (uint32_t i = 0; i < object->copy_count; i++) {
        Instance *copy = &stage->arrangement->instances[stage->arrangement->instance_count++];
        *copy = instance;
        if (object->copies)
            copy->to_world = transform_multiply(&instance.to_world, &object->copies[i]);
        Box placed = box_transform(instance.mesh->bounds, &copy->to_world);
        if (!within_limit(placed.lower) || !within_limit(placed.upper))
            return too_far(stage, index, error);
        if (!lamp && !state->hidden)
            stage->arrangement->bounds = box_union(stage->arrangement->bounds, placed);
    }
    return true;
}

static bool place_meshes(const Stage *stage, Error *error) {
    const SceneGraph *graph = stage->scene->graph;
    stage->arrangement->instances = NEW_ARRAY(Instance, graph->summary->instances);
    for (uint32_t i = 0; i < graph->object_count; i++) {
        for (int column = 0; column < 4; column++)
            if (graph->objects[i].occupied &&
                !within_limit(transform_column(&stage->arrangement->states[i].to_world, column)))
                return too_far(stage, i, error);
        if (graph->objects[i].mesh != NO_INDEX && !add_instances(stage, i, error))
            return false;
    }
    return true;
}

Arrangement *arrangement_new(const Scene *scene, uint32_t playing, double time, const Transform *lamp_turn,
                             Error *error) {
    Arrangement *arrangement = NEW(Arrangement);
    *arrangement = (Arrangement){.bounds = BOX_EMPTY, .states = graph_animate(scene->graph, playing, time)};
    if (!place_meshes(&(Stage){arrangement, scene, time, lamp_turn}, error)) {
        arrangement_free(arrangement);
        return NULL;
    }
    if (box_is_empty(arrangement->bounds))
        arrangement->bounds = (Box){0};
    return arrangement;
}

void arrangement_free(Arrangement *arrangement) {
    if (!arrangement)
        return;
    for (size_t i = 0; i < arrangement->deformed.count; i++) {
        DeformedMesh *deformed = arrangement->deformed.items[i];
        for (uint32_t primitive = 0; primitive < deformed->mesh.primitive_count; primitive++)
            geometry_clear(&deformed->geometries[primitive]);
        free(deformed->geometries);
        free(deformed->mesh.primitives);
        free(deformed);
    }
    free(arrangement->deformed.items);
    free(arrangement->states);
    free(arrangement->instances);
    free(arrangement);
}
