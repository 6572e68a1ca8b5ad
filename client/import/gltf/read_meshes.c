/* Meshes: which materials their primitives wear, and so what their vertices need. */
#include <inttypes.h>
#include <sys/param.h>

#include "client/import/gltf/read_geometry.h"
#include "common/scene/limits.h"

static uint32_t *read_variant_materials(Reader *reader, const json_t *json, uint32_t usual) {
    Document *document = reader->document;
    const json_t *mappings =
        get_objects(document, get_extension(document, json, "KHR_materials_variants"), "mappings");
    uint32_t count = reader->variant_count;
    if (!json_array_size(mappings) || !container_spend(reader->container, json, count * sizeof(uint32_t)))
        return NULL;
    uint32_t *materials = SCRATCH_ARRAY(reader, uint32_t, count);
    for (uint32_t variant = 0; variant < count; variant++)
        materials[variant] = usual;
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        document_require(document, mapping, "material");
        uint32_t material = get_index(document, mapping, "material", reader->material_count);
        for (size_t k = 0; k < json_array_size(get_array(document, mapping, "variants")); k++) {
            uint32_t variant = get_index_at(document, mapping, "variants", k, count);
            if (!document->failed)
                materials[variant] = material;
        }
    }
    return materials;
}

/* False where it has nothing to draw. */
static bool read_primitive(Reader *reader, const json_t *json, PartNode *part, GltfMesh *mesh) {
    *part = NODE_DEFAULT(Part);
    part->material = get_index(reader->document, json, "material", reader->material_count);
    uint32_t *variants = read_variant_materials(reader, json, MIN(part->material, reader->material_count));
    part->variant_materials = (NodeArray){variants, .count = variants ? reader->variant_count : 0};
    VertexNeeds needs =
        vertex_needs_of(reader->materials, part->material, variants, part->variant_materials.count);
    if (!read_geometry(reader, json, &needs, part, &mesh->joints_needed))
        return false;
    if (part->curves.count && !json_object_get(json_object_get(json, "attributes"), "NORMAL")) {
        part->material = reader_twin_of(reader, MIN(part->material, reader->material_count));
        for (size_t i = 0; variants && i < reader->variant_count; i++)
            variants[i] = reader_twin_of(reader, variants[i]);
    }
    if (part->material != NO_INDEX)
        reader->worn[part->material] = true;
    for (size_t i = 0; variants && i < reader->variant_count; i++)
        reader->worn[variants[i]] = true;
    mesh->skinned |= part->influences.count > 0;
    mesh->target_count = MAX(mesh->target_count, part->targets.count);
    return true;
}

static void read_mesh(Reader *reader, const json_t *json, GltfMesh *mesh) {
    const json_t *primitives = get_objects(reader->document, json, "primitives");
    MeshNode node = NODE_DEFAULT(Mesh);
    node.name = get_name(json);
    node.parts.items = SCRATCH_ARRAY(reader, PartNode, json_array_size(primitives));
    for (size_t i = 0; i < json_array_size(primitives) && !reader->document->failed; i++)
        node.parts.count +=
            read_primitive(reader, json_array_get(primitives, i), &node.parts.items[node.parts.count], mesh);
    mesh->index = node.parts.count ? reader_add(reader, NODE_TYPE(Mesh), &node) : NO_INDEX;
}

/* Marks the meshes that nodes draw, and makes sure before any is read that they are within the limit. */
static void find_wanted_meshes(Reader *reader) {
    Document *document = reader->document;
    uint64_t triangles = 0;
    for (uint32_t node = 0; node < reader->node_count; node++) {
        uint32_t mesh = reader->nodes[node].mesh;
        if (mesh == NO_INDEX || reader->meshes[mesh].wanted)
            continue;
        reader->meshes[mesh].wanted = true;
        const json_t *primitives =
            get_objects(document, reader_begin(reader, "meshes", mesh, "mesh"), "primitives");
        for (size_t i = 0; i < json_array_size(primitives) && !document->failed; i++) {
            triangles += announced_triangles(document, json_array_get(primitives, i));
            if (triangles > LIMIT_TRIANGLES)
                document_fail(document, json_array_get(primitives, i), NULL,
                              "its count takes the scene to %" PRIu64 " triangles; the limit is %d",
                              triangles, LIMIT_TRIANGLES);
        }
    }
}

bool read_meshes(Reader *reader) {
    size_t count = document_count(reader->document, "meshes");
    reader->meshes = NEW_ARRAY(GltfMesh, count);
    find_wanted_meshes(reader);
    for (size_t i = 0; i < count && !reader->document->failed; i++)
        if (reader->meshes[i].wanted)
            read_mesh(reader, reader_begin(reader, "meshes", i, "mesh"), &reader->meshes[i]);
    return !reader->document->failed;
}
