/* Skins, and the tracks that change the scene over time. */
#include <jansson.h>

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
    if (node->property == PROPERTY_VISIBLE)
        return 1;
    if (node->property != PROPERTY_WEIGHTS)
        return node->property == PROPERTY_ROTATION ? 4 : 3;
    uint32_t mesh = graph->objects[node->object].mesh;
    return mesh == NO_INDEX ? 0 : graph->shapes[mesh]->target_count;
}

static bool load_keys(Loading *loading, const NodeArray *times, const NodeArray *values, Track *track) {
    size_t count =
        (size_t)track->key_count * track->width * (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (!(track->times = load_elements(loading, times, track->key_count)) ||
        !(track->values = load_elements(loading, values, count)))
        return false;
    for (uint32_t key = 1; key < track->key_count; key++)
        if (track->times[key] < track->times[key - 1])
            return error_set(loading->error, ERROR_INPUT, "times: key %u is earlier than the one before it",
                             key);
    return true;
}

static bool load_track(Loading *loading, const TrackNode *node, Track *track) {
    *track = (Track){node->object, node->property, node->interpolation, node->times.count,
                     .width = track_width(loading->graph, node)};
    if (!track->width)
        return error_set(loading->error, ERROR_INPUT, "property: its object has no morph targets");
    return load_keys(loading, &node->times, &node->values, track);
}

static bool load_value_track(Loading *loading, const ValueTrackNode *node, ValueTrack *track) {
    const NodeField *field = value_track_aim(track, node, loading->nodes, loading->error);
    track->keys = (Track){.interpolation = INTERPOLATION_LINEAR, .key_count = node->times.count, .width = 1};
    if (!field || !load_keys(loading, &node->times, &node->values, &track->keys))
        return false;
    for (uint32_t key = 0; key < track->keys.key_count; key++) {
        float value = track->keys.values[key];
        if (value < (float)field->min || value > (float)field->max ||
            (field->use == NODE_REQUIRED && !isnormal(value)))
            return error_set(loading->error, ERROR_INPUT, "values: key %u is %g, which %s cannot be", key,
                             value, field->name);
    }
    return true;
}

/* What the default animations so far drive. */
typedef struct Driven {
    bool (*properties)[PROPERTY_COUNT]; /* for each object */
    json_t *values;                     /* as keys */
} Driven;

/* Tells whether anything of the animation's was driven before, and with `claim` marks it all as driven. */
static bool overlaps(const Animation *animation, Driven *driven, bool claim) {
    bool found = false;
    for (size_t i = 0; i < animation->tracks.count; i++) {
        const Track *track = &animation->tracks.items[i];
        found |= driven->properties[track->object][track->property];
        driven->properties[track->object][track->property] |= claim;
    }
    for (size_t i = 0; i < animation->value_tracks.count; i++) {
        const ValueTrack *track = &animation->value_tracks.items[i];
        char *key = string_format("%d %u %zu", track->type->number, track->index, track->offset);
        found |= json_object_get(driven->values, key) != NULL;
        if (claim)
            json_object_set_new(driven->values, key, json_null());
        free(key);
    }
    return found;
}

static void widen_to_keys(AnimationSummary *summary, const Track *track, bool is_first) {
    double start = track->times[0], end = track->times[track->key_count - 1];
    summary->start = is_first ? start : fmin(summary->start, start);
    summary->end = is_first ? end : fmax(summary->end, end);
}

static bool load_animation(Loading *loading, const AnimationNode *node, Animation *animation,
                           Driven *driven) {
    AnimationSummary summary = {0};
    size_t count = 0;
    for (size_t i = 0; i < node->tracks.count; i++) {
        ARRAY_PUSH(&animation->tracks, (Track){0});
        if (!load_track(loading, &node->tracks.items[i], &animation->tracks.items[i]))
            return node_error_at(loading->error, "tracks", i, NULL);
        widen_to_keys(&summary, &animation->tracks.items[i], !count++);
    }
    for (size_t i = 0; i < node->value_tracks.count; i++) {
        ARRAY_PUSH(&animation->value_tracks, (ValueTrack){0});
        if (!load_value_track(loading, &node->value_tracks.items[i], &animation->value_tracks.items[i]))
            return node_error_at(loading->error, "value_tracks", i, NULL);
        widen_to_keys(&summary, &animation->value_tracks.items[i].keys, !count++);
    }
    /* Files hold either one animation for each object, meant to play together, or alternatives for the same
     * objects. */
    summary.by_default = count && !overlaps(animation, driven, false);
    overlaps(animation, driven, summary.by_default);
    summary.name = load_name(node->name);
    ARRAY_PUSH(&loading->summary->animations, summary);
    return true;
}

bool load_animations(Loading *loading) {
    SceneGraph *graph = loading->graph;
    graph->animation_count = loading->nodes->animations.count;
    graph->animations = NEW_ARRAY(Animation, graph->animation_count);
    Driven driven = {memory_new(graph->object_count, sizeof *driven.properties), json_object()};
    bool loaded = true;
    for (uint32_t i = 0; i < graph->animation_count && loaded; i++) {
        const AnimationNode *node = &loading->nodes->animations.items[i];
        loaded = load_animation(loading, node, &graph->animations[i], &driven) ||
                 node_error_at(loading->error, "animations", i, node->name);
    }
    free(driven.properties);
    json_decref(driven.values);
    return loaded;
}
