/* Nodes: their tree, and which of them the rendered scene shows. */
#include "client/import/gltf/reader.h"
#include "common/scene/limits.h"

static const json_t *node_json(const Reader *reader, uint32_t index) {
    return json_array_get(document_list(reader->document, "nodes"), index);
}

static bool adopt_children(Reader *reader, uint32_t parent) {
    Document *document = reader->document;
    const json_t *json = node_json(reader, parent);
    size_t count = json_array_size(get_array(document, json, "children"));
    for (size_t i = 0; i < count; i++) {
        uint32_t child = get_index_at(document, json, "children", i, reader->node_count);
        if (child == NO_INDEX)
            return false;
        GltfNode *nodes = reader->nodes;
        if (nodes[child].parent != NO_INDEX)
            return document_fail(
                document, json, "children",
                "nodes[%u] is already a child of nodes[%u]: nodes must form trees, with no cycle", child,
                nodes[child].parent);
        nodes[child].parent = parent;
    }
    return !document->failed;
}

/* Fills `order` breadth first from the roots. What that never reaches hangs from a cycle. */
static bool order_nodes(Reader *reader, uint32_t *order) {
    uint32_t *depths = NEW_ARRAY(uint32_t, reader->node_count), count = 0;
    for (uint32_t i = 0; i < reader->node_count; i++)
        if (reader->nodes[i].parent == NO_INDEX) {
            order[count++] = i;
            depths[i] = 1;
        }
    for (uint32_t next = 0; next < count; next++) {
        uint32_t parent = order[next];
        const json_t *json = node_json(reader, parent), *children = json_object_get(json, "children");
        if (depths[parent] > LIMIT_HIERARCHY_DEPTH)
            document_fail(reader->document, json, NULL, "objects are nested past the limit of %d",
                          LIMIT_HIERARCHY_DEPTH);
        for (size_t i = 0; i < json_array_size(children); i++) {
            order[count] = (uint32_t)json_number_value(json_array_get(children, i));
            depths[order[count++]] = depths[parent] + 1;
        }
    }
    if (count < reader->node_count) {
        uint32_t node = 0;
        while (depths[node])
            node++;
        for (; !depths[node]; node = reader->nodes[node].parent)
            depths[node] = 1;
        document_fail(reader->document, node_json(reader, node), NULL,
                      "it is its own ancestor: the nodes form a cycle");
    }
    free(depths);
    return !reader->document->failed;
}

/* The default scene, else the first, else every node. */
static bool choose_scene(Reader *reader, const uint32_t *order) {
    Document *document = reader->document;
    size_t scene_count = document_count(document, "scenes");
    uint32_t index = scene_count ? get_index(document, document->root, "scene", scene_count) : NO_INDEX;
    index = index == NO_INDEX ? 0 : index;
    if (scene_count > 1)
        summary_warn(reader->summary, "the file has %zu scenes; scenes[%u], its default, is rendered",
                     scene_count, index);
    const json_t *scene = json_array_get(document_list(document, "scenes"), index);
    size_t root_count = json_array_size(get_array(document, scene, "nodes"));
    for (size_t i = 0; i < root_count; i++) {
        uint32_t root = get_index_at(document, scene, "nodes", i, reader->node_count);
        if (root == NO_INDEX)
            return false;
        reader->nodes[root].shown = true;
    }
    for (uint32_t i = 0; i < reader->node_count; i++) {
        GltfNode *node = &reader->nodes[order[i]];
        const GltfNode *parent = node->parent == NO_INDEX ? NULL : &reader->nodes[node->parent];
        node->shown |= parent ? parent->shown : !scene;
        node->visible &= !parent || parent->visible;
        uint32_t mesh =
            get_index(document, node_json(reader, order[i]), "mesh", document_count(document, "meshes"));
        node->mesh = node->shown && node->visible ? mesh : NO_INDEX;
    }
    return !document->failed;
}

bool read_hierarchy(Reader *reader) {
    Document *document = reader->document;
    reader->node_count = document_count(document, "nodes");
    reader->nodes = NEW_ARRAY(GltfNode, reader->node_count);
    for (uint32_t i = 0; i < reader->node_count; i++) {
        const json_t *visibility = get_extension(document, node_json(reader, i), "KHR_node_visibility");
        reader->nodes[i] =
            (GltfNode){NO_INDEX, NO_INDEX, .visible = get_flag(document, visibility, "visible", true)};
    }
    for (uint32_t i = 0; i < reader->node_count; i++)
        if (!adopt_children(reader, i))
            return false;
    uint32_t *order = SCRATCH_ARRAY(reader, uint32_t, reader->node_count);
    return order_nodes(reader, order) && choose_scene(reader, order);
}
