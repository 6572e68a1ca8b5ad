#include "worker/render/displacement/moved_mesh.h"

#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/scene/format/choices.h"
#include "worker/render/shader/instances.h"
#include "worker/render/shader/triangle_values.h"
#include "worker/render/vector.h"

/* A few milliseconds of work for a thread. */
enum { TRIANGLES_PER_TASK = 1 << 12 };

/* Vertices that move as one. */
typedef struct Point {
    uint32_t leader; /* the first corner of a displaced triangle on it, counted over the mesh from 1 */
    float offset[3];
    float normal[3]; /* the sum of those of the triangles around it */
} Point;

typedef struct Moving {
    const Scene *scene;
    const Mesh *mesh;
    const Heights *heights;
    uint32_t instance;
    Hash hash;
    uint32_t **point_of; /* for each primitive, and each of its vertices */
    Point *points;
} Moving;

/* NULL unless it has one of that name and width on its vertices. */
static const float *vertex_values(const Primitive *primitive, const char *name, uint32_t width) {
    const NamedAttribute *found = attribute_list_find(primitive->attributes, name);
    return found && found->domain == DOMAIN_VERTEX && found->width == width ? found->values : NULL;
}

static size_t mesh_vertices(const Mesh *mesh) {
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count += mesh->primitives[i].vertex_count;
    return count;
}

/* Vertices that are given no point each get one, after those that are given. */
static bool find_points(Moving *moving, Error *error) {
    const Mesh *mesh = moving->mesh;
    uint32_t limit = (uint32_t)MIN(mesh_vertices(mesh), LIMIT_DISPLACED_POINTS), count = limit;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Primitive *primitive = &mesh->primitives[i];
        const float *given = vertex_values(primitive, "point", 1);
        moving->point_of[i] = NEW_ARRAY(uint32_t, primitive->vertex_count);
        for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
            if (given && !(given[vertex] >= 0 && given[vertex] < (float)limit))
                return error_set(
                    error, ERROR_INPUT,
                    "its mesh has the point %.0f, which must be below both its number of vertices "
                    "and the limit of %d",
                    given[vertex], LIMIT_DISPLACED_POINTS);
            moving->point_of[i][vertex] = given ? (uint32_t)given[vertex] : count++;
        }
    }
    moving->points = NEW_ARRAY(Point, count);
    return true;
}

/* One primitive, while its graph runs. */
typedef struct Leading {
    const Moving *moving;
    const Primitive *primitive;
    const uint32_t *point_of;
    uint32_t first_corner; /* as Point.leader counts them */
    TriangleValues values;
    uint32_t value_rows;
} Leading;

static Point *point_at(const Leading *self, size_t corner) {
    return &self->moving->points[self->point_of[self->primitive->triangles[corner / 3][corner % 3]]];
}

static void move_some_points(void *context, size_t task) {
    const Leading *self = context;
    const Primitive *primitive = self->primitive;
    const Heights *heights = self->moving->heights;
    if (!cancel_point(&(Error){0}))
        return;
    uint32_t directory_rows = howmany(self->values.count * sizeof(uint32_t), REF_UNIT);
    uint8_t(*rows)[REF_UNIT] = memory_new(directory_rows + 1 + self->value_rows, REF_UNIT);
    memcpy(rows, self->values.directory, self->values.count * sizeof(uint32_t));
    TriangleHead *head = (TriangleHead *)rows[directory_rows + 1];
    *head = (TriangleHead){TRIANGLE_IN_OBJECT_SPACE, directory_rows};
    const float *normals = vertex_values(primitive, "point_normal", 3);
    normals = normals ? normals : (const float *)primitive->normals;
    size_t end = 3 * MIN((task + 1) * TRIANGLES_PER_TASK, primitive->triangle_count);
    for (size_t index = 3 * task * TRIANGLES_PER_TASK; index < end; index++) {
        if (point_at(self, index)->leader != self->first_corner + index)
            continue;
        const uint32_t *vertices = primitive->triangles[index / 3];
        size_t first = index - index % 3;
        triangle_values_write(&self->values, primitive, (size_t[]){first, first + 1, first + 2},
                              (float *)(head + 1));
        DisplacedCorner corner = {{primitive->positions[vertices[0]], primitive->positions[vertices[1]],
                                   primitive->positions[vertices[2]]},
                                  normals ? normals + (size_t)3 * vertices[index % 3] : NULL,
                                  index % 3,
                                  primitive->material,
                                  shader_instances_first(&heights->materials.shaders) +
                                      self->moving->instance,
                                  rows,
                                  directory_rows};
        corner_offset(&heights->view, &corner, point_at(self, index)->offset);
    }
    free(rows);
}

/* Runs a primitive's graph at the points that no earlier one has moved. */
static bool lead_points(Leading *self, Error *error) {
    const Primitive *primitive = self->primitive;
    const CompiledShader *shader =
        shaders_of_material(&self->moving->heights->materials.shaders, primitive->material);
    for (uint32_t corner = 0; corner < 3 * primitive->triangle_count; corner++)
        if (!point_at(self, corner)->leader)
            point_at(self, corner)->leader = self->first_corner + corner;
    self->value_rows = triangle_value_rows(shader, primitive);
    bool opened = triangle_values_open(&self->values, shader, primitive, error);
    if (opened)
        parallel_for(howmany(primitive->triangle_count, TRIANGLES_PER_TASK), move_some_points, self);
    triangle_values_close(&self->values);
    return opened && cancel_point(error);
}

static bool move_points(const Moving *moving, Error *error) {
    for (uint32_t i = 0, first_corner = 1; i < moving->mesh->primitive_count; i++) {
        const Primitive *primitive = &moving->mesh->primitives[i];
        Leading leading = {moving, primitive, moving->point_of[i], .first_corner = first_corner};
        if (material_displaces(moving->scene, primitive->material) && !lead_points(&leading, error))
            return false;
        first_corner += 3 * primitive->triangle_count;
    }
    return true;
}

static void place_vertices(const Moving *moving, uint32_t index, MovedPart *part, Box *bounds) {
    const Primitive *primitive = &moving->mesh->primitives[index];
    part->positions = memory_new(primitive->vertex_count, sizeof *part->positions);
    part->offsets = memory_new(primitive->vertex_count, sizeof *part->offsets);
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        memcpy(part->offsets[vertex], moving->points[moving->point_of[index][vertex]].offset,
               sizeof *part->offsets);
        for (int axis = 0; axis < 3; axis++)
            part->positions[vertex][axis] = primitive->positions[vertex][axis] + part->offsets[vertex][axis];
        box_include(bounds, VECTOR_FROM(part->positions[vertex]));
    }
}

/* As in Cycles, each triangle counts alike, whatever its size and its angle. */
static void add_face_normals(const Moving *moving, uint32_t index, const MovedPart *part) {
    const Primitive *primitive = &moving->mesh->primitives[index];
    for (uint32_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *vertices = primitive->triangles[i];
        Vector normal = vector_direction(triangle_span(
            part->positions[vertices[0]], part->positions[vertices[1]], part->positions[vertices[2]]));
        for (int corner = 0; corner < 3; corner++) {
            float *sum = moving->points[moving->point_of[index][vertices[corner]]].normal;
            vector_to_floats(vector_add(VECTOR_FROM(sum), normal), sum);
        }
    }
}

static void take_normals(const Moving *moving, uint32_t index, MovedPart *part) {
    const Primitive *primitive = &moving->mesh->primitives[index];
    part->normals = memory_new(primitive->vertex_count, sizeof *part->normals);
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++)
        memcpy(part->normals[vertex], moving->points[moving->point_of[index][vertex]].normal,
               sizeof *part->normals);
}

static void make_parts(const Moving *moving, MovedMesh *moved) {
    const Primitive *primitives = moving->mesh->primitives;
    moved->bounds = BOX_EMPTY;
    for (uint32_t i = 0; i < moved->part_count; i++) {
        if (primitives[i].triangle_count)
            place_vertices(moving, i, &moved->parts[i], &moved->bounds);
        else
            moved->bounds = box_union(moved->bounds, moving->mesh->bounds);
        if (material_displaces(moving->scene, primitives[i].material))
            add_face_normals(moving, i, &moved->parts[i]);
    }
    for (uint32_t i = 0; i < moved->part_count; i++)
        if (material_displaces(moving->scene, primitives[i].material) && primitives[i].normals)
            take_normals(moving, i, &moved->parts[i]);
}

static bool make_moved_mesh(void *value, void *context, Error *error) {
    MovedMesh *moved = value;
    Moving *moving = context;
    uint32_t count = moving->mesh->primitive_count;
    size_t vertices = mesh_vertices(moving->mesh);
    *moved = (MovedMesh){NEW_ARRAY(MovedPart, count), count, .hash = moving->hash};
    moving->point_of = NEW_ARRAY(uint32_t *, count);
    bool made =
        memory_claim(vertices * 9 * sizeof(float), vertices * (sizeof(Point) + sizeof(uint32_t)), error) &&
        find_points(moving, error) && move_points(moving, error);
    if (made)
        make_parts(moving, moved);
    for (uint32_t i = 0; i < count; i++)
        free(moving->point_of[i]);
    free((void *)moving->point_of);
    free(moving->points);
    return made;
}

static void clear_moved_mesh(void *value) {
    MovedMesh *moved = value;
    for (MovedPart *part = moved->parts; part < moved->parts + moved->part_count; part++) {
        free(part->positions);
        free(part->offsets);
        free(part->normals);
    }
    free(moved->parts);
}

static const MemoType MOVED_MESH = {sizeof(MovedMesh), make_moved_mesh, clear_moved_mesh};

const MovedMesh *moved_mesh_get(const Scene *scene, const Mesh *mesh, const Heights *heights,
                                uint32_t instance, Error *error) {
    Moving moving = {scene, mesh, heights, instance, .hash = mesh->hash};
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t material = mesh->primitives[i].material;
        bool displaces = material_displaces(scene, material);
        memo_key_add(&moving.hash, &displaces, sizeof displaces);
        if (displaces)
            heights_add_to_key(heights, material, instance, &moving.hash);
    }
    return memo_get(&MOVED_MESH, &moving.hash, &moving, error);
}
