#include "worker/render/geometry.h"

#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "kernels/curve_data.h"
#include "worker/render/light_tree.h"
#include "worker/render/shader/instances.h"
#include "worker/render/volume/table.h"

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

/* Whether single precision can undo it. A mesh that is squashed flat cannot be an object. */
static bool is_invertible(const Transform *t) {
    double size = fmax(vector_length(VECTOR_FROM(t->rows[0])),
                       fmax(vector_length(VECTOR_FROM(t->rows[1])), vector_length(VECTOR_FROM(t->rows[2]))));
    return size > 1e-12 && fabs(transform_determinant(t)) > 1e-9 * size * size * size;
}

static Bounds mesh_bounds(const Mesh *mesh) {
    Bounds box = BOUNDS_EMPTY;
    if (!box_is_empty(mesh->bounds)) {
        vector_to_floats(mesh->bounds.lower, box.low);
        vector_to_floats(mesh->bounds.upper, box.high);
    }
    return box;
}

static uint64_t mesh_curve_points(const Mesh *mesh) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count += mesh->primitives[i].curves.count ? mesh->primitives[i].vertex_count : 0;
    return count;
}

/* A point of a curve takes about as much room as a triangle. */
static uint64_t mesh_triangles(const Mesh *mesh) {
    uint64_t count = mesh_curve_points(mesh);
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count += mesh->primitives[i].triangle_count;
    return count;
}

/* Whether it keeps a sphere round, to within the rounding of a matrix of floats. */
static bool scales_evenly(const Transform *t) {
    double squares = 0;
    for (int row = 0; row < 3; row++)
        squares += vector_dot(VECTOR_FROM(t->rows[row]), VECTOR_FROM(t->rows[row]));
    return pow(squares / 3, 1.5) <= (1 + 1e-6) * fabs(transform_determinant(t));
}

/* A radius cannot hold an uneven scale, so curves that have one stay in their own space. */
static bool can_be_set_in_place(const Instance *instance) {
    return !mesh_curve_points(instance->mesh) || scales_evenly(&instance->to_world);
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

/* What varies between snapshots has a say only where there is nothing else. */
static Vector find_origin(const Pose *pose) {
    Bounds steady = BOUNDS_EMPTY, varying = BOUNDS_EMPTY;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        Bounds box = mesh_bounds(instance->mesh);
        box = bounds_transform(&box, &instance->to_world);
        bounds_join(instance->varies ? &varying : &steady, &box);
    }
    return origin_for(bounds_is_empty(&steady) ? &varying : &steady);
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
        bool fits = copied <= MOST_COPIED_TRIANGLES || uses[instance->mesh - scene->meshes] == 1;
        geometry->in_place[i] = stands_still(instance) && ((fits && can_be_set_in_place(instance)) ||
                                                           !is_invertible(&instance->to_world));
    }
    free(uses);
}

/* `instance` is as a Piece has it. */
static void add_pieces(Geometry *geometry, const Mesh *mesh, Transform transform, uint32_t instance,
                       PieceList *pieces) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t surface = materials_surface(geometry->materials, &mesh->primitives[i], geometry->variant);
        geometry->surfaces |= surface;
        geometry->has_curves |= mesh->primitives[i].curves.count > 0;
        geometry->classes |= 1u << (surface >> SURFACE_CLASS_SHIFT) % CLASS_COUNT;
        ARRAY_PUSH(pieces, (Piece){mesh, &mesh->primitives[i], surface,
                                   materials_may_cut_away(geometry->materials, surface),
                                   surface_is_graph(surface) ? instance : 0, .transform = transform});
    }
}

static void set_in_place(Geometry *geometry, const Pose *pose, uint32_t index, PieceList *pieces) {
    const Instance *instance = &pose->instances[index];
    size_t first = pieces->count;
    add_pieces(geometry, instance->mesh,
               transform_between((Vector){0}, &instance->to_world, geometry->origin), index, pieces);
    for (size_t i = first; i < pieces->count && instance->step_count; i++)
        pieces->items[i].in_place = instance;
}

static MeshTrees *trees_of(const Geometry *geometry, const Instance *instance) {
    return &geometry->meshes[instance->mesh - scene_of(geometry)->meshes];
}

static void add_mesh_group(Geometry *geometry, const Mesh *mesh, MeshTrees *trees, PieceGroups *groups) {
    Bounds box = mesh_bounds(mesh);
    trees->centre = origin_for(&box);
    trees->group = groups->ends.count;
    add_pieces(geometry, mesh, transform_between((Vector){0}, &TRANSFORM_IDENTITY, trees->centre),
               TRIANGLE_IN_OBJECT_SPACE, &groups->pieces);
    ARRAY_PUSH(&groups->ends, groups->pieces.count);
}

static bool get_still_trees(Geometry *geometry, const Pose *first, Error *error) {
    const Scene *scene = scene_of(geometry);
    PieceGroups groups = {0};
    for (size_t i = 0; i < first->instance_count; i++)
        if (geometry->in_place[i])
            set_in_place(geometry, first, i, &groups.pieces);
    ARRAY_PUSH(&groups.ends, groups.pieces.count);
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (geometry->meshes[i].wanted && !scene->meshes[i].changes)
            add_mesh_group(geometry, &scene->meshes[i], &geometry->meshes[i], &groups);
    geometry->still = trees_get(&groups, geometry->materials, error);
    piece_groups_free(&groups);
    return geometry->still != NULL;
}

static bool get_changing_trees(Geometry *geometry, const Mesh *mesh, MeshTrees *trees, Error *error) {
    PieceGroups groups = {0};
    add_mesh_group(geometry, mesh, trees, &groups);
    trees->changing = trees_get(&groups, geometry->materials, error);
    piece_groups_free(&groups);
    return trees->changing != NULL;
}

bool geometry_build(Geometry *geometry, const Materials *materials, const Pose *first, Error *error) {
    const Scene *scene = materials->scene;
    *geometry = (Geometry){.materials = materials,
                           .variant = first->variant,
                           .playing = first->playing,
                           .meshes = NEW_ARRAY(MeshTrees, scene->mesh_count),
                           .in_place = NEW_ARRAY(bool, first->instance_count),
                           .origin = find_origin(first)};
    choose_in_place(geometry, first);
    geometry->moves |= materials->shaders.needs.objects.count > 0;
    for (size_t i = 0; i < first->instance_count; i++)
        if (!geometry->in_place[i] && !first->instances[i].deforms)
            trees_of(geometry, &first->instances[i])->wanted = true;
    if (!get_still_trees(geometry, first, error))
        return false;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (geometry->meshes[i].wanted && scene->meshes[i].changes &&
            !get_changing_trees(geometry, &scene->meshes[i], &geometry->meshes[i], error))
            return false;
    return true;
}

/* Finds each mesh's parts for a new pose, to whose pages those of the meshes that change are copied. */
static bool gather_parts(Geometry *geometry, Error *error) {
    const size_t *starts = geometry->still->starts;
    for (uint32_t i = 0; i < scene_of(geometry)->mesh_count; i++) {
        MeshTrees *trees = &geometry->meshes[i];
        if (trees->changing) {
            trees->first_part = geometry->copied_parts.count;
            trees->part_count = trees->changing->parts.count;
            if (!trees_copy(trees->changing, &geometry->posed, &geometry->copied_parts, error))
                return false;
        } else if (trees->wanted) {
            trees->first_part = starts[trees->group];
            trees->part_count = starts[trees->group + 1] - trees->first_part;
        }
    }
    return true;
}

static size_t parts_in_place(const Geometry *geometry) {
    return geometry->still->starts[1];
}

/* `instance` is the pose's that they show, or 0 for parts that are set in place. */
static void place(Geometry *geometry, const Part *parts, size_t first, size_t count, Transform to_world,
                  uint32_t instance) {
    uint32_t first_instance = shader_instances_first(&geometry->materials->shaders) + instance;
    for (size_t i = first; i < first + count; i++) {
        bool sampled =
            geometry->emitter_count + parts[i].glows.count <= MOST_EMITTERS || !geometry->placements.count;
        ARRAY_PUSH(
            &geometry->placements,
            (Placement){&parts[i], to_world, sampled ? geometry->emitter_count : NO_INDEX, first_instance});
        geometry->emitter_count += sampled ? (uint32_t)parts[i].glows.count : 0;
    }
}

/* For the last `count` placements, with the arguments of motions_place. */
static void note_motion(Geometry *geometry, size_t count, const Instance *instance, Vector centre) {
    for (size_t i = geometry->placements.count - count; i < geometry->placements.count; i++) {
        const Placement *placement = &geometry->placements.items[i];
        motions_place(&geometry->motions, placement->part, (uint32_t)i, placement->first_emitter, instance,
                      centre);
    }
}

static bool bound_placement(const void *geometry, uint32_t index, Bounds *box) {
    const Placement *placement = &((const Geometry *)geometry)->placements.items[index];
    *box = bounds_transform(&placement->part->bounds, &placement->to_world);
    motions_bound(&((const Geometry *)geometry)->motions, placement->part, index, box);
    /* A ray is rounded on its way into the object, by the size of the numbers on every axis. */
    bounds_pad(box, 4 * (float)(vector_length(bounds_size(box)) + vector_length(bounds_centre(box))));
    return true;
}

static Object object_for(const Geometry *geometry, uint32_t index) {
    const Placement *placement = &geometry->placements.items[index];
    Transform inverse = transform_inverse(&placement->to_world);
    Object object = {.nodes = placement->part->nodes,
                     .triangles =
                         placement->part->triangles | (placement->part->has_curves ? TREE_OF_CURVES : 0),
                     .id = index,
                     .first_emitter = placement->first_emitter};
    transform_to_floats(&placement->to_world, object.to_world);
    transform_to_floats(&inverse, object.to_object);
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
    if (geometry->placements.count == 1 && parts_in_place(geometry) + geometry->posed_parts.count == 1 &&
        !geometry->has_curves && !geometry->motions.placements.count) {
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

static bool add_graphs(Geometry *geometry, const Pose *pose, Error *error) {
    const Shaders *shaders = &geometry->materials->shaders;
    if (!shaders->words.count)
        return true;
    uint32_t *firsts = section_add(&geometry->posed, geometry->placements.count * sizeof(uint32_t),
                                   &geometry->graphs.first_instances, error);
    for (size_t i = 0; firsts && i < geometry->placements.count; i++)
        firsts[i] = geometry->placements.items[i].first_instance;
    return firsts &&
           shader_instances_add(shaders, pose, geometry->origin, &geometry->posed, &geometry->graphs,
                                error) &&
           volume_table_add(geometry->materials, pose, geometry->origin, &geometry->posed, &geometry->graphs,
                            error);
}

/* Once the objects are made, only the lights need to know where parts stand. */
static void keep_emitting_placements(Geometry *geometry) {
    Placement *all = geometry->placements.items;
    size_t count = geometry->placements.count;
    geometry->placements = (Placements){0};
    for (size_t i = 0; i < count; i++)
        if (all[i].first_emitter != NO_INDEX && all[i].part->glows.count)
            ARRAY_PUSH(&geometry->placements, all[i]);
    free(all);
}

/* Replaces the last pose's pages with new ones, which begin with what is only copied. */
static bool begin_pose(Geometry *geometry, Error *error) {
    geometry->has_pose = false;
    section_release(&geometry->posed);
    parts_free(&geometry->copied_parts);
    parts_free(&geometry->posed_parts);
    geometry->posed = section_new(geometry->still->section.end, geometry->still->section.page_limit);
    return section_add_copy(&geometry->posed, geometry->materials->items,
                            scene_of(geometry)->material_count * sizeof(Material), &geometry->material_table,
                            error) &&
           gather_parts(geometry, error);
}

bool geometry_set_pose(Geometry *geometry, const Pose *pose, Error *error) {
    geometry->moves |= pose->blur.camera_step_count > 0; /* The camera's keys lie in the pose's pages. */
    if (geometry->has_pose && (!geometry->moves || hash_equal(&geometry->motion, &pose->motion)))
        return true;
    if (!memory_claim(0, pose->instance_count * (sizeof(Placement) + sizeof(Object)), error))
        return false;
    geometry->motion = pose->motion;
    if (!begin_pose(geometry, error))
        return false;
    geometry->placements.count = geometry->emitter_count = 0;
    geometry->motions.origin = geometry->origin;
    place(geometry, geometry->still->parts.items, 0, parts_in_place(geometry), TRANSFORM_IDENTITY, 0);
    PieceList pieces = {0};
    for (size_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        if (geometry->in_place[i])
            continue;
        if (instance->deforms || !is_invertible(&instance->to_world)) {
            set_in_place(geometry, pose, i, &pieces);
        } else {
            const MeshTrees *trees = trees_of(geometry, instance);
            const PartList *parts = trees->changing ? &geometry->copied_parts : &geometry->still->parts;
            place(geometry, parts->items, trees->first_part, trees->part_count,
                  transform_between(trees->centre, &instance->to_world, geometry->origin), i);
            note_motion(geometry, trees->part_count, instance, trees->centre);
        }
    }
    bool built = parts_build(&pieces, geometry->materials, &geometry->posed, &geometry->posed_parts, error);
    free(pieces.items);
    place(geometry, geometry->posed_parts.items, 0, geometry->posed_parts.count, TRANSFORM_IDENTITY, 0);
    note_motion(geometry, geometry->posed_parts.count, NULL, (Vector){0});
    geometry->has_pose =
        built && build_root(geometry, error) && add_graphs(geometry, pose, error) &&
        motions_write(&geometry->motions, pose, geometry->placements.count, geometry->emitter_count,
                      &geometry->posed, &geometry->shutter, error) &&
        memory_claim(0, (uint64_t)geometry->emitter_count * BYTES_PER_EMITTER, error);
    motions_free(&geometry->motions);
    keep_emitting_placements(geometry);
    return geometry->has_pose;
}

void geometry_release(Geometry *geometry) {
    for (uint32_t i = 0; geometry->meshes && i < scene_of(geometry)->mesh_count; i++)
        memo_release(geometry->meshes[i].changing);
    memo_release(geometry->still);
    section_release(&geometry->posed);
    parts_free(&geometry->copied_parts);
    parts_free(&geometry->posed_parts);
    free(geometry->meshes);
    free(geometry->in_place);
    free(geometry->placements.items);
    *geometry = (Geometry){0};
}
