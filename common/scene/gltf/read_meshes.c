/* Meshes: which materials their primitives wear, and so what their vertices need. */
#include <inttypes.h>

#include "common/base/memory_budget.h"
#include "common/scene/gltf/reader.h"
#include "common/scene/limits.h"

/* The least that a triangle takes by the time that it renders: on a device, its corners and a row of
 * attributes; on the host, those, its indices and its share of a tree. */
enum { DEVICE_BYTES_PER_TRIANGLE = 64, HOST_BYTES_PER_TRIANGLE = 96 };

static uint32_t *read_variant_materials(Reader *reader, const json_t *json, uint32_t usual) {
    Document *document = reader->document;
    const json_t *mappings =
        get_objects(document, get_extension(document, json, "KHR_materials_variants"), "mappings");
    uint32_t count = reader->scene->variant_count;
    if (!json_array_size(mappings) || !container_spend(reader->container, json, count * sizeof(uint32_t)))
        return NULL;
    uint32_t *materials = NEW_ARRAY(uint32_t, count);
    for (uint32_t variant = 0; variant < count; variant++)
        materials[variant] = usual;
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        document_require(document, mapping, "material");
        uint32_t material = get_index(document, mapping, "material", document_count(document, "materials"));
        for (size_t k = 0; k < json_array_size(get_array(document, mapping, "variants")); k++) {
            uint32_t variant = get_index_at(document, mapping, "variants", k, count);
            if (!document->failed)
                materials[variant] = material;
        }
    }
    return materials;
}

static void add_needs(const Material *material, VertexNeeds *needs) {
    static const int TANGENT_SLOTS[] = {TEXTURE_NORMAL, TEXTURE_CLEARCOAT_NORMAL, TEXTURE_ANISOTROPY};
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        if (material->textured & 1u << slot)
            needs->uv_sets[material->textures[slot].uv_set] = true;
    for (size_t i = 0; i < COUNT_OF(TANGENT_SLOTS) && needs->tangent_set == NONE; i++)
        if (material->textured & 1u << TANGENT_SLOTS[i])
            needs->tangent_set = material->textures[TANGENT_SLOTS[i]].uv_set;
    if (material->anisotropy > 0 && needs->tangent_set == NONE) {
        needs->tangent_set = 0;
        needs->uv_sets[0] = true;
    }
}

static bool read_primitive(Reader *reader, const json_t *json, Primitive *primitive, Geometry *geometry) {
    const Scene *scene = reader->scene;
    uint32_t material = get_index(reader->document, json, "material", scene->material_count - 1);
    primitive->material = material == NONE ? scene->material_count - 1 : material;
    primitive->variant_materials = read_variant_materials(reader, json, primitive->material);
    VertexNeeds needs = {.tangent_set = NONE};
    add_needs(&scene->materials[primitive->material], &needs);
    for (uint32_t variant = 0; primitive->variant_materials && variant < scene->variant_count; variant++)
        add_needs(&scene->materials[primitive->variant_materials[variant]], &needs);
    if (!read_geometry(reader, json, &needs, geometry) || !geometry->triangle_count) {
        geometry_clear(geometry);
        free(primitive->variant_materials);
        return false;
    }
    float *const *values = geometry->base.values;
    if (reader->depth == READ_EVERYTHING && needs.tangent_set != NONE && !values[ATTRIBUTE_TANGENT] &&
        values[ATTRIBUTE_UV + needs.tangent_set])
        geometry_add_tangents(geometry, needs.tangent_set);
    geometry_expose(geometry, primitive);
    return true;
}

static void read_mesh(Reader *reader, const json_t *primitives, Mesh *mesh, MeshShape *shape) {
    mesh->primitives = NEW_ARRAY(Primitive, json_array_size(primitives));
    *shape = (MeshShape){NEW_ARRAY(Geometry, json_array_size(primitives)), .lamp = true, .bounds = BOX_EMPTY};
    for (size_t i = 0; i < json_array_size(primitives) && !reader->document->failed; i++) {
        Primitive *primitive = &mesh->primitives[mesh->primitive_count];
        Geometry *geometry = &shape->geometries[mesh->primitive_count];
        if (!read_primitive(reader, json_array_get(primitives, i), primitive, geometry))
            continue;
        mesh->primitive_count++;
        reader->summary->triangles += geometry->triangle_count;
        shape->bounds = box_union(shape->bounds, geometry_bounds(geometry));
        shape->skinned |= geometry->base.values[ATTRIBUTE_JOINTS] != NULL;
        shape->lamp &= (reader->scene->materials[primitive->material].flags & MATERIAL_LAMP) != 0;
        if (geometry->target_count > shape->target_count)
            shape->target_count = geometry->target_count;
    }
    reader->summary->meshes += mesh->primitive_count > 0;
}

/* The primitives of each mesh that a node shows, once it is sure that they are within the limit and
 * may fit in memory. */
static const json_t **find_primitives(Reader *reader) {
    Document *document = reader->document;
    const json_t **lists = NEW_ARRAY(const json_t *, reader->scene->mesh_count);
    uint64_t triangles = 0;
    for (uint32_t node = 0; node < reader->graph->node_count; node++) {
        uint32_t mesh = reader->graph->nodes[node].mesh;
        if (mesh == NONE || lists[mesh])
            continue;
        lists[mesh] =
            get_objects(document, json_array_get(document_list(document, "meshes"), mesh), "primitives");
        for (size_t i = 0; i < json_array_size(lists[mesh]) && !document->failed; i++) {
            triangles += announced_triangles(document, json_array_get(lists[mesh], i));
            if (triangles > LIMIT_TRIANGLES)
                document_fail(document, json_array_get(lists[mesh], i), NULL,
                              "its count takes the scene to %" PRIu64 " triangles; the limit is %d",
                              triangles, LIMIT_TRIANGLES);
        }
    }
    document->failed = document->failed ||
                       !memory_check_device(triangles * DEVICE_BYTES_PER_TRIANGLE, document->error) ||
                       !memory_claim(0, triangles * HOST_BYTES_PER_TRIANGLE, document->error);
    return lists;
}

bool read_meshes(Reader *reader) {
    Scene *scene = reader->scene;
    scene->mesh_count = document_count(reader->document, "meshes");
    scene->meshes = NEW_ARRAY(Mesh, scene->mesh_count);
    reader->graph->shapes = NEW_ARRAY(MeshShape, scene->mesh_count);
    const json_t **lists = find_primitives(reader);
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (lists[i])
            read_mesh(reader, lists[i], &scene->meshes[i], &reader->graph->shapes[i]);
    free((void *)lists);
    return !reader->document->failed;
}
