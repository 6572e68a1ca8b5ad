#include "worker/render/geometry.h"

#include "common/base/memory_budget.h"
#include "worker/render/light_tree.h"

/* Copies of meshes are set in place while they add no more triangles than this. */
enum { MOST_COPIED_TRIANGLES = 1000000 };

/* Beyond this many, a part's emitters are left to be found by scattered rays. */
enum { MOST_EMITTERS = 1 << 22 };

/* What lighting.c will take for each: the emitter twice, and its leaf and node of the light tree. */
enum { BYTES_PER_EMITTER = 2 * sizeof(Emitter) + sizeof(LightLeaf) + sizeof(LightNode) };

/* Entering an object, beside testing a node. */
#define OBJECT_COST 4.0

static const Scene *scene_of(const Geometry *geometry) {
    return geometry->materials->scene;
}
static bool stands_still(const Instance *instance) {
    return !instance->moves && !instance->deforms;
}

/* First moves a point by `before`, and at the end takes `origin` away. */
static Transform transform_between(Vector before, const Transform *transform, Vector origin) {
    Transform result = *transform;
    Vector shift = vector_from_to(origin, transform_point(transform, before));
    for (int row = 0; row < 3; row++)
        result.rows[row][3] = vector_axis(shift, row);
    return result;
}

/* Whether single precision can undo it. A mesh that is squashed flat cannot be an object. */
static bool is_invertible(const Transform *t) {
    double size = fmax(vector_length(VECTOR_FROM(t->rows[0])),
                       fmax(vector_length(VECTOR_FROM(t->rows[1])), vector_length(VECTOR_FROM(t->rows[2]))));
    return size > 1e-12 && fabs(transform_determinant(t)) > 1e-9 * size * size * size;
}

static Transform transform_inverse(const Transform *transform) {
    Transform cofactors = transform_for_normals(transform), inverse = {0};
    double scale = 1 / fabs(transform_determinant(transform));
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.rows[row][column] = cofactors.rows[column][row] * scale;
    return transform_between(vector_scale(transform_point(transform, (Vector){0}), -1), &inverse,
                             (Vector){0});
}

static Bounds mesh_bounds(const Mesh *mesh) {
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        for (uint32_t vertex = 0; vertex < mesh->primitives[i].vertex_count; vertex++)
            bounds_include(&box, mesh->primitives[i].positions[vertex]);
    return box;
}

static uint64_t mesh_triangles(const Mesh *mesh) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count += mesh->primitives[i].triangle_count;
    return count;
}

static Bounds bounds_transform(const Bounds *box, const Transform *transform) {
    Bounds result = BOUNDS_EMPTY;
    for (int corner = 0; corner < 8 && !bounds_is_empty(box); corner++) {
        float point[3];
        vector_to_floats(transform_point(transform, bounds_corner(box, corner)), point);
        bounds_include(&result, point);
    }
    return result;
}

/* The box's centre if that lies well away from zero. Leaving zero alone keeps a file's own numbers exact. */
static Vector origin_for(const Bounds *box) {
    bool far =
        !bounds_is_empty(box) && vector_length(bounds_centre(box)) > 2 * vector_length(bounds_size(box));
    return far ? bounds_centre(box) : (Vector){0};
}

/* Finds the origin, and each mesh's centre. */
static void survey(Geometry *geometry, const Pose *pose) {
    const Scene *scene = scene_of(geometry);
    Bounds *boxes = NEW_ARRAY(Bounds, scene->mesh_count), world = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        boxes[i] = mesh_bounds(&scene->meshes[i]);
        geometry->shared[i].centre = origin_for(&boxes[i]);
    }
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        Bounds box = instance->deforms ? mesh_bounds(instance->mesh) : boxes[instance->mesh - scene->meshes];
        box = bounds_transform(&box, &instance->to_world);
        bounds_join(&world, &box);
    }
    geometry->origin = origin_for(&world);
    free(boxes);
}

static void choose_in_place(Geometry *geometry, const Pose *pose) {
    const Scene *scene = scene_of(geometry);
    uint32_t *uses = NEW_ARRAY(uint32_t, scene->mesh_count);
    uint64_t copied = 0;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        if (stands_still(instance) && uses[instance->mesh - scene->meshes]++ &&
            copied <= MOST_COPIED_TRIANGLES)
            copied += mesh_triangles(instance->mesh);
        geometry->moves |= !stands_still(instance);
    }
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        geometry->in_place[i] = stands_still(instance) && (copied <= MOST_COPIED_TRIANGLES ||
                                                           uses[instance->mesh - scene->meshes] == 1 ||
                                                           !is_invertible(&instance->to_world));
    }
    free(uses);
}

static void add_pieces(Geometry *geometry, const Mesh *mesh, Transform transform, PieceList *pieces) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t surface = materials_surface(geometry->materials, &mesh->primitives[i], geometry->variant);
        geometry->surfaces |= surface;
        geometry->classes |= 1u << (surface >> SURFACE_CLASS_SHIFT) % CLASS_COUNT;
        ARRAY_PUSH(pieces, (Piece){&mesh->primitives[i], surface,
                                   materials_may_cut_away(geometry->materials, surface), transform});
    }
}

static void set_in_place(Geometry *geometry, const Instance *instance, PieceList *pieces) {
    add_pieces(geometry, instance->mesh,
               transform_between((Vector){0}, &instance->to_world, geometry->origin), pieces);
}

static Shared *shared_of(const Geometry *geometry, const Instance *instance) {
    return &geometry->shared[instance->mesh - scene_of(geometry)->meshes];
}

bool geometry_build(Geometry *geometry, const Materials *materials, const Pose *first, Error *error) {
    *geometry = (Geometry){.materials = materials,
                           .variant = first->variant,
                           .playing = first->playing,
                           .still = section_new(materials->section.end, materials->section.page_limit),
                           .shared = NEW_ARRAY(Shared, materials->scene->mesh_count),
                           .in_place = NEW_ARRAY(bool, first->instance_count)};
    survey(geometry, first);
    choose_in_place(geometry, first);
    PieceList pieces = {0};
    for (size_t i = 0; i < first->instance_count; i++)
        if (geometry->in_place[i])
            set_in_place(geometry, &first->instances[i], &pieces);
    bool built = parts_build(&pieces, materials, &geometry->still, &geometry->still_parts, error);
    geometry->in_place_count = geometry->still_parts.count;
    for (size_t i = 0; built && i < first->instance_count; i++) {
        const Instance *instance = &first->instances[i];
        if (geometry->in_place[i] || instance->deforms || shared_of(geometry, instance)->built)
            continue;
        Shared *shared = shared_of(geometry, instance);
        pieces.count = 0;
        add_pieces(geometry, instance->mesh,
                   transform_between((Vector){0}, &TRANSFORM_IDENTITY, shared->centre), &pieces);
        shared->first_part = geometry->still_parts.count;
        built = shared->built =
            parts_build(&pieces, materials, &geometry->still, &geometry->still_parts, error);
        shared->part_count = geometry->still_parts.count - shared->first_part;
    }
    free(pieces.items);
    return built;
}

static void place(Geometry *geometry, const Part *parts, size_t first, size_t count, Transform to_world) {
    for (size_t i = first; i < first + count; i++) {
        bool sampled =
            geometry->emitter_count + parts[i].glows.count <= MOST_EMITTERS || !geometry->placements.count;
        ARRAY_PUSH(&geometry->placements,
                   (Placement){&parts[i], to_world, sampled ? geometry->emitter_count : NO_INDEX});
        geometry->emitter_count += sampled ? (uint32_t)parts[i].glows.count : 0;
    }
}

static bool bound_placement(const void *geometry, uint32_t index, Bounds *box) {
    const Placement *placement = &((const Geometry *)geometry)->placements.items[index];
    *box = bounds_transform(&placement->part->bounds, &placement->to_world);
    /* A ray is rounded on its way into the object, by the size of the numbers on every axis. */
    bounds_pad(box, 4 * (float)(vector_length(bounds_size(box)) + vector_length(bounds_centre(box))));
    return true;
}

static Object object_for(const Geometry *geometry, uint32_t index) {
    const Placement *placement = &geometry->placements.items[index];
    Transform inverse = transform_inverse(&placement->to_world);
    Object object = {.nodes = placement->part->nodes,
                     .triangles = placement->part->triangles,
                     .id = index,
                     .first_emitter = placement->first_emitter};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            object.to_world[row][column] = (float)placement->to_world.rows[row][column];
            object.to_object[row][column] = (float)inverse.rows[row][column];
        }
    }
    return object;
}

/* Returns the depth of the tree of objects in `depth`. With no objects, that tree is an empty root. */
static bool build_objects(Geometry *geometry, uint32_t *depth, Error *error) {
    BvhInput input = {
        (uint32_t)geometry->placements.count, OBJECT_COST, geometry, bound_placement, NULL, NULL};
    Bvh bvh;
    if (!bvh_build(&input, &geometry->posed, &bvh, error))
        return false;
    Object *objects =
        section_add(&geometry->posed, bvh.items.count * sizeof(Object), &geometry->objects, error);
    for (size_t i = 0; objects && i < bvh.items.count; i++)
        objects[i] = object_for(geometry, bvh.items.items[i]);
    geometry->object_count = (uint32_t)bvh.items.count;
    geometry->nodes = geometry->triangles = bvh.nodes;
    *depth = bvh.depth + 1;
    free(bvh.items.items);
    return objects != NULL;
}

static bool build_root(Geometry *geometry, Error *error) {
    uint32_t depth = 0, deepest_part = 0;
    if (geometry->placements.count == 1 && geometry->in_place_count + geometry->posed_parts.count == 1) {
        geometry->nodes = geometry->placements.items[0].part->nodes;
        geometry->triangles = geometry->placements.items[0].part->triangles;
        geometry->object_count = 0;
    } else if (!build_objects(geometry, &depth, error)) {
        return false;
    }
    for (size_t i = 0; i < geometry->placements.count; i++)
        if (geometry->placements.items[i].part->depth > deepest_part)
            deepest_part = geometry->placements.items[i].part->depth;
    return depth + deepest_part <= BVH_STACK_SIZE ||
           error_set(error, ERROR_INPUT, "the scene's hierarchy is %u levels deep; the limit is %d",
                     depth + deepest_part, BVH_STACK_SIZE);
}

bool geometry_set_pose(Geometry *geometry, const Pose *pose, Error *error) {
    if (geometry->has_pose && (!geometry->moves || hash_equal(&geometry->motion, &pose->motion)))
        return true;
    if (!memory_claim(0, pose->instance_count * (sizeof(Placement) + sizeof(Object)), error))
        return false;
    geometry->motion = pose->motion;
    section_release(&geometry->posed);
    parts_free(&geometry->posed_parts);
    geometry->posed = section_new(geometry->still.end, geometry->still.page_limit);
    geometry->placements.count = geometry->emitter_count = 0;
    place(geometry, geometry->still_parts.items, 0, geometry->in_place_count, TRANSFORM_IDENTITY);
    PieceList pieces = {0};
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        if (geometry->in_place[i])
            continue;
        if (instance->deforms || !is_invertible(&instance->to_world)) {
            set_in_place(geometry, instance, &pieces);
        } else {
            const Shared *shared = shared_of(geometry, instance);
            place(geometry, geometry->still_parts.items, shared->first_part, shared->part_count,
                  transform_between(shared->centre, &instance->to_world, geometry->origin));
        }
    }
    bool built = parts_build(&pieces, geometry->materials, &geometry->posed, &geometry->posed_parts, error);
    free(pieces.items);
    place(geometry, geometry->posed_parts.items, 0, geometry->posed_parts.count, TRANSFORM_IDENTITY);
    return geometry->has_pose = built && build_root(geometry, error) &&
                                memory_claim(0, (uint64_t)geometry->emitter_count * BYTES_PER_EMITTER, error);
}

void geometry_release(Geometry *geometry) {
    section_release(&geometry->still);
    section_release(&geometry->posed);
    parts_free(&geometry->still_parts);
    parts_free(&geometry->posed_parts);
    free(geometry->shared);
    free(geometry->in_place);
    free(geometry->placements.items);
    *geometry = (Geometry){0};
}
