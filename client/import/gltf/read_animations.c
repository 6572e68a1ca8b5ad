/* Skins, and animations. */
#include <string.h>

#include "client/import/gltf/accessor.h"
#include "client/import/gltf/blender_lamps.h"
#include "client/import/gltf/pointers.h"
#include "common/scene/transform.h"

/* Empty where the skin has none. */
static NodeArray read_inverse_binds(Reader *reader, const json_t *json, uint32_t joint_count) {
    Accessor accessor;
    if (!json_object_get(json, "inverseBindMatrices") ||
        !accessor_open(reader->container, json, "inverseBindMatrices", 16, 16, &accessor))
        return (NodeArray){0};
    if (accessor.count < joint_count)
        document_fail(reader->document, json, "inverseBindMatrices", "there are %u for %u joints",
                      accessor.count, joint_count);
    NodeArray floats = accessor_read(reader->container, &accessor, (Selection){.count = joint_count}, 16, 0);
    Transform *matrices = SCRATCH_ARRAY(reader, Transform, floats.count);
    for (size_t i = 0; i < floats.count; i++) {
        double columns[16];
        for (int entry = 0; entry < 16; entry++)
            columns[entry] = ((const float *)floats.data)[i * 16 + entry];
        matrices[i] = transform_from_matrix(columns);
    }
    return (NodeArray){matrices, .count = floats.count};
}

static void read_skin(Reader *reader, const json_t *json) {
    Document *document = reader->document;
    uint32_t count = json_array_size(get_array(document, json, "joints"));
    if (!count)
        document_fail(document, json, "joints", "a skin needs at least one");
    uint32_t *joints = SCRATCH_ARRAY(reader, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        joints[i] = get_index_at(document, json, "joints", i, reader->node_count);
    SkinNode skin = NODE_DEFAULT(Skin);
    skin.joints = (NodeArray){joints, .count = count};
    skin.inverse_binds = read_inverse_binds(reader, json, count);
    reader_add(reader, NODE_TYPE(Skin), &skin);
}

bool read_skins(Reader *reader) {
    for (size_t i = 0; i < document_count(reader->document, "skins") && !reader->document->failed; i++)
        read_skin(reader, reader_begin(reader, "skins", i, "skeleton"));
    return !reader->document->failed;
}

/* The numbers in one of the track's values: 0 where it has nothing to drive. */
static uint32_t track_width(const Reader *reader, const TrackNode *track) {
    if (track->property == PROPERTY_VISIBLE)
        return 1;
    if (track->property != PROPERTY_WEIGHTS)
        return track->property == PROPERTY_ROTATION ? 4 : 3;
    const GltfMesh *mesh = reader_mesh_of(reader, track->object);
    return mesh ? mesh->target_count : 0;
}

/* A `width` of 0 takes that of the sampler's output. */
static bool read_keys(Reader *reader, const json_t *sampler, uint32_t width, TrackNode *track) {
    static const char *const INTERPOLATIONS[] = {[INTERPOLATION_LINEAR] = "LINEAR",
                                                 [INTERPOLATION_STEP] = "STEP",
                                                 [INTERPOLATION_CUBIC] = "CUBICSPLINE",
                                                 NULL};
    Document *document = reader->document;
    track->interpolation = get_choice(document, sampler, "interpolation", INTERPOLATIONS);
    uint32_t components = track->property == PROPERTY_WEIGHTS ? 1 : width;
    Accessor input, output;
    if (!accessor_open(reader->container, sampler, "input", 1, 1, &input) ||
        !accessor_open(reader->container, sampler, "output", components ? components : 1,
                       components ? components : 4, &output))
        return false;
    if (!width)
        width = components = output.components;
    size_t needed =
        (size_t)input.count * (width / components) * (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (!input.count)
        return document_fail(document, sampler, "input", "it has no keys");
    if (output.count < needed || (output.count > needed && track->property == PROPERTY_WEIGHTS))
        return document_fail(document, sampler, "output", "it has %u values where %u keys need %zu",
                             output.count, input.count, needed);
    track->times = accessor_read_all(reader->container, &input);
    track->values = accessor_read(reader->container, &output, (Selection){.count = needed}, components, 0);
    track->values.count *= components;
    const float *times = track->times.data;
    for (uint32_t key = 1; key < track->times.count; key++)
        if (times[key] < times[key - 1])
            return document_fail(document, sampler, "input", "key %u is earlier than the one before it", key);
    return !document->failed;
}

/* What a channel's path, or the end of its pointer, calls each. */
static const char *const PATHS[] = {[PROPERTY_TRANSLATION] = "translation",
                                    [PROPERTY_ROTATION] = "rotation",
                                    [PROPERTY_SCALE] = "scale",
                                    [PROPERTY_WEIGHTS] = "weights",
                                    [PROPERTY_VISIBLE] = VISIBILITY_POINTER,
                                    NULL};

/* False where the channel drives no property of a node. */
static bool aim_track(Reader *reader, const json_t *channel, TrackNode *track) {
    Document *document = reader->document;
    const json_t *target = get_object(document, channel, "target");
    const char *pointer = pointer_of(document, channel), *rest;
    if (!pointer) {
        track->object = get_index(document, target, "node", reader->node_count);
        if (track->object == NO_INDEX) /* an extension's, which has had its warning */
            return false;
        document_require(document, target, "path");
        track->property = get_choice(document, target, "path", PATHS);
        return !document->failed;
    }
    track->object = pointer_index(pointer, "/nodes/", reader->node_count, &rest);
    for (track->property = 0; track->object != NO_INDEX && PATHS[track->property]; track->property++)
        if (strcmp(rest, PATHS[track->property]) == 0)
            return true;
    return false;
}

/* A copy of the channel's values. */
static float *pointer_values(Reader *reader, const Pointer *pointer, NodeArray values) {
    float *copy =
        container_scratch(reader->container, memory_copy(values.data, values.count * sizeof(float)));
    bool is_intensity = strcmp(pointer->key, "intensity") == 0;
    double scale =
        is_intensity ? blender_key_scale(reader->document, pointer->subject, copy, values.count) : 1;
    for (size_t i = 0; i < values.count; i++)
        copy[i] = (float)(copy[i] * scale);
    return copy;
}

static void read_pointer(Reader *reader, const char *text, const json_t *sampler, Pointers *pointers) {
    Pointer pointer;
    TrackNode track = NODE_DEFAULT(Track);
    if (!pointer_resolve(reader, text, &pointer)) {
        summary_warn(reader->summary, "the animation of %s is left out", text);
    } else if (read_keys(reader, sampler, 0, &track)) {
        size_t values = track.times.count * (track.interpolation == INTERPOLATION_CUBIC ? 3 : 1);
        pointer.keys = (Track){.interpolation = track.interpolation,
                               .key_count = track.times.count,
                               .width = track.values.count / values,
                               .times = (float *)track.times.data,
                               .values = pointer_values(reader, &pointer, track.values)};
        ARRAY_PUSH(pointers, pointer);
    }
}

static void read_channel(Reader *reader, const json_t *json, const json_t *samplers, AnimationNode *animation,
                         Pointers *pointers) {
    Document *document = reader->document;
    TrackNode track = NODE_DEFAULT(Track);
    bool drives_node = aim_track(reader, json, &track);
    const char *pointer = pointer_of(document, json);
    if ((!drives_node && !pointer) || !document_require(document, json, "sampler"))
        return;
    const json_t *sampler =
        json_array_get(samplers, get_index(document, json, "sampler", json_array_size(samplers)));
    uint32_t width = drives_node ? track_width(reader, &track) : 0;
    if (!drives_node)
        read_pointer(reader, pointer, sampler, pointers);
    else if (width && read_keys(reader, sampler, width, &track))
        ARRAY_PUSH(&animation->tracks, track);
}

static void read_animation(Reader *reader, const json_t *json) {
    const json_t *channels = get_objects(reader->document, json, "channels");
    const json_t *samplers = get_objects(reader->document, json, "samplers");
    AnimationNode animation = NODE_DEFAULT(Animation);
    Pointers pointers = {0};
    animation.name = get_name(json);
    for (size_t i = 0; i < json_array_size(channels) && !reader->document->failed; i++)
        read_channel(reader, json_array_get(channels, i), samplers, &animation, &pointers);
    pointers_sample(reader, &pointers, &animation);
    reader_add(reader, NODE_TYPE(Animation), &animation);
    free(animation.tracks.items);
    free(animation.value_tracks.items);
    free(pointers.items);
}

bool read_animations(Reader *reader) {
    for (size_t i = 0; i < document_count(reader->document, "animations") && !reader->document->failed; i++)
        read_animation(reader, reader_begin(reader, "animations", i, "animation"));
    return !reader->document->failed;
}
