/* Finds the triangles that face inward from their mesh's convex hull. The hull is stood in for by the mesh's
 * furthest vertices in 26 directions. That may also mark the inside of a thin wall, which does no harm: a
 * ray that skips it meets the outside straight away. */
#include <sys/param.h>

#include "common/base/parallel.h"
#include "common/scene/culling.h"
#include "common/scene/transform.h"

/* A vertex may lie this many radians behind a face and count as level with it, since floats are rounded. */
#define SLACK 1e-3

enum { AXES = 13, EXTREMES = 2 * AXES };

/* Vertices or triangles: a millisecond or two of work. It fills whole bytes of marks, so tasks share none. */
enum { TASK_SIZE = 1 << 16 };

/* Toward half the faces, edges and corners of a cube. */
static const Vector AXIS[AXES] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                  {1, 0, 1},  {1, 0, -1}, {0, 1, 1},  {0, 1, -1}, {1, 1, 1},
                                  {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

/* Along each axis, the first of the lowest points and the first of the highest. */
typedef struct Hull {
    double low[AXES], high[AXES];
    Vector extremes[EXTREMES];
} Hull;

static Hull hull_empty(void) {
    Hull hull = {0};
    for (size_t axis = 0; axis < AXES; axis++)
        hull.low[axis] = INFINITY, hull.high[axis] = -INFINITY;
    return hull;
}

static inline void hull_include(Hull *hull, size_t axis, Vector point) {
    double reach = vector_dot(point, AXIS[axis]);
    if (reach < hull->low[axis])
        hull->low[axis] = reach, hull->extremes[2 * axis] = point;
    if (reach > hull->high[axis])
        hull->high[axis] = reach, hull->extremes[2 * axis + 1] = point;
}

typedef struct PartHulls {
    const Primitive *part;
    Hull *hulls; /* one for each task, or for the marking the mesh's own */
} PartHulls;

static void enclose_some(void *context, size_t task) {
    const PartHulls *self = context;
    Hull hull = hull_empty();
    for (size_t i = task * TASK_SIZE; i < MIN((task + 1) * TASK_SIZE, self->part->vertex_count); i++)
        for (size_t axis = 0; axis < AXES; axis++)
            hull_include(&hull, axis, VECTOR_FROM(self->part->positions[i]));
    self->hulls[task] = hull;
}

static Hull mesh_hull(const Mesh *mesh) {
    Hull whole = hull_empty();
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        size_t count = howmany(part->vertex_count, TASK_SIZE);
        Hull *hulls = NEW_ARRAY(Hull, count);
        parallel_for(count, enclose_some, &(PartHulls){part, hulls});
        for (size_t task = 0; task < count; task++)
            for (size_t i = 0; i < EXTREMES; i++)
                hull_include(&whole, i / 2, hulls[task].extremes[i]);
        free(hulls);
    }
    return whole;
}

static bool faces_all(const Primitive *part, uint32_t triangle, const Vector *extremes) {
    const uint32_t *corners = part->triangles[triangle];
    Vector a = VECTOR_FROM(part->positions[corners[0]]);
    Vector normal = vector_cross(vector_subtract(VECTOR_FROM(part->positions[corners[1]]), a),
                                 vector_subtract(VECTOR_FROM(part->positions[corners[2]]), a));
    for (size_t i = 0; i < EXTREMES; i++) {
        Vector toward = vector_subtract(extremes[i], a);
        double height = vector_dot(normal, toward);
        if (height < 0 &&
            height * height > SLACK * SLACK * vector_dot(normal, normal) * vector_dot(toward, toward))
            return false;
    }
    return true;
}

static void mark_some(void *context, size_t task) {
    const PartHulls *self = context;
    const Primitive *part = self->part;
    for (uint32_t i = task * TASK_SIZE; i < MIN((task + 1) * TASK_SIZE, part->triangle_count); i++)
        part->cutaways[i / 8] |= faces_all(part, i, self->hulls->extremes) << i % 8;
}

void mesh_mark_cutaways(const Scene *scene, Mesh *mesh) {
    Hull hull = {0};
    bool has_hull = false;
    for (Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        if (!primitive_may_be_culled(scene, part))
            continue;
        if (!has_hull)
            hull = mesh_hull(mesh);
        has_hull = true;
        part->cutaways = NEW_ARRAY(uint8_t, part->triangle_count / 8 + 1);
        parallel_for(howmany(part->triangle_count, TASK_SIZE), mark_some, &(PartHulls){part, &hull});
    }
}
