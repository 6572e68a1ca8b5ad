/* Objects that replace the materials of their mesh. Each different replacement becomes a further Mesh node,
 * with the same arrays and so the same shape, and the later steps of loading know of no such thing. */
#include <string.h>

#include "common/scene/loading.h"

typedef struct Override {
    ObjectNode *object;
    uint32_t mesh;
    uint32_t *materials;
} Override;

typedef ARRAY(Override) Overrides;

static int compare_overrides(const void *a, const void *b) {
    const Override *first = a, *second = b;
    if (first->mesh != second->mesh)
        return first->mesh < second->mesh ? -1 : 1;
    return memcmp(first->materials, second->materials, first->object->materials.count * sizeof(uint32_t));
}

static bool read_override(Loading *loading, ObjectNode *object, Overrides *overrides) {
    if (object->mesh == NO_INDEX)
        return error_set(loading->error, ERROR_INPUT, "it has materials, but no mesh");
    uint32_t *materials =
        load_elements(loading, &object->materials, loading->nodes->meshes.items[object->mesh].parts.count);
    if (materials)
        ARRAY_PUSH(overrides, (Override){object, object->mesh, materials});
    return materials && load_spend(loading, sizeof(MeshNode) + object->materials.count * sizeof(PartNode));
}

static MeshNode overridden(NodeReader *reader, const Override *override) {
    MeshNode mesh = reader->scene.meshes.items[override->mesh];
    mesh.parts.items = memory_copy(mesh.parts.items, mesh.parts.count * sizeof(PartNode));
    ARRAY_PUSH(&reader->allocations, mesh.parts.items);
    for (size_t i = 0; i < mesh.parts.count; i++) {
        mesh.parts.items[i].material = override->materials[i];
        mesh.parts.items[i].variant_materials.count = 0;
    }
    return mesh;
}

static void add_meshes(NodeReader *reader, Overrides *overrides) {
    SceneNode *scene = &reader->scene;
    MeshNode *meshes = NEW_ARRAY(MeshNode, scene->meshes.count + overrides->count);
    memcpy(meshes, scene->meshes.items, scene->meshes.count * sizeof(MeshNode));
    ARRAY_PUSH(&reader->allocations, meshes);
    scene->meshes.items = meshes;
    qsort(overrides->items, overrides->count, sizeof(Override), compare_overrides);
    for (const Override *next = overrides->items; next < overrides->items + overrides->count; next++) {
        if (next == overrides->items || compare_overrides(next - 1, next) != 0)
            meshes[scene->meshes.count++] = overridden(reader, next);
        next->object->mesh = scene->meshes.count - 1;
    }
}

bool load_overrides(Loading *loading) {
    ObjectNode *objects = loading->reader->scene.objects.items;
    Overrides overrides = {0};
    bool read = true;
    for (size_t i = 0; read && i < loading->nodes->objects.count; i++)
        read = !objects[i].materials.count || read_override(loading, &objects[i], &overrides) ||
               node_error_at(loading->error, "objects", i, objects[i].name);
    if (read && overrides.count)
        add_meshes(loading->reader, &overrides);
    for (size_t i = 0; i < overrides.count; i++)
        free(overrides.items[i].materials);
    free(overrides.items);
    return read;
}
