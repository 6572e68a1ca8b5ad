/* What nodes carry: a mesh's skin, morph weights and copies, a camera, a light. */
#include <inttypes.h>

#include "common/scene/gltf/accessor.h"
#include "common/scene/gltf/reader.h"
#include "common/scene/limits.h"

static void read_skin(Reader *reader, const json_t *json, Skin *skin) {
    Document *document = reader->document;
    skin->joint_count = json_array_size(get_array(document, json, "joints"));
    if (!skin->joint_count)
        document_fail(document, json, "joints", "a skin needs at least one");
    skin->joints = NEW_ARRAY(uint32_t, skin->joint_count);
    skin->inverse_binds = NEW_ARRAY(Transform, skin->joint_count);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        skin->joints[i] = get_index_at(document, json, "joints", i, reader->graph->node_count);
        skin->inverse_binds[i] = TRANSFORM_IDENTITY;
    }
    Accessor accessor;
    if (!json_object_get(json, "inverseBindMatrices") ||
        !accessor_open(reader->container, json, "inverseBindMatrices", 16, 16, &accessor))
        return;
    if (accessor.count < skin->joint_count)
        document_fail(document, json, "inverseBindMatrices", "there are %u for %u joints", accessor.count,
                      skin->joint_count);
    float *matrices =
        accessor_read(reader->container, &accessor, (Selection){.count = skin->joint_count}, 16, 0);
    for (size_t i = 0; matrices && i < skin->joint_count; i++) {
        double matrix[16];
        for (int entry = 0; entry < 16; entry++)
            matrix[entry] = matrices[i * 16 + entry];
        skin->inverse_binds[i] = transform_from_matrix(matrix);
    }
    free(matrices);
}

bool read_skins(Reader *reader) {
    SceneGraph *graph = reader->graph;
    graph->skin_count = document_count(reader->document, "skins");
    graph->skins = NEW_ARRAY(Skin, graph->skin_count);
    for (uint32_t i = 0; i < graph->skin_count && !reader->document->failed; i++)
        read_skin(reader, json_array_get(document_list(reader->document, "skins"), i), &graph->skins[i]);
    return !reader->document->failed;
}

static Camera read_camera(Document *document, const json_t *json) {
    static const char *const TYPES[] = {"perspective", "orthographic", NULL};
    int type = get_choice(document, json, "type", TYPES);
    document_require(document, json, TYPES[type]);
    const json_t *projection = get_object(document, json, TYPES[type]);
    Camera camera = {.right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}, .orthographic = type};
    const char *key = camera.orthographic ? "ymag" : "yfov";
    double size = fabs(get_number(document, projection, key, 0));
    if (size == 0 || size >= (camera.orthographic ? LIMIT_MAGNITUDE : M_PI))
        document_fail(document, projection, key, "a camera cannot see through %g", size);
    camera.half_height = camera.orthographic ? size : tan(size / 2);
    camera.near_clip = clamp(get_number(document, projection, "znear", 0), 0, LIMIT_MAGNITUDE);

    const json_t *lens = get_extension(document, json, "SHEAF_lens");
    get_numbers(document, lens, "shift", 2, camera.shift);
    for (int axis = 0; axis < 2; axis++)
        camera.shift[axis] = clamp(camera.shift[axis], -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE);
    camera.lens_radius = clamp(get_number(document, lens, "apertureRadius", 0), 0, LIMIT_MAGNITUDE);
    camera.focus_distance = clamp(get_number(document, lens, "focusDistance", 0), 0, LIMIT_MAGNITUDE);
    return camera;
}

static Light read_light(Document *document, const json_t *json) {
    static const char *const TYPES[] = {"directional", "point", "spot", NULL};
    document_require(document, json, "type");
    Light light = {.kind = get_choice(document, json, "type", TYPES), .intensity = {1, 1, 1}};
    get_numbers(document, json, "color", 3, light.intensity);
    double intensity = get_number(document, json, "intensity", 1);
    for (int channel = 0; channel < 3; channel++)
        light.intensity[channel] = clamp(light.intensity[channel] * intensity, 0, LIMIT_MAGNITUDE);
    light.range = clamp(get_number(document, json, "range", 0), 0, LIMIT_MAGNITUDE);
    const json_t *spot = get_object(document, json, "spot"),
                 *sun = get_extension(document, json, "SHEAF_sun");
    light.outer_angle = clamp(get_number(document, spot, "outerConeAngle", M_PI / 4), 0, M_PI / 2);
    light.inner_angle = clamp(get_number(document, spot, "innerConeAngle", 0), 0, light.outer_angle);
    light.angular_radius = clamp(get_number(document, sun, "angularRadius", 0), 0, M_PI / 2);
    return light;
}

static void attach_camera(Reader *reader, uint32_t index) {
    Document *document = reader->document;
    const json_t *node_json = json_array_get(document_list(document, "nodes"), index);
    const json_t *json = get_element(document, node_json, "camera", "cameras");
    Camera *camera = &reader->graph->cameras[reader->graph->nodes[index].camera];
    *camera = read_camera(document, json);
    double aspect = camera->orthographic
                        ? fabs(get_number(document, json_object_get(json, "orthographic"), "xmag", 0)) /
                              camera->half_height
                        : get_number(document, json_object_get(json, "perspective"), "aspectRatio", 0);
    bool named = json_string_length(json_object_get(node_json, "name"));
    ARRAY_PUSH(&reader->summary->cameras,
               (CameraSummary){get_name(named ? node_json : json), get_name(json), camera->orthographic,
                               clamp(aspect, 0, FRAME_MAX_SIDE)});
}

static int compare_camera_nodes(const void *a, const void *b, void *context) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const Node *nodes = context;
    if (nodes[first].camera != nodes[second].camera)
        return nodes[first].camera < nodes[second].camera ? -1 : 1;
    return first < second ? -1 : 1;
}

/* In the order of the file's cameras, so that an index means what it does there. */
static void attach_cameras(Reader *reader) {
    SceneGraph *graph = reader->graph;
    if (graph->camera_nodes.count)
        qsort_r(graph->camera_nodes.items, graph->camera_nodes.count, sizeof(uint32_t), compare_camera_nodes,
                graph->nodes);
    for (size_t i = 0; i < graph->camera_nodes.count; i++)
        attach_camera(reader, graph->camera_nodes.items[i]);
}

/* The copies' translations, rotations and scales, each NULL where the node has none. Returns their count. */
static uint32_t read_copy_parts(Reader *reader, const json_t *attributes, float *parts[PART_WEIGHTS]) {
    static const char *const KEYS[] = {"TRANSLATION", "ROTATION", "SCALE"};
    uint32_t count = NONE;
    for (NodePart part = 0; part < PART_WEIGHTS; part++) {
        uint32_t width = part == PART_ROTATION ? 4 : 3;
        Accessor accessor;
        if (!json_object_get(attributes, KEYS[part]) ||
            !accessor_open(reader->container, attributes, KEYS[part], width, width, &accessor))
            continue;
        if (count != NONE && accessor.count != count)
            document_fail(reader->document, attributes, KEYS[part],
                          "it has %u elements where the others have %u", accessor.count, count);
        count = accessor.count;
        if (reader->summary->instances + count > LIMIT_INSTANCES)
            document_fail(reader->document, attributes, KEYS[part],
                          "it takes the scene past the limit of %d instances", LIMIT_INSTANCES);
        parts[part] = accessor_read_all(reader->container, &accessor);
    }
    return count;
}

static void read_copies(Reader *reader, const json_t *attributes, Node *node) {
    float *parts[PART_WEIGHTS] = {0};
    uint32_t count = read_copy_parts(reader, attributes, parts);
    if (count != NONE &&
        container_spend(reader->container, attributes, count * (sizeof(Transform) + sizeof(Instance)))) {
        node->copy_count = count;
        node->copies = NEW_ARRAY(Transform, count);
        for (size_t i = 0; i < count; i++) {
            double values[PART_WEIGHTS][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
            for (NodePart part = 0; part < PART_WEIGHTS; part++)
                for (size_t k = 0, width = part == PART_ROTATION ? 4 : 3; parts[part] && k < width; k++)
                    values[part][k] = parts[part][i * width + k];
            node->copies[i] =
                transform_compose(values[PART_TRANSLATION], values[PART_ROTATION], values[PART_SCALE]);
        }
    }
    for (NodePart part = 0; part < PART_WEIGHTS; part++)
        free(parts[part]);
}

static void attach_mesh(Reader *reader, const json_t *json, Node *node) {
    Document *document = reader->document;
    const Mesh *mesh = &reader->scene->meshes[node->mesh];
    const MeshShape *shape = &reader->graph->shapes[node->mesh];
    if (shape->target_count) {
        const json_t *owner =
            json_object_get(json, "weights") ? json : get_element(document, json, "mesh", "meshes");
        node->weights = NEW_ARRAY(double, shape->target_count);
        get_numbers(document, owner, "weights", shape->target_count, node->weights);
    }
    uint32_t skin = get_index(document, json, "skin", reader->graph->skin_count);
    node->skin = shape->skinned ? skin : NONE;
    read_copies(reader,
                get_object(document, get_extension(document, json, "EXT_mesh_gpu_instancing"), "attributes"),
                node);

    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Geometry *geometry = &shape->geometries[i];
        if (node->skin != NONE && geometry->joints_needed > reader->graph->skins[skin].joint_count)
            document_fail(document, json, "skin",
                          "its mesh uses joint %u, which is out of range: there are %u",
                          geometry->joints_needed - 1, reader->graph->skins[skin].joint_count);
        if (node->skin != NONE || node->weights)
            container_spend(reader->container, json, geometry->vertex_count * 3 * sizeof(float));
        reader->summary->instanced_triangles += (uint64_t)geometry->triangle_count * node->copy_count;
    }
    reader->summary->instances += node->copy_count;
    reader->summary->lights += shape->lamp ? node->copy_count : 0;
    if (reader->summary->instances > LIMIT_INSTANCES)
        document_fail(document, json, NULL, "it takes the scene past the limit of %d instances",
                      LIMIT_INSTANCES);
}

bool read_attachments(Reader *reader) {
    Document *document = reader->document;
    SceneGraph *graph = reader->graph;
    const json_t *lights =
        get_objects(document, get_extension(document, document->root, "KHR_lights_punctual"), "lights");
    graph->cameras = NEW_ARRAY(Camera, document_count(document, "cameras"));
    graph->lights = NEW_ARRAY(Light, json_array_size(lights));
    for (uint32_t i = 0; i < graph->node_count && !document->failed; i++) {
        const json_t *json = json_array_get(document_list(document, "nodes"), i);
        Node *node = &graph->nodes[i];
        if (!node->shown)
            continue;
        if (node->mesh != NONE && !reader->scene->meshes[node->mesh].primitive_count)
            node->mesh = NONE;
        if (node->mesh != NONE)
            attach_mesh(reader, json, node);
        node->camera = get_index(document, json, "camera", document_count(document, "cameras"));
        if (node->camera != NONE)
            ARRAY_PUSH(&graph->camera_nodes, i);
        if (node->visible)
            node->light = get_index(document, get_extension(document, json, "KHR_lights_punctual"), "light",
                                    json_array_size(lights));
        if (node->light != NONE) {
            graph->lights[node->light] = read_light(document, json_array_get(lights, node->light));
            reader->summary->lights++;
        }
    }
    attach_cameras(reader);
    return !document->failed;
}
