#include "client/import/gltf/read_geometry.h"

#include <string.h>
#include <sys/param.h>

#include "client/import/gltf/accessor.h"
#include "client/import/gltf/draco.h"
#include "client/import/gltf/strands.h"

typedef struct PrimitiveReader {
    Container *container;
    Document *document;
    const json_t *json, *attributes;
    DracoMesh *draco;
    const json_t *draco_ids;
    uint32_t vertex_count; /* in the file */
    Selection vertices;    /* those that are kept */
} PrimitiveReader;

typedef struct GltfAttribute {
    const char *name;
    uint32_t width;
    bool fraction; /* its integers are normalised, whether or not the exporter remembered to say so */
    Leniency leniency;
} GltfAttribute;

enum { POSITION, NORMAL, TANGENT, COLOUR, FIRST_UV, MORPHING_COUNT = FIRST_UV + UV_SET_COUNT };

static const GltfAttribute MORPHING[MORPHING_COUNT] = {
    {"POSITION", 3, false, STRICT},           {"NORMAL", 3, false, EXCUSE_NOT_FINITE},
    {"TANGENT", 4, false, EXCUSE_NOT_FINITE}, {"COLOR_0", 4, true, EXCUSE_NAN},
    {"TEXCOORD_0", 2, false, EXCUSE_NAN},     {"TEXCOORD_1", 2, false, EXCUSE_NAN},
    {"TEXCOORD_2", 2, false, EXCUSE_NAN},     {"TEXCOORD_3", 2, false, EXCUSE_NAN}};

/* The arrays of a PartNode or a TargetNode, in that order. */
#define MORPHING_ARRAYS(node)                                                                  \
    ((NodeArray *[MORPHING_COUNT]){&(node)->positions, &(node)->normals, &(node)->tangents,    \
                                   &(node)->colours, &(node)->uv0, &(node)->uv1, &(node)->uv2, \
                                   &(node)->uv3})

static uint64_t triangles_in(uint64_t mode, uint64_t corners) {
    if (mode == MODE_TRIANGLES)
        return corners / 3;
    return (mode == MODE_STRIP || mode == MODE_FAN) && corners > 2 ? corners - 2 : 0;
}

uint64_t announced_triangles(Document *document, const json_t *primitive) {
    const json_t *corners = get_element(document, primitive, "indices", "accessors");
    if (!corners)
        corners =
            get_element(document, get_object(document, primitive, "attributes"), "POSITION", "accessors");
    return triangles_in(get_size(document, primitive, "mode", MODE_TRIANGLES),
                        get_size(document, corners, "count", 0));
}

/* From a strip or a fan. `corners` is NULL where vertices are used in order. */
static void list_triangles(const uint32_t *corners, uint64_t mode, size_t triangle_count, uint32_t *indices) {
    for (size_t i = 0; i < triangle_count; i++) {
        size_t fan[] = {i + 1, i + 2, 0}, strip[] = {i, i + 1 + i % 2, i + 2 - i % 2};
        const size_t *triangle = mode == MODE_STRIP ? strip : fan;
        for (int k = 0; k < 3; k++)
            indices[i * 3 + k] = corners ? corners[triangle[k]] : triangle[k];
    }
}

/* Room for the corners of so many triangles, or NULL on failure. */
static uint32_t *new_indices(PrimitiveReader *reader, size_t triangle_count) {
    if (!container_spend(reader->container, reader->json, triangle_count * 3 * sizeof(uint32_t)))
        return NULL;
    return container_scratch(reader->container, NEW_ARRAY(uint32_t, triangle_count * 3));
}

static bool check_indices(PrimitiveReader *reader, const uint32_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= reader->vertex_count)
            return document_fail(reader->document, reader->json, "indices",
                                 "index %u, element %zu, is out of range: there are %u vertices", indices[i],
                                 i, reader->vertex_count);
    return true;
}

/* Where the vertices are simply taken in order, `corners` gets its count but no data. */
static bool read_corners(PrimitiveReader *reader, NodeArray *corners) {
    Accessor positions, accessor;
    if (!accessor_open(reader->container, reader->attributes, "POSITION", 3, 3, &positions))
        return false;
    corners->count = reader->vertex_count = positions.count;
    if (get_element(reader->document, reader->json, "indices", "accessors") &&
        accessor_open(reader->container, reader->json, "indices", 1, 1, &accessor)) {
        *corners = accessor_read_indices(reader->container, &accessor);
        check_indices(reader, corners->data, corners->count);
    }
    return !reader->document->failed;
}

static bool read_triangles(PrimitiveReader *reader, uint64_t mode, NodeArray *triangles) {
    if (!read_corners(reader, triangles))
        return false;
    triangles->count = triangles_in(mode, triangles->count);
    uint32_t *listed = mode == MODE_TRIANGLES ? NULL : new_indices(reader, triangles->count);
    if (listed) {
        list_triangles(triangles->data, mode, triangles->count, listed);
        *triangles = (NodeArray){listed, triangles->count, .worth_compressing = true};
    }
    return !reader->document->failed;
}

static bool read_draco_triangles(PrimitiveReader *reader, const json_t *extension, NodeArray *triangles) {
    reader->draco_ids = get_object(reader->document, extension, "attributes");
    const BufferView *view = container_view(reader->container, extension, "bufferView");
    if (!view)
        return false;
    Error error;
    uint32_t count;
    reader->draco = draco_decode(view->bytes, &reader->vertex_count, &count, &error);
    if (!reader->draco)
        return document_fail(reader->document, extension, NULL, "%s", error.message);
    uint32_t *indices = new_indices(reader, count);
    if (!indices)
        return false;
    draco_indices(reader->draco, indices);
    *triangles = (NodeArray){indices, count, .worth_compressing = true};
    return check_indices(reader, indices, (size_t)count * 3);
}

static int compare_indices(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Some exporters give every primitive of a model the same vertex arrays. Each keeps only its own part.
 * `faces` holds `count` indices in all. */
static Selection select_vertices(PrimitiveReader *reader, NodeArray *faces, size_t count) {
    const uint32_t *corners = faces->data;
    if (!corners)
        return (Selection){.count = count};
    uint32_t *indices = reader->vertex_count > count ? new_indices(reader, howmany(count, 3)) : NULL;
    if (!indices) {
        uint32_t highest = 0;
        for (size_t i = 0; i < count; i++)
            highest = MAX(highest, corners[i]);
        return (Selection){.count = highest + 1};
    }
    Selection used = {memory_copy(corners, count * sizeof(uint32_t)), 0};
    qsort(used.elements, count, sizeof(uint32_t), compare_indices);
    for (size_t i = 0; i < count; i++)
        if (!i || used.elements[i] != used.elements[used.count - 1])
            used.elements[used.count++] = used.elements[i];
    for (size_t i = 0; i < count; i++)
        indices[i] = selection_find(used, corners[i]);
    faces->data = indices;
    faces->lasting = false;
    return used;
}

/* Points the accessor at what Draco decoded, if that holds the attribute. */
static bool redirect_to_draco(PrimitiveReader *reader, const char *name, Accessor *accessor) {
    uint32_t id = get_index(reader->document, reader->draco_ids, name, NO_INDEX);
    if (id == NO_INDEX)
        return !reader->document->failed;
    DracoAttribute decoded;
    if (!draco_attribute(reader->draco, id, &decoded) || decoded.components != accessor->components)
        return document_fail(reader->document, reader->draco_ids, name,
                             "the Draco data has no such attribute");
    *accessor = (Accessor){accessor->json,           reader->vertex_count, decoded.components,
                           decoded.component_type,   accessor->normalised, decoded.data,
                           .stride = decoded.stride, .decoded = true};
    return true;
}

/* From the primitive's attributes or one of its morph targets. Empty where that does not have it. */
static NodeArray read_attribute(PrimitiveReader *reader, const json_t *attributes,
                                const GltfAttribute *attribute) {
    bool base = attributes == reader->attributes;
    bool fourth_optional = attribute == &MORPHING[COLOUR] || (attribute == &MORPHING[TANGENT] && !base);
    /* Some exporters give attributes unequal counts. That does no harm while each has what is drawn. */
    const Selection *kept = &reader->vertices;
    uint32_t needed = kept->elements ? kept->elements[kept->count - 1] + 1 : kept->count;
    Accessor accessor;
    if (!json_object_get(attributes, attribute->name) ||
        !accessor_open_start(reader->container, attributes, attribute->name,
                             fourth_optional ? 3 : attribute->width, attribute->width, needed, &accessor) ||
        (base && !redirect_to_draco(reader, attribute->name, &accessor)))
        return (NodeArray){0};
    if (accessor.count < needed) {
        document_fail(reader->document, attributes, attribute->name, "it has %u elements for %u vertices",
                      accessor.count, reader->vertex_count);
        return (NodeArray){0};
    }
    accessor.normalised |= attribute->fraction;
    accessor.leniency = attribute->leniency;
    return accessor_read(reader->container, &accessor, reader->vertices, attribute->width, base ? 1 : 0);
}

/* A joint that the format cannot hold is needed past the end of any skin, if it has a weight. */
static NodeArray narrow_joints(PrimitiveReader *reader, const float *joints, const float *weights,
                               uint32_t *joints_needed) {
    size_t count = (size_t)reader->vertices.count * 4;
    uint16_t *narrow = container_scratch(reader->container, NEW_ARRAY(uint16_t, count));
    for (size_t i = 0; i < count; i++) {
        bool fits = joints[i] >= 0 && joints[i] <= UINT16_MAX;
        narrow[i] = fits ? (uint16_t)joints[i] : 0;
        if (weights[i] > 0)
            *joints_needed = MAX(*joints_needed, fits ? narrow[i] + 1u : NO_INDEX);
    }
    return (NodeArray){narrow, reader->vertices.count, .worth_compressing = true};
}

static void read_influences(PrimitiveReader *reader, PartNode *part, uint32_t *joints_needed) {
    size_t most = json_object_size(reader->attributes);
    part->influences.items = container_scratch(reader->container, NEW_ARRAY(InfluencesNode, most));
    for (size_t set = 0; set < most; set++) {
        char *joints_name = container_scratch(reader->container, string_format("JOINTS_%zu", set));
        char *weights_name = container_scratch(reader->container, string_format("WEIGHTS_%zu", set));
        NodeArray joints =
            read_attribute(reader, reader->attributes, &(GltfAttribute){joints_name, 4, false, STRICT});
        if (!joints.count || !document_require(reader->document, reader->attributes, weights_name))
            return;
        NodeArray weights =
            read_attribute(reader, reader->attributes, &(GltfAttribute){weights_name, 4, true, EXCUSE_NAN});
        if (!weights.count)
            return;
        part->influences.items[part->influences.count++] = (InfluencesNode){
            .joints = narrow_joints(reader, joints.data, weights.data, joints_needed), .weights = weights};
    }
}

static void read_vertices(PrimitiveReader *reader, const VertexNeeds *needs, bool is_surface,
                          PartNode *part) {
    const json_t *targets = get_objects(reader->document, reader->json, "targets");
    part->targets.count = json_array_size(targets);
    part->targets.items = container_scratch(reader->container, NEW_ARRAY(TargetNode, part->targets.count));
    for (int i = 0; i < MORPHING_COUNT; i++) {
        if (!is_surface && i != POSITION && i != COLOUR)
            continue;
        /* glTF has tangents ignored where there are no normals. */
        if (i == TANGENT && (needs->tangent_set == NO_INDEX || !part->normals.count))
            continue;
        if (i >= FIRST_UV && !needs->uv_sets[i - FIRST_UV])
            continue;
        NodeArray *base = MORPHING_ARRAYS(part)[i];
        *base = read_attribute(reader, reader->attributes, &MORPHING[i]);
        for (size_t k = 0; base->count && k < part->targets.count; k++)
            *MORPHING_ARRAYS(&part->targets.items[k])[i] =
                read_attribute(reader, json_array_get(targets, k), &MORPHING[i]);
    }
}

bool read_geometry(Reader *scene_reader, const json_t *primitive, const VertexNeeds *needs, PartNode *part,
                   uint32_t *joints_needed) {
    Document *document = scene_reader->document;
    PrimitiveReader reader = {scene_reader->container, document, primitive,
                              .attributes = get_object(document, primitive, "attributes")};
    uint64_t mode = get_size(document, primitive, "mode", MODE_TRIANGLES);
    const json_t *draco = get_extension(document, primitive, "KHR_draco_mesh_compression");
    bool is_surface = mode >= MODE_TRIANGLES;
    NodeArray faces = {0}; /* triangles, or the corners of points and lines */
    if (mode > MODE_FAN)
        document_fail(document, primitive, "mode", "it is not one of glTF's modes");
    else if (!json_object_get(reader.attributes, "POSITION"))
        summary_warn(scene_reader->summary, "a primitive has no positions, and is skipped");
    else if (draco && !is_surface)
        summary_warn(scene_reader->summary, "points and lines that Draco has compressed are skipped");
    else if (draco)
        read_draco_triangles(&reader, draco, &faces);
    else if (is_surface)
        read_triangles(&reader, mode, &faces);
    else
        read_corners(&reader, &faces);

    bool draws = !document->failed && faces.count;
    if (draws) {
        reader.vertices = select_vertices(&reader, &faces, faces.count * (is_surface ? 3 : 1));
        read_vertices(&reader, needs, is_surface, part);
        read_influences(&reader, part, joints_needed);
        if (!is_surface)
            draws = !document->failed && make_strands(reader.container, primitive, mode, faces, part);
        else if (faces.data)
            part->triangles = faces;
    }
    free(reader.vertices.elements);
    draco_free(reader.draco);
    return draws && !document->failed;
}
