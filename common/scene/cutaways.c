/* Finds the triangles that face inward from their mesh's convex hull. The hull is stood in for by the mesh's
 * furthest vertices in 26 directions. That may also mark the inside of a thin wall, which does no harm: a
 * ray that skips it meets the outside straight away. */
#include "common/scene/culling.h"
#include "common/scene/transform.h"

/* A vertex may lie this many radians behind a face and count as level with it, since floats are rounded. */
#define SLACK 1e-3

enum { AXES = 13, EXTREMES = 2 * AXES };

/* Toward half the faces, edges and corners of a cube. */
static const Vector AXIS[AXES] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                  {1, 0, 1},  {1, 0, -1}, {0, 1, 1},  {0, 1, -1}, {1, 1, 1},
                                  {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

static void find_extremes(const Mesh *mesh, Vector *extremes) {
    double low[AXES], high[AXES];
    for (size_t axis = 0; axis < AXES; axis++)
        low[axis] = INFINITY, high[axis] = -INFINITY;
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        for (size_t i = 0; i < part->vertex_count; i++) {
            Vector point = VECTOR_FROM(part->positions[i]);
            for (size_t axis = 0; axis < AXES; axis++) {
                double reach = vector_dot(point, AXIS[axis]);
                if (reach < low[axis])
                    low[axis] = reach, extremes[2 * axis] = point;
                if (reach > high[axis])
                    high[axis] = reach, extremes[2 * axis + 1] = point;
            }
        }
    }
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

void mesh_mark_cutaways(const Scene *scene, Mesh *mesh) {
    Vector extremes[EXTREMES] = {0};
    bool has_extremes = false;
    for (Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        if (!primitive_may_be_culled(scene, part))
            continue;
        if (!has_extremes)
            find_extremes(mesh, extremes);
        has_extremes = true;
        part->cutaways = NEW_ARRAY(uint8_t, part->triangle_count / 8 + 1);
        for (uint32_t i = 0; i < part->triangle_count; i++)
            part->cutaways[i / 8] |= faces_all(part, i, extremes) << i % 8;
    }
}
