/* The steps that turn a glTF container into nodes of Sheaf's format. Only the meshes and images that the
 * rendered scene reaches are read. Each glTF node becomes the object of the same index.
 *
 * The loader checks the result again. What is checked here is all that a glTF file can get wrong, so that the
 * message can name the place in that file. */
#pragma once

#include "client/import/gltf/container.h"
#include "common/scene/format/writer.h"
#include "common/scene/summary.h"

/* What the hierarchy says of a glTF node. */
typedef struct GltfNode {
    uint32_t parent, mesh; /* the mesh is NO_INDEX unless it is drawn */
    bool shown;            /* it is in the scene that is rendered */
    bool blinks;           /* an animation drives its visibility */
    bool hidden;           /* while that does not play */
    bool visible;          /* KHR_node_visibility hides neither it nor an ancestor for good */
} GltfNode;

/* What became of a glTF mesh. */
typedef struct GltfMesh {
    bool wanted;    /* a node draws it */
    uint32_t index; /* in Sheaf's scene, or NO_INDEX where it has nothing to draw */
    uint32_t target_count;
    bool skinned;
    uint32_t joints_needed; /* one more than the highest joint that has a weight */
} GltfMesh;

/* A node of Sheaf's scene that an animation may drive, and the material, light or camera that it came from.
 */
typedef struct Derived {
    const json_t *source;
    const NodeType *type;
    uint32_t index;
    bool is_unlit_twin;
} Derived;

typedef struct Reader {
    Container *container;
    Document *document;
    NodeWriter *writer;
    SceneSummary *summary; /* for warnings */
    GltfNode *nodes;
    uint32_t node_count, variant_count;
    GltfMesh *meshes;
    /* The file's, the default one, and then unlit twins of those. They are written once it is known which are
     * worn, and until then their textures have the file's indices of images. */
    MaterialNode *materials;
    bool *worn;
    uint32_t material_count;     /* without the default one */
    uint32_t *twins, twin_count; /* the index of the twin of each of those, or 0 */
    ARRAY(Derived) derived;
    uint64_t instance_count;
} Reader;

/* In the order that they run. Each relies on those before it having succeeded. */
bool read_hierarchy(Reader *reader, const char *scene); /* NULL for the default one */
bool read_materials(Reader *reader);
bool read_meshes(Reader *reader);
bool read_images(Reader *reader); /* also writes the materials */
bool read_skins(Reader *reader);
bool read_objects(Reader *reader);
bool read_cameras(Reader *reader);
bool read_animations(Reader *reader);

/* One node each, as the document now has it. Free the material's list of textures. */
MaterialNode read_material(Reader *reader, const json_t *json);
LampNode read_light(Document *document, const json_t *json);
CameraNode read_camera(Document *document, const json_t *json); /* without its name and object */

/* glTF shows points and lines that have no normals in the sum of their base colour and their emission. */
MaterialNode unlit_twin(const MaterialNode *material);

/* The index of a material's unlit twin, which this makes if need be. */
uint32_t reader_twin_of(Reader *reader, uint32_t material);

static inline const json_t *reader_lights(const Reader *reader) {
    Document *document = reader->document;
    return get_objects(document, get_extension(document, document->root, "KHR_lights_punctual"), "lights");
}

/* Writes the node, unless the document has failed, and frees the scratch that it was made from. */
static inline uint32_t reader_add(Reader *reader, const NodeType *type, const void *node) {
    uint32_t index = reader->document->failed ? NO_INDEX : node_writer_add(reader->writer, type, node);
    container_free_scratch(reader->container);
    return index;
}

/* An element of one of the document's lists, which becomes the subject of errors. */
static inline const json_t *reader_begin(Reader *reader, const char *list, size_t index, const char *kind) {
    const json_t *json = json_array_get(document_list(reader->document, list), index);
    document_set_subject(reader->document, kind, json);
    return json;
}

/* What a node's mesh became, or NULL where it draws nothing. */
static inline const GltfMesh *reader_mesh_of(const Reader *reader, uint32_t node) {
    uint32_t mesh = reader->nodes[node].mesh;
    return mesh == NO_INDEX || reader->meshes[mesh].index == NO_INDEX ? NULL : &reader->meshes[mesh];
}

#define SCRATCH_ARRAY(reader, Type, count) \
    ((Type *)container_scratch((reader)->container, NEW_ARRAY(Type, count)))

static inline double clamp(double value, double min, double max) {
    return value < min ? min : value > max ? max : value;
}
