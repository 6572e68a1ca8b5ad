/* Nodes as objects: their transforms, a mesh's skin, morph weights and copies, and lights. */
#include "client/import/gltf/accessor.h"
#include "client/import/gltf/reader.h"
#include "common/scene/limits.h"
#include "common/scene/transform.h"

LampNode read_light(Document *document, const json_t *json) {
    static const char *const TYPES[] = {
        [LIGHT_DIRECTIONAL] = "directional", [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot", NULL};
    document_require(document, json, "type");
    LampNode lamp = NODE_DEFAULT(Lamp);
    lamp.name = get_name(json);
    lamp.kind = get_choice(document, json, "type", TYPES);
    get_numbers(document, json, "color", 3, lamp.intensity);
    double intensity = get_number(document, json, "intensity", 1);
    for (int channel = 0; channel < 3; channel++)
        lamp.intensity[channel] = clamp(lamp.intensity[channel] * intensity, 0, LIMIT_MAGNITUDE);
    lamp.range = clamp(get_number(document, json, "range", 0), 0, LIMIT_MAGNITUDE);
    const json_t *spot = get_object(document, json, "spot"),
                 *sun = get_extension(document, json, "SHEAF_sun");
    lamp.outer_angle = clamp(get_number(document, spot, "outerConeAngle", M_PI / 4), 0, M_PI / 2);
    lamp.inner_angle = clamp(get_number(document, spot, "innerConeAngle", 0), 0, lamp.outer_angle);
    lamp.angular_radius = clamp(get_number(document, sun, "angularRadius", 0), 0, M_PI / 2);
    return lamp;
}

/* Gives its index among the scene's lamps. */
static uint32_t add_lamp(Reader *reader, const json_t *json) {
    LampNode lamp = read_light(reader->document, json);
    uint32_t index = reader_add(reader, NODE_TYPE(Lamp), &lamp);
    ARRAY_PUSH(&reader->derived, (Derived){json, NODE_TYPE(Lamp), .index = index});
    return index;
}

static void read_transform(Reader *reader, const json_t *json, ObjectNode *object) {
    Document *document = reader->document;
    get_numbers(document, json, "translation", 3, object->translation);
    get_numbers(document, json, "rotation", 4, object->rotation);
    get_numbers(document, json, "scale", 3, object->scale);
    double columns[16];
    if (get_numbers(document, json, "matrix", 16, columns)) {
        Transform *matrix = SCRATCH_ARRAY(reader, Transform, 1);
        *matrix = transform_from_matrix(columns);
        object->matrix = (NodeArray){matrix, .count = 1};
    }
}

/* Gives how many times the object draws its mesh. */
static uint32_t read_copies(Reader *reader, const json_t *attributes, ObjectNode *object) {
    InstancesNode *table = SCRATCH_ARRAY(reader, InstancesNode, 1);
    const struct {
        const char *key;
        uint32_t width;
        NodeArray *array;
    } columns[] = {{"TRANSLATION", 3, &table->translations},
                   {"ROTATION", 4, &table->rotations},
                   {"SCALE", 3, &table->scales}};
    uint32_t count = 1;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *key = columns[i].key;
        Accessor accessor;
        if (!json_object_get(attributes, key) ||
            !accessor_open(reader->container, attributes, key, columns[i].width, columns[i].width, &accessor))
            continue;
        if (object->instances.count && accessor.count != count)
            document_fail(reader->document, attributes, key, "it has %u elements where the others have %u",
                          accessor.count, count);
        count = accessor.count;
        if (reader->instance_count + count > LIMIT_INSTANCES)
            document_fail(reader->document, attributes, key,
                          "it takes the scene past the limit of %d instances", LIMIT_INSTANCES);
        *columns[i].array = accessor_read_all(reader->container, &accessor);
        object->instances.items = table;
        object->instances.count = 1;
    }
    return count;
}

static void attach_skin(Reader *reader, const json_t *json, const GltfMesh *mesh, ObjectNode *object) {
    Document *document = reader->document;
    uint32_t skin = get_index(document, json, "skin", document_count(document, "skins"));
    if (skin == NO_INDEX || !mesh->skinned)
        return;
    object->skin = skin;
    size_t joint_count =
        json_array_size(json_object_get(get_element(document, json, "skin", "skins"), "joints"));
    if (mesh->joints_needed > joint_count)
        document_fail(document, json, "skin", "its mesh uses joint %u, which is out of range: there are %zu",
                      mesh->joints_needed - 1, joint_count);
}

static void attach_mesh(Reader *reader, const json_t *json, const GltfMesh *mesh, ObjectNode *object) {
    Document *document = reader->document;
    object->mesh = mesh->index;
    const json_t *weighted =
        json_object_get(json, "weights") ? json : get_element(document, json, "mesh", "meshes");
    if (mesh->target_count && json_object_get(weighted, "weights")) {
        double *weights = SCRATCH_ARRAY(reader, double, mesh->target_count);
        get_numbers(document, weighted, "weights", mesh->target_count, weights);
        object->weights = (NodeArray){weights, .count = mesh->target_count};
        container_spend(reader->container, json, mesh->target_count * sizeof *weights);
    }
    attach_skin(reader, json, mesh, object);
    const json_t *instancing = get_extension(document, json, "EXT_mesh_gpu_instancing");
    reader->instance_count += read_copies(reader, get_object(document, instancing, "attributes"), object);
    if (reader->instance_count > LIMIT_INSTANCES)
        document_fail(document, json, NULL, "it takes the scene past the limit of %d instances",
                      LIMIT_INSTANCES);
}

static void read_object(Reader *reader, uint32_t index, const json_t *lights) {
    Document *document = reader->document;
    const json_t *json = reader_begin(reader, "nodes", index, "object");
    const GltfNode *node = &reader->nodes[index];
    const GltfMesh *mesh = reader_mesh_of(reader, index);
    ObjectNode object = NODE_DEFAULT(Object);
    const json_t *punctual =
        node->shown && node->visible ? get_extension(document, json, "KHR_lights_punctual") : NULL;
    uint32_t light = get_index(document, punctual, "light", json_array_size(lights));
    if (light != NO_INDEX)
        object.lamp = add_lamp(reader, json_array_get(lights, light));

    object.name = get_name(json);
    if (!object.name && !document->converted)
        object.name = container_scratch(reader->container, string_format("nodes[%u]", index));
    object.parent = node->parent;
    object.hidden = node->hidden && node->blinks;
    read_transform(reader, json, &object);
    if (mesh)
        attach_mesh(reader, json, mesh, &object);
    reader_add(reader, NODE_TYPE(Object), &object);
}

bool read_objects(Reader *reader) {
    Document *document = reader->document;
    const json_t *lights = reader_lights(reader);
    for (uint32_t i = 0; i < reader->node_count && !document->failed; i++)
        read_object(reader, i, lights);
    return !document->failed;
}
