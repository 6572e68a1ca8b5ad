/* Skins, and the tracks that move objects over time. */
#include "common/scene/loading.h"

static bool load_skin(Loading *loading, const SkinNode *node, Skin *skin) {
    skin->joint_count = node->joints.count;
    if (!load_array(loading, &node->joints, skin->joint_count, &skin->joints))
        return false;
    if (node->inverse_binds.count)
        return load_array(loading, &node->inverse_binds, skin->joint_count, &skin->inverse_binds);
    if (!load_spend(loading, skin->joint_count * sizeof(Transform)))
        return false;
    skin->inverse_binds = NEW_ARRAY(Transform, skin->joint_count);
    for (uint32_t i = 0; i < skin->joint_count; i++)
        skin->inverse_binds[i] = TRANSFORM_IDENTITY;
    return true;
}

bool load_skins(Loading *loading) {
    SceneGraph *graph = loading->graph;
    graph->skin_count = loading->nodes->skins.count;
    graph->skins = NEW_ARRAY(Skin, graph->skin_count);
    for (uint32_t i = 0; i < graph->skin_count; i++)
        if (!load_skin(loading, &loading->nodes->skins.items[i], &graph->skins[i]))
            return node_error_at(loading->error, "skins", i, NULL);
    return true;
}

/* The numbers in one of the track's values: 0 where it has nothing to drive. */
static uint32_t track_width(const SceneGraph *graph, const TrackNode *node) {
    if (node->property != PROPERTY_WEIGHTS)
        return node->property == PROPERTY_ROTATION ? 4 : 3;
    uint32_t mesh = graph->objects[node->object].mesh;
    return mesh == NO_INDEX ? 0 : graph->shapes[mesh]->target_count;
}

static bool load_track(Loading *loading, const TrackNode *node, Track *track) {
    *track = (Track){node->object, node->property, node->interpolation, node->times.count,
                     .width = track_width(loading->graph, node)};
    if (!track->width)
        return error_set(loading->error, ERROR_INPUT, "property: its object has no morph targets");
    size_t values =
        (size_t)track->key_count * track->width * (node->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (!(track->times = load_elements(loading, &node->times, track->key_count)) ||
        !(track->values = load_elements(loading, &node->values, values)))
        return false;
    for (uint32_t key = 1; key < track->key_count; key++)
        if (track->times[key] < track->times[key - 1])
            return error_set(loading->error, ERROR_INPUT, "times: key %u is earlier than the one before it",
                             key);
    return true;
}

/* Files hold either one animation for each object, meant to play together, or alternatives for the same
 * objects. `driven` has, for each object, the properties that the default animations so far drive. */
static bool claim_for_default(const Animation *animation, bool (*driven)[PROPERTY_COUNT]) {
    const Track *tracks = animation->tracks.items;
    for (size_t i = 0; i < animation->tracks.count; i++)
        if (driven[tracks[i].object][tracks[i].property])
            return false;
    for (size_t i = 0; i < animation->tracks.count; i++)
        driven[tracks[i].object][tracks[i].property] = true;
    return animation->tracks.count > 0;
}

static bool load_animation(Loading *loading, const AnimationNode *node, Animation *animation,
                           bool (*driven)[PROPERTY_COUNT]) {
    double start = 0, end = 0;
    for (size_t i = 0; i < node->tracks.count; i++) {
        ARRAY_PUSH(&animation->tracks, (Track){0});
        Track *track = &animation->tracks.items[i];
        if (!load_track(loading, &node->tracks.items[i], track))
            return node_error_at(loading->error, "tracks", i, NULL);
        start = i ? fmin(start, track->times[0]) : track->times[0];
        end = i ? fmax(end, track->times[track->key_count - 1]) : track->times[track->key_count - 1];
    }
    ARRAY_PUSH(&loading->summary->animations,
               (AnimationSummary){load_name(node->name), start, end, claim_for_default(animation, driven)});
    return true;
}

bool load_animations(Loading *loading) {
    SceneGraph *graph = loading->graph;
    graph->animation_count = loading->nodes->animations.count;
    graph->animations = NEW_ARRAY(Animation, graph->animation_count);
    bool(*driven)[PROPERTY_COUNT] = memory_new(graph->object_count, sizeof *driven);
    bool loaded = true;
    for (uint32_t i = 0; i < graph->animation_count && loaded; i++) {
        const AnimationNode *node = &loading->nodes->animations.items[i];
        loaded = load_animation(loading, node, &graph->animations[i], driven) ||
                 node_error_at(loading->error, "animations", i, node->name);
    }
    free(driven);
    return loaded;
}
