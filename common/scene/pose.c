#include "common/scene/pose.h"

#include <string.h>

#include "common/scene/graph.h"
#include "common/scene/limits.h"

typedef struct DeformedMesh {
    Mesh mesh;
    Geometry *geometries;
    Box bounds;
} DeformedMesh;

/* A Pose is the start of one of these. */
typedef struct Staging {
    Pose pose;
    const Scene *scene;
    double time;
    NodeState *states;
    Transform turn; /* what the turntable does to all but the model */
    ARRAY(DeformedMesh *) deformed;
    Box bounds;
} Staging;

static Staging *staging_new(const Scene *scene, uint32_t playing, double time) {
    Staging *staging = NEW(Staging);
    *staging = (Staging){.pose = {.playing = playing, .ground_height = INFINITY},
                         .scene = scene,
                         .time = time,
                         .turn = TRANSFORM_IDENTITY,
                         .bounds = BOX_EMPTY};
    staging->states = graph_animate(scene->graph, playing, time);
    return staging;
}

void pose_free(Pose *pose) {
    if (!pose)
        return;
    Staging *staging = (Staging *)pose;
    for (size_t i = 0; i < staging->deformed.count; i++) {
        DeformedMesh *deformed = staging->deformed.items[i];
        for (uint32_t primitive = 0; primitive < deformed->mesh.primitive_count; primitive++)
            geometry_clear(&deformed->geometries[primitive]);
        free(deformed->geometries);
        free(deformed->mesh.primitives);
        free(deformed);
    }
    free(staging->deformed.items);
    free(staging->states);
    free(pose->instances);
    free(pose->lights);
    free(staging);
}

/* The node's morph weights now, or NULL where they are all zero at every frame. */
static double *morph_weights(const Staging *staging, uint32_t index) {
    const Node *node = &staging->scene->graph->nodes[index];
    const Channel *channel = staging->states[index].channels[PART_WEIGHTS];
    uint32_t count = staging->scene->graph->shapes[node->mesh].target_count;
    bool morphs = channel;
    for (uint32_t i = 0; i < count; i++)
        morphs |= node->weights[i] != 0;
    if (!morphs)
        return NULL;
    double *weights = memory_copy(node->weights, count * sizeof *weights);
    if (channel)
        channel_sample(channel, staging->time, weights);
    return weights;
}

/* Only its joints place a skinned mesh. Its vertices are kept near the first, where floats are exact enough,
 * and are mirrored where its node is, which keeps their winding. This sets `to_world` to undo both. */
static Transform *joint_transforms(const Staging *staging, const Skin *skin, Transform *to_world) {
    double mirror = transform_determinant(to_world) < 0 ? -1 : 1;
    Vector origin = transform_column(&staging->states[skin->joints[0]].to_world, 3);
    *to_world = (Transform){{{mirror, 0, 0, origin.x}, {0, 1, 0, origin.y}, {0, 0, 1, origin.z}}};
    Transform from_world = {{{mirror, 0, 0, -mirror * origin.x}, {0, 1, 0, -origin.y}, {0, 0, 1, -origin.z}}};
    Transform *joints = NEW_ARRAY(Transform, skin->joint_count);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        Transform joint = transform_multiply(&from_world, &staging->states[skin->joints[i]].to_world);
        joints[i] = transform_multiply(&joint, &skin->inverse_binds[i]);
    }
    return joints;
}

static DeformedMesh *deform(Staging *staging, uint32_t index, const double *weights,
                            const Transform *joints) {
    const Mesh *mesh = &staging->scene->meshes[index];
    DeformedMesh *deformed = NEW(DeformedMesh);
    deformed->mesh = *mesh;
    deformed->mesh.primitives = memory_copy(mesh->primitives, mesh->primitive_count * sizeof(Primitive));
    deformed->geometries = NEW_ARRAY(Geometry, mesh->primitive_count);
    deformed->bounds = BOX_EMPTY;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        Geometry *geometry = &deformed->geometries[i];
        *geometry = geometry_deform(&staging->scene->graph->shapes[index].geometries[i], weights, joints);
        geometry_expose(geometry, &deformed->mesh.primitives[i]);
        deformed->bounds = box_union(deformed->bounds, geometry_bounds(geometry));
    }
    ARRAY_PUSH(&staging->deformed, deformed);
    return deformed;
}

static bool within_limit(Vector v) {
    return fabs(v.x) <= LIMIT_MAGNITUDE && fabs(v.y) <= LIMIT_MAGNITUDE && fabs(v.z) <= LIMIT_MAGNITUDE;
}

static bool too_far(const Staging *staging, uint32_t node, Error *error) {
    return error_set(error, ERROR_INPUT, "nodes[%u]: at %g s it reaches past %g, the limit for a coordinate",
                     node, staging->time, LIMIT_MAGNITUDE);
}

static bool add_instances(Staging *staging, uint32_t index, Error *error) {
    const SceneGraph *graph = staging->scene->graph;
    const Node *node = &graph->nodes[index];
    const MeshShape *shape = &graph->shapes[node->mesh];
    const NodeState *state = &staging->states[index];
    Instance instance = {&staging->scene->meshes[node->mesh], state->to_world, state->moves || shape->lamp,
                         false};
    Box bounds = shape->bounds;
    double *weights = morph_weights(staging, index);
    Transform *joints =
        node->skin == NONE ? NULL : joint_transforms(staging, &graph->skins[node->skin], &instance.to_world);
    if (weights || joints) {
        const DeformedMesh *deformed = deform(staging, node->mesh, weights, joints);
        instance = (Instance){&deformed->mesh, instance.to_world, instance.moves || joints, true};
        bounds = deformed->bounds;
    }
    free(weights);
    free(joints);
    if (shape->lamp)
        instance.to_world = transform_multiply(&staging->turn, &instance.to_world);

    for (uint32_t i = 0; i < node->copy_count; i++) {
        Instance *copy = &staging->pose.instances[staging->pose.instance_count++];
        *copy = instance;
        if (node->copies)
            copy->to_world = transform_multiply(&instance.to_world, &node->copies[i]);
        Box placed = box_transform(bounds, &copy->to_world);
        if (!within_limit(placed.lower) || !within_limit(placed.upper))
            return too_far(staging, index, error);
        if (!shape->lamp)
            staging->bounds = box_union(staging->bounds, placed);
    }
    return true;
}

static bool place_meshes(Staging *staging, Error *error) {
    const SceneGraph *graph = staging->scene->graph;
    staging->pose.instances = NEW_ARRAY(Instance, graph->summary->instances);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        for (int column = 0; column < 4; column++)
            if (graph->nodes[i].shown &&
                !within_limit(transform_column(&staging->states[i].to_world, column)))
                return too_far(staging, i, error);
        if (graph->nodes[i].mesh != NONE && !add_instances(staging, i, error))
            return false;
    }
    return true;
}

Pose *pose_meshes(const Scene *scene, uint32_t playing, double time, Box *bounds, Error *error) {
    Staging *staging = staging_new(scene, playing, time);
    if (!place_meshes(staging, error)) {
        pose_free(&staging->pose);
        return NULL;
    }
    *bounds = box_is_empty(staging->bounds) ? (Box){0} : staging->bounds;
    return &staging->pose;
}

Light light_transform(Light light, const Transform *to_world) {
    vector_to_doubles(transform_column(to_world, 3), light.position);
    vector_to_doubles(vector_unit(vector_scale(transform_column(to_world, 2), -1), (Vector){0, 0, -1}),
                      light.direction);
    return light;
}

static void place_lights(Staging *staging, double scale) {
    const SceneGraph *graph = staging->scene->graph;
    staging->pose.lights = NEW_ARRAY(Light, graph->summary->lights);
    for (uint32_t i = 0; i < graph->node_count && scale > 0; i++) {
        if (graph->nodes[i].light == NONE)
            continue;
        Transform to_world = transform_multiply(&staging->turn, &staging->states[i].to_world);
        Light light = light_transform(graph->lights[graph->nodes[i].light], &to_world);
        vector_to_doubles(vector_scale(VECTOR_FROM(light.intensity), scale), light.intensity);
        staging->pose.lights[staging->pose.light_count++] = light;
    }
}

/* The model seems to turn anticlockwise from above, about the middle of its bounds. */
static void set_turntable(Staging *staging, uint32_t frames, int32_t frame) {
    int64_t step = ((int64_t)frame % frames + frames) % frames;
    double angle = -2 * M_PI * (double)step / frames;
    Vector axis = box_centre(staging->scene->graph->bounds);
    Transform turn = {{{cos(angle), 0, sin(angle), 0}, {0, 1, 0, 0}, {-sin(angle), 0, cos(angle), 0}}};
    Vector offset = vector_subtract(axis, transform_direction(&turn, axis));
    turn.rows[0][3] = offset.x;
    turn.rows[2][3] = offset.z;
    staging->turn = turn;
    staging->pose.environment_rotation = angle;
}

static bool place_camera(Staging *staging, const Settings *settings, const View *view, uint32_t index,
                         uint32_t playing, Error *error) {
    const SceneGraph *graph = staging->scene->graph;
    Camera camera;
    if (index != SUMMARY_NONE) {
        uint32_t node = graph->camera_nodes.items[index];
        camera = camera_transform(graph->cameras[graph->nodes[node].camera], &staging->states[node].to_world);
    } else if (view->kind == VIEW_POSE || view->kind == VIEW_RELATIVE_POSE) {
        camera = camera_from_view(view, graph->bounds);
    } else if (!camera_frame_scene(staging->scene, settings, playing, &camera, error)) {
        return false;
    }
    camera_set_lens(&camera, settings, graph->bounds);
    staging->pose.camera = camera_transform(camera, &staging->turn);
    return true;
}

/* A hash of all that place_meshes reads besides the scene. */
static Hash motion_of(const Staging *staging) {
    Hash parts[] = {hash_of(&staging->time, sizeof staging->time),
                    hash_of(&staging->turn, sizeof staging->turn)};
    return hash_of(parts, sizeof parts);
}

Pose *pose_new(const Scene *scene, const Settings *settings, const Shot *shot, int32_t frame, Error *error) {
    const SceneSummary *summary = scene->graph->summary;
    uint32_t camera, variant, playing;
    if (!summary_find_camera(summary, &shot->view, &camera, error) ||
        !summary_find_variant(summary, shot->variant, &variant, error) ||
        !summary_find_animation(summary, settings->animation, &playing, error)) {
        error_prefix(error, "%s", scene->graph->name);
        return NULL;
    }
    /* A turn is seamless only while the model keeps still. */
    if (settings->turntable && playing == PLAY_DEFAULT)
        playing = PLAY_NOTHING;

    Staging *staging = staging_new(scene, playing, frame / settings->fps);
    staging->pose.variant = variant == SUMMARY_NONE ? POSE_NO_VARIANT : variant;
    if (settings->turntable)
        set_turntable(staging, settings->turntable, frame);
    staging->pose.motion = motion_of(staging);
    place_lights(staging, settings->light_scale);
    if (!place_meshes(staging, error) ||
        !place_camera(staging, settings, &shot->view, camera, playing, error) ||
        (settings->ground &&
         !ground_height(scene, playing, settings->fps, &staging->pose.ground_height, error))) {
        error_prefix(error, "%s", scene->graph->name);
        pose_free(&staging->pose);
        return NULL;
    }
    return &staging->pose;
}

EnvironmentKind scene_environment(const Scene *scene, const Settings *settings) {
    if (settings->environment != ENVIRONMENT_DEFAULT)
        return settings->environment;
    /* Lamps and a camera make a shot, which was lit as its maker wanted. Lamps alone are part of a model. */
    const SceneSummary *summary = scene->graph->summary;
    bool lights_itself = summary->lights && summary->cameras.count && settings->light_scale > 0;
    return lights_itself ? ENVIRONMENT_COLOUR : ENVIRONMENT_STUDIO;
}
