#include "client/import/gltf/pointers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "common/scene/value_track.h"

/* A stretch is split until a straight line misses by less than this share of its values, or so many times. */
#define TOLERANCE 1e-4
enum { MAX_SPLITS = 10 };

/* Where it is split. At the very middle, an S-shaped curve would pass for a straight one. */
#define SPLIT_AT 0.45

/* More numbers than a material has, with all its textures. */
enum { MAX_NUMBERS = 64 + 6 * TEXTURE_SLOT_COUNT };

const char *pointer_of(Document *document, const json_t *channel) {
    const json_t *target = get_object(document, channel, "target");
    return get_string(document, get_extension(document, target, "KHR_animation_pointer"), "pointer", NULL);
}

uint32_t pointer_index(const char *pointer, const char *prefix, size_t count, const char **rest) {
    size_t length = strlen(prefix);
    if (!pointer || strncmp(pointer, prefix, length) != 0 || !isdigit((unsigned char)pointer[length]))
        return NO_INDEX;
    char *end;
    unsigned long long index = strtoull(pointer + length, &end, 10);
    *rest = end + (*end == '/');
    return index < count && *end == '/' ? (uint32_t)index : NO_INDEX;
}

static json_t *element_at(const char *pointer, const char *prefix, const json_t *list, const char **rest) {
    return json_array_get(list, pointer_index(pointer, prefix, json_array_size(list), rest));
}

/* Exporters leave out an object whose values are all defaults, though they animate it. A texture that is left
 * out cannot be made up. */
bool pointer_resolve(Reader *reader, const char *text, Pointer *pointer) {
    Document *document = reader->document;
    const char *rest = "";
    json_t *at = element_at(text, "/materials/", document_list(document, "materials"), &rest);
    at = at ? at : element_at(text, "/cameras/", document_list(document, "cameras"), &rest);
    at = at ? at : element_at(text, "/extensions/KHR_lights_punctual/lights/", reader_lights(reader), &rest);
    pointer->subject = at;
    for (const char *slash; json_is_object(at) && (slash = strchr(rest, '/')); rest = slash + 1) {
        char *key = string_format("%.*s", (int)(slash - rest), rest);
        if (!json_object_get(at, key) && !strstr(key, "Texture"))
            json_object_set_new(at, key, json_object());
        at = json_object_get(at, key);
        free(key);
    }
    pointer->holder = at;
    pointer->key = rest;
    /* Only numbers can be animated. */
    json_t *value = json_object_get(at, rest);
    return json_is_object(at) && (!value || json_is_number(value) || json_is_array(value));
}

/* Which of a node's numbers one is. */
typedef struct Number {
    const NodeType *type;
    const NodeField *field;
    uint32_t texture, element;
} Number;

typedef struct Sample {
    float time, values[MAX_NUMBERS];
} Sample;

/* The samples of one node. */
typedef struct Recording {
    Reader *reader;
    const Derived *node;
    Pointers pointers; /* those that lead into its source */
    Number numbers[MAX_NUMBERS];
    size_t number_count;
    ARRAY(float) rows; /* for each key, its time and then its numbers */
} Recording;

static void list_numbers(Recording *recording, const NodeType *type, const void *node, uint32_t texture,
                         Sample *sample) {
    for (const NodeField *field = type->fields; field < type->fields + type->field_count; field++)
        for (uint32_t i = 0; field->kind == NODE_NUMBERS && i < field->width; i++) {
            const void *numbers = node_member(node, field);
            recording->numbers[recording->number_count] = (Number){type, field, texture, i};
            sample->values[recording->number_count++] = field->component_size == sizeof(float)
                                                            ? ((const float *)numbers)[i]
                                                            : (float)((const double *)numbers)[i];
        }
}

/* The material that was written lacks the textures whose images are missing. */
static void list_material(Recording *recording, Sample *sample) {
    const MaterialNode *written = &recording->reader->materials[recording->node->index];
    MaterialNode material = read_material(recording->reader, recording->node->source);
    MaterialNode shown = recording->node->is_unlit_twin ? unlit_twin(&material) : material;
    list_numbers(recording, NODE_TYPE(Material), &shown, 0, sample);
    for (uint32_t i = 0; i < written->textures.count; i++) {
        const TextureNode *texture = &written->textures.items[i];
        for (size_t k = 0; k < material.textures.count; k++)
            texture =
                material.textures.items[k].input == texture->input ? &material.textures.items[k] : texture;
        list_numbers(recording, NODE_TYPE(Texture), texture, i, sample);
    }
    free(material.textures.items);
}

/* The node's numbers, as the document now has them. */
static Sample read_sample(Recording *recording, float time) {
    Sample sample = {.time = time};
    const Derived *node = recording->node;
    recording->number_count = 0;
    if (node->type == NODE_TYPE(Material)) {
        list_material(recording, &sample);
    } else if (node->type == NODE_TYPE(Lamp)) {
        LampNode lamp = read_light(recording->reader->document, node->source);
        list_numbers(recording, node->type, &lamp, 0, &sample);
    } else {
        CameraNode camera = read_camera(recording->reader->document, node->source);
        list_numbers(recording, node->type, &camera, 0, &sample);
    }
    container_spend(recording->reader->container, node->source,
                    (recording->number_count + recording->pointers.count) * sizeof(float));
    return sample;
}

static Sample sample_at(Recording *recording, float time) {
    for (size_t i = 0; i < recording->pointers.count; i++) {
        const Pointer *pointer = &recording->pointers.items[i];
        double values[4];
        track_sample(&pointer->keys, time, values);
        json_t *value = pointer->keys.width == 1 ? json_real(values[0]) : json_array();
        for (uint32_t k = 0; pointer->keys.width > 1 && k < pointer->keys.width; k++)
            json_array_append_new(value, json_real(values[k]));
        json_object_set_new(pointer->holder, pointer->key, value);
    }
    return read_sample(recording, time);
}

static void add_key(Recording *recording, const Sample *sample) {
    ARRAY_PUSH(&recording->rows, sample->time);
    for (size_t i = 0; i < recording->number_count; i++)
        ARRAY_PUSH(&recording->rows, sample->values[i]);
}

static bool lies_between(const Recording *recording, const Sample *from, const Sample *sample,
                         const Sample *to) {
    double share = ((double)sample->time - from->time) / ((double)to->time - from->time);
    for (size_t i = 0; i < recording->number_count; i++) {
        double first = from->values[i], last = to->values[i];
        if (fabs(first + share * (last - first) - sample->values[i]) >
            TOLERANCE * fmax(fabs(first), fabs(last)))
            return false;
    }
    return true;
}

static void add_keys_between(Recording *recording, const Sample *from, const Sample *to, int splits) {
    float time = (float)(from->time + SPLIT_AT * ((double)to->time - from->time));
    if (splits == MAX_SPLITS || time <= from->time || time >= to->time || recording->reader->document->failed)
        return;
    Sample sample = sample_at(recording, time);
    if (lies_between(recording, from, &sample, to))
        return;
    add_keys_between(recording, from, &sample, splits + 1);
    add_key(recording, &sample);
    add_keys_between(recording, &sample, to, splits + 1);
}

static int compare_times(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* At each key of each channel, and just before any at which a value may jump. */
static void add_keys(Recording *recording) {
    ARRAY(float) times = {0};
    for (size_t i = 0; i < recording->pointers.count; i++) {
        const Track *keys = &recording->pointers.items[i].keys;
        for (uint32_t key = 0; key < keys->key_count; key++) {
            ARRAY_PUSH(&times, keys->times[key]);
            if (key &&
                (keys->interpolation == INTERPOLATION_STEP || keys->times[key] == keys->times[key - 1]))
                ARRAY_PUSH(&times, nextafterf(keys->times[key], -INFINITY));
        }
    }
    if (times.count)
        qsort(times.items, times.count, sizeof(float), compare_times);
    Sample last = {0};
    for (size_t i = 0; i < times.count && !recording->reader->document->failed; i++) {
        if (i && times.items[i] == last.time)
            continue;
        Sample sample = sample_at(recording, times.items[i]);
        if (i)
            add_keys_between(recording, &last, &sample, 0);
        add_key(recording, &sample);
        last = sample;
    }
    free(times.items);
}

static NodeArray column(const Recording *recording, size_t index) {
    size_t width = 1 + recording->number_count, count = recording->rows.count / width;
    float *values = SCRATCH_ARRAY(recording->reader, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = recording->rows.items[i * width + index];
    return (NodeArray){values, .count = count};
}

static bool changes(const Recording *recording, size_t number, float at_rest) {
    for (size_t i = 1 + number; i < recording->rows.count; i += 1 + recording->number_count)
        if (recording->rows.items[i] != at_rest)
            return true;
    return false;
}

static void add_track(const Recording *recording, size_t index, AnimationNode *animation) {
    const Number *number = &recording->numbers[index];
    const Derived *node = recording->node;
    if (!value_track_can_drive(number->type, number->field)) {
        summary_warn(recording->reader->summary, "the animation of %s is left out", number->field->name);
        return;
    }
    ValueTrackNode track = NODE_DEFAULT(ValueTrack);
    *(node->type == NODE_TYPE(Material) ? &track.material
      : node->type == NODE_TYPE(Lamp)   ? &track.lamp
                                        : &track.camera) = node->index;
    track.field = number->field->name;
    track.texture = number->texture;
    track.element = number->element;
    track.times = column(recording, 0);
    track.values = column(recording, 1 + index);
    ARRAY_PUSH(&animation->value_tracks, track);
}

/* It leaves the document as it found it. */
static void sample_node(Recording *recording, AnimationNode *animation) {
    const Pointers *pointers = &recording->pointers;
    Sample at_rest = read_sample(recording, 0);
    json_t **originals = NEW_ARRAY(json_t *, pointers->count);
    for (size_t i = 0; i < pointers->count; i++)
        originals[i] = json_incref(json_object_get(pointers->items[i].holder, pointers->items[i].key));
    add_keys(recording);
    for (size_t i = 0; i < pointers->count; i++) {
        json_object_del(pointers->items[i].holder, pointers->items[i].key);
        if (originals[i])
            json_object_set_new(pointers->items[i].holder, pointers->items[i].key, originals[i]);
    }
    free((void *)originals);
    for (size_t i = 0; i < recording->number_count; i++)
        if (changes(recording, i, at_rest.values[i]))
            add_track(recording, i, animation);
}

void pointers_sample(Reader *reader, const Pointers *pointers, AnimationNode *animation) {
    for (size_t i = 0; pointers->count && i < reader->derived.count && !reader->document->failed; i++) {
        Recording recording = {reader, .node = &reader->derived.items[i]};
        for (size_t k = 0; k < pointers->count; k++)
            if (pointers->items[k].subject == recording.node->source)
                ARRAY_PUSH(&recording.pointers, pointers->items[k]);
        if (recording.pointers.count)
            sample_node(&recording, animation);
        free(recording.pointers.items);
        free(recording.rows.items);
    }
}
