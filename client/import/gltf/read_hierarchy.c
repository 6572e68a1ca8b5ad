/* Nodes: their tree, and which of them the rendered scene shows. */
#include <string.h>

#include "client/import/gltf/pointers.h"
#include "common/base/text.h"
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

static void mark_blinking(Reader *reader) {
    Document *document = reader->document;
    for (size_t i = 0; i < document_count(document, "animations"); i++) {
        const json_t *channels =
            get_objects(document, json_array_get(document_list(document, "animations"), i), "channels");
        for (size_t k = 0; k < json_array_size(channels); k++) {
            const char *pointer = pointer_of(document, json_array_get(channels, k)), *rest;
            uint32_t node = pointer_index(pointer, "/nodes/", reader->node_count, &rest);
            if (node != NO_INDEX && strcmp(rest, VISIBILITY_POINTER) == 0)
                reader->nodes[node].blinks = true;
        }
    }
}

/* The one that was asked for, else the default, else the first. One that has no name goes by its number. */
static bool choose_scene(Reader *reader, const char *wanted) {
    Document *document = reader->document;
    SceneSummary *summary = reader->summary;
    size_t count = document_count(document, "scenes");
    for (size_t i = 0; i < count; i++) {
        const char *name = get_name(json_array_get(document_list(document, "scenes"), i));
        ARRAY_PUSH(&summary->scenes, text_make_printable(name ? string_format("%.*s", NAME_SIZE - 1, name)
                                                              : string_format("%zu", i)));
    }
    uint32_t usual = count ? get_index(document, document->root, "scene", count) : NO_INDEX;
    summary->scene = usual == NO_INDEX ? 0 : usual;
    if (wanted && !document->failed)
        document->failed = !summary_find_scene(summary, wanted, &summary->scene, document->error);
    else if (count > 1)
        summary_warn(
            summary,
            "the file has %zu scenes; scenes[%u], its default, is rendered, and --scene chooses another",
            count, summary->scene);
    return !document->failed;
}

/* Where the file has no scene, every node is shown. */
static bool mark_shown(Reader *reader, const uint32_t *order) {
    Document *document = reader->document;
    const json_t *scene = json_array_get(document_list(document, "scenes"), reader->summary->scene);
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
        node->visible = (!node->hidden || node->blinks) && (!parent || parent->visible);
        uint32_t mesh =
            get_index(document, node_json(reader, order[i]), "mesh", document_count(document, "meshes"));
        node->mesh = node->shown && node->visible ? mesh : NO_INDEX;
    }
    return !document->failed;
}

bool read_hierarchy(Reader *reader, const char *scene) {
    Document *document = reader->document;
    reader->node_count = document_count(document, "nodes");
    reader->nodes = NEW_ARRAY(GltfNode, reader->node_count);
    for (uint32_t i = 0; i < reader->node_count; i++) {
        const json_t *visibility = get_extension(document, node_json(reader, i), "KHR_node_visibility");
        reader->nodes[i] =
            (GltfNode){NO_INDEX, NO_INDEX, .hidden = !get_flag(document, visibility, "visible", true)};
    }
    mark_blinking(reader);
    for (uint32_t i = 0; i < reader->node_count; i++)
        if (!adopt_children(reader, i))
            return false;
    uint32_t *order = SCRATCH_ARRAY(reader, uint32_t, reader->node_count);
    return order_nodes(reader, order) && choose_scene(reader, scene) && mark_shown(reader, order);
}
