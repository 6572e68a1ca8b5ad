#include "worker/render/displacement/displaced_scene.h"

#include "common/base/memo.h"
#include "common/scene/format/choices.h"
#include "common/scene/object_attributes.h"
#include "common/scene/summary.h"

static bool any_displaces(const Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        if (material_displaces(scene, i))
            return true;
    return false;
}

static bool is_displaced(const Scene *scene, const Mesh *mesh) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (mesh->primitives[i].triangle_count && material_displaces(scene, mesh->primitives[i].material))
            return true;
    return false;
}

/* Gives the pose the first instance of each mesh that is displaced. */
static bool choose_instances(const Scene *scene, Pose *pose, Error *error) {
    const Arrangement *arrangement = pose->arrangement;
    bool *seen = NEW_ARRAY(bool, scene->mesh_count), chosen = true;
    pose->instances = NEW_ARRAY(Instance, scene->mesh_count);
    for (size_t i = 0; chosen && i < arrangement->instance_count; i++) {
        const Instance *instance = &arrangement->instances[i];
        if (instance->deforms) {
            chosen =
                !is_displaced(scene, instance->mesh) ||
                (error_set(error, ERROR_INPUT, "a mesh that is skinned or morphed cannot be displaced") ||
                 scene_object_error(scene, instance->object, error));
        } else if (!seen[instance->mesh - scene->meshes]) {
            seen[instance->mesh - scene->meshes] = true;
            if (is_displaced(scene, instance->mesh))
                pose->instances[pose->instance_count++] = *instance;
        }
    }
    free(seen);
    return chosen;
}

static void add_attribute(AttributeList *list, char *name, float (*values)[3]) {
    if (values)
        list->items[list->count++] = (NamedAttribute){name, DOMAIN_VERTEX, 3, (float *)values};
}

/* It gains the two attributes that the node `undisplace` reads. Of two with one name, the first counts. */
static void take_part(Primitive *primitive, const MovedPart *part) {
    static char offsets[] = "displacement", normals[] = "point_normal";
    AttributeList own = primitive->attributes, *all = &primitive->attributes;
    *all = (AttributeList){NEW_ARRAY(NamedAttribute, own.count + 2), 0};
    add_attribute(all, offsets, part->offsets);
    for (size_t i = 0; i < own.count; i++)
        all->items[all->count++] = own.items[i];
    add_attribute(all, normals, part->normals ? primitive->normals : NULL);
    primitive->positions = part->positions ? part->positions : primitive->positions;
    primitive->normals = part->normals ? part->normals : primitive->normals;
}

static void take_mesh(Mesh *mesh, const MovedMesh *moved, const Instance *instance) {
    mesh->primitives = memory_copy(mesh->primitives, mesh->primitive_count * sizeof(Primitive));
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        take_part(&mesh->primitives[i], &moved->parts[i]);
    mesh->bounds = moved->bounds;
    mesh->hash = moved->hash;
    mesh->changes |= instance->varies;
}

static bool move_meshes(DisplacedScene *displaced, const Scene *scene, const Pose *pose,
                        uint64_t largest_buffer, Error *error) {
    Heights heights;
    bool moved = heights_build(&heights, scene, pose, largest_buffer, error);
    for (uint32_t i = 0; moved && i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        size_t index = instance->mesh - scene->meshes;
        displaced->moved[index] = moved_mesh_get(scene, instance->mesh, &heights, i, error);
        if (displaced->moved[index])
            take_mesh(&displaced->scene.meshes[index], displaced->moved[index], instance);
        else
            moved = scene_object_error(scene, instance->object, error);
    }
    heights_release(&heights);
    return moved;
}

DisplacedScene *displaced_scene_new(const Scene *scene, uint64_t largest_buffer, Error *error) {
    DisplacedScene *displaced = NEW(DisplacedScene);
    displaced->scene = *scene;
    if (!any_displaces(scene))
        return displaced;
    displaced->scene.meshes = memory_copy(scene->meshes, scene->mesh_count * sizeof(Mesh));
    displaced->moved = NEW_ARRAY(const MovedMesh *, scene->mesh_count);
    Pose pose = {.arrangement = arrangement_new(scene, PLAY_NOTHING, 0, &TRANSFORM_IDENTITY, error)};
    bool made = pose.arrangement && choose_instances(scene, &pose, error) &&
                move_meshes(displaced, scene, &pose, largest_buffer, error);
    free(pose.instances);
    arrangement_free(pose.arrangement);
    if (made)
        return displaced;
    displaced_scene_free(displaced);
    return NULL;
}

void displaced_scene_free(DisplacedScene *displaced) {
    if (displaced && displaced->moved) {
        for (uint32_t i = 0; i < displaced->scene.mesh_count; i++) {
            Mesh *mesh = &displaced->scene.meshes[i];
            if (!displaced->moved[i])
                continue;
            for (uint32_t part = 0; part < mesh->primitive_count; part++)
                free(mesh->primitives[part].attributes.items);
            free(mesh->primitives);
            memo_release(displaced->moved[i]);
        }
        free((void *)displaced->moved);
        free(displaced->scene.meshes);
    }
    free(displaced);
}
