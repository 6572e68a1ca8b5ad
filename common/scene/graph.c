#include "common/scene/graph.h"

#include <string.h>

static Transform local_transform(const SceneObject *object, ObjectState *state, double time) {
    double values[PROPERTY_WEIGHTS][4];
    memcpy(values[PROPERTY_TRANSLATION], object->translation, sizeof object->translation);
    memcpy(values[PROPERTY_ROTATION], object->rotation, sizeof object->rotation);
    memcpy(values[PROPERTY_SCALE], object->scale, sizeof object->scale);
    bool driven = false;
    for (Property property = 0; property < PROPERTY_WEIGHTS; property++)
        if (state->tracks[property]) {
            track_sample(state->tracks[property], time, values[property]);
            driven = state->moves = true;
        }
    if (object->matrix && !driven)
        return *object->matrix;
    return transform_compose(values[PROPERTY_TRANSLATION], values[PROPERTY_ROTATION], values[PROPERTY_SCALE]);
}

static bool is_hidden(const SceneObject *object, ObjectState *state, double time) {
    double visible = !object->hidden;
    if (state->tracks[PROPERTY_VISIBLE]) {
        track_sample(state->tracks[PROPERTY_VISIBLE], time, &visible);
        state->moves = true;
    }
    return visible == 0;
}

ObjectState *graph_animate(const SceneGraph *graph, uint32_t playing, double time) {
    ObjectState *states = NEW_ARRAY(ObjectState, graph->object_count);
    for (uint32_t index = 0; index < graph->animation_count; index++) {
        const Animation *animation = &graph->animations[index];
        for (size_t i = 0; i < animation->tracks.count && animation_plays(graph->summary, index, playing);
             i++) {
            const Track *track = &animation->tracks.items[i];
            states[track->object].tracks[track->property] = track;
        }
    }
    for (uint32_t i = 0; i < graph->object_count; i++) {
        const SceneObject *object = &graph->objects[graph->order[i]];
        ObjectState *state = &states[graph->order[i]];
        state->moves = state->varies = object->moves;
        state->to_world = local_transform(object, state, time);
        state->hidden = is_hidden(object, state, time);
        if (object->parent != NO_INDEX) {
            state->hidden |= states[object->parent].hidden;
            state->to_world = transform_multiply(&states[object->parent].to_world, &state->to_world);
            state->moves |= states[object->parent].moves;
            state->varies |= states[object->parent].varies;
        }
    }
    return states;
}

bool graph_drive(const SceneGraph *graph, uint32_t playing, double time, const NodeType *type, void *items,
                 uint32_t first, uint32_t count) {
    size_t size = type == NODE_TYPE(Material) ? sizeof(Material)
                  : type == NODE_TYPE(Lamp)   ? sizeof(Light)
                                              : sizeof(Camera);
    bool driven = false;
    for (uint32_t index = 0; index < graph->animation_count; index++) {
        const Animation *animation = &graph->animations[index];
        for (size_t i = 0;
             i < animation->value_tracks.count && animation_plays(graph->summary, index, playing); i++) {
            const ValueTrack *track = &animation->value_tracks.items[i];
            if (track->type != type || track->index < first || track->index - first >= count)
                continue;
            if (items)
                value_track_apply(track, time, (char *)items + (track->index - first) * size);
            driven = true;
        }
    }
    return driven;
}

Camera graph_camera(const SceneGraph *graph, uint32_t playing, double time, uint32_t index) {
    Camera camera = graph->cameras[index].camera;
    graph_drive(graph, playing, time, NODE_TYPE(Camera), &camera, index, 1);
    return camera;
}

static void free_animation(Animation *animation) {
    for (size_t i = 0; i < animation->tracks.count; i++) {
        free(animation->tracks.items[i].times);
        free(animation->tracks.items[i].values);
    }
    for (size_t i = 0; i < animation->value_tracks.count; i++) {
        free(animation->value_tracks.items[i].keys.times);
        free(animation->value_tracks.items[i].keys.values);
    }
    free(animation->tracks.items);
    free(animation->value_tracks.items);
}

void graph_free(SceneGraph *graph) {
    for (uint32_t i = 0; i < graph->object_count; i++) {
        free(graph->objects[i].name);
        free(graph->objects[i].matrix);
        free(graph->objects[i].weights);
        free(graph->objects[i].copies);
        free(graph->objects[i].steps);
        attribute_list_free(graph->objects[i].attributes);
        attribute_list_free(graph->objects[i].copy_attributes);
    }
    for (uint32_t i = 0; i < graph->skin_count; i++) {
        free(graph->skins[i].joints);
        free(graph->skins[i].inverse_binds);
    }
    for (uint32_t i = 0; i < graph->animation_count; i++)
        free_animation(&graph->animations[i]);
    for (uint32_t i = 0; i < graph->camera_count; i++)
        free(graph->cameras[i].zoom);
    free(graph->shutter);
    pthread_mutex_destroy(&graph->lock);
    summary_free(graph->summary);
    free(graph->name);
    free(graph->objects);
    free(graph->order);
    free((void *)graph->shapes);
    free(graph->lamps);
    free((void *)graph->pack_hashes.items);
    free((void *)graph->images);
    free(graph->skins);
    free(graph->cameras);
    free(graph->lights);
    free(graph->animations);
    free(graph);
}
