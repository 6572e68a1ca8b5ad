/* A part that holds curves or spheres in place of triangles. */
#include <inttypes.h>

#include "common/base/memory_budget.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

/* The least that a point takes by the time that it renders: on a device, itself and a leaf's item; on the
 * host, those, its arrays and its share of a tree. */
enum { DEVICE_BYTES_PER_POINT = 24, HOST_BYTES_PER_POINT = 48 };

bool load_count_curves(Loading *loading) {
    uint64_t points = 0;
    for (size_t i = 0; i < loading->nodes->meshes.count; i++) {
        const MeshNode *mesh = &loading->nodes->meshes.items[i];
        for (size_t part = 0; part < mesh->parts.count; part++)
            points += mesh->parts.items[part].curves.count ? mesh->parts.items[part].positions.count : 0;
        if (points > LIMIT_CURVE_POINTS) {
            error_set(loading->error, ERROR_INPUT,
                      "it takes the scene to %" PRIu64 " points of curves and spheres; the limit is %d",
                      points, LIMIT_CURVE_POINTS);
            return node_error_at(loading->error, "meshes", i, mesh->name);
        }
    }
    loading->summary->curve_points = points;
    return memory_check_device(points * DEVICE_BYTES_PER_POINT, loading->error);
}

static bool has_only_what_curves_use(const PartNode *part, Error *error) {
    const NodeArray *unused[] = {&part->triangles, &part->normals, &part->tangents, &part->uv0,
                                 &part->uv1,       &part->uv2,     &part->uv3};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (unused[i]->count)
            return error_set(error, ERROR_INPUT, "%s: a part that has curves cannot have these",
                             unused[i]->field->name);
    return true;
}

static bool load_starts(Loading *loading, const CurvesNode *node, uint32_t point_count, Curves *curves) {
    if (node->shape == CURVES_SPHERES) {
        curves->count = point_count;
        return !node->starts.count || error_set(loading->error, ERROR_INPUT, "starts: spheres have none");
    }
    if (!node->starts.count)
        return error_set(loading->error, ERROR_INPUT, "starts: curves need them");
    if (!(curves->starts = load_elements(loading, &node->starts, node->starts.count)))
        return false;
    curves->count = node->starts.count;
    uint32_t *starts = curves->starts = memory_resize(curves->starts, node->starts.count + 1, sizeof *starts);
    starts[curves->count] = point_count;
    if (starts[0])
        return error_set(loading->error, ERROR_INPUT, "starts: the first is %u, and must be 0", starts[0]);
    for (uint32_t i = 0; i < curves->count; i++) {
        if (starts[i] >= starts[i + 1])
            return error_set(loading->error, ERROR_INPUT,
                             "starts: curve %u has no points: it runs from %u to %u, of %u", i, starts[i],
                             starts[i + 1], point_count);
        if (starts[i + 1] - starts[i] > LIMIT_POINTS_IN_CURVE && starts[i + 1] <= point_count)
            return error_set(loading->error, ERROR_INPUT, "starts: curve %u has %u points; the limit is %d",
                             i, starts[i + 1] - starts[i], LIMIT_POINTS_IN_CURVE);
    }
    return true;
}

static bool load_radii(Loading *loading, const CurvesNode *node, uint32_t point_count, Curves *curves) {
    if (!(curves->radii = load_elements(loading, &node->radii, point_count)))
        return false;
    for (uint32_t i = 0; i < point_count; i++)
        if (curves->radii[i] < 0)
            return error_set(loading->error, ERROR_INPUT, "radii: element %u is negative", i);
    return true;
}

bool load_curves(Loading *loading, const PartNode *part, Curves *curves) {
    const CurvesNode *node = part->curves.items;
    uint32_t point_count = part->positions.count;
    *curves = (Curves){.shape = node->shape, .subdivisions = node->subdivisions};
    if (node->subdivisions > LIMIT_CURVE_SUBDIVISIONS)
        return error_set(loading->error, ERROR_INPUT, "curves[0]: subdivisions: it is %u; the limit is %d",
                         node->subdivisions, LIMIT_CURVE_SUBDIVISIONS);
    return has_only_what_curves_use(part, loading->error) &&
           memory_claim(0, (uint64_t)point_count * HOST_BYTES_PER_POINT, loading->error) &&
           ((load_starts(loading, node, point_count, curves) &&
             load_radii(loading, node, point_count, curves)) ||
            node_error_at(loading->error, "curves", 0, NULL));
}
