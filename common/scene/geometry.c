#include "common/scene/geometry.h"

#include <string.h>
#include <sys/param.h>

#include "common/scene/format/choices.h"

static void attributes_clear(Attributes *attributes) {
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        free(attributes->values[attribute]);
}

void geometry_clear(Geometry *geometry) {
    attributes_clear(&geometry->base);
    for (uint32_t i = 0; i < geometry->target_count; i++)
        attributes_clear(&geometry->targets[i]);
    for (uint32_t i = 0; i < geometry->influence_count; i++) {
        free(geometry->influences[i].joints);
        free(geometry->influences[i].weights);
    }
    free(geometry->influences);
    free(geometry->dual_quaternion_shares);
    attribute_list_free(geometry->named);
    free(geometry->targets);
    free(geometry->indices);
    free(geometry->motion);
    free(geometry->motion_normals);
    free(geometry->curves.starts);
    free(geometry->curves.radii);
    *geometry = (Geometry){0};
}

void geometry_expose(const Geometry *geometry, Primitive *primitive) {
    float *const *values = geometry->base.values;
    if (geometry->indices || geometry->curves.count) {
        primitive->curves = geometry->curves;
        primitive->triangle_count = geometry->triangle_count;
        primitive->triangles = (uint32_t(*)[3])geometry->indices;
        primitive->attributes = geometry->named;
        primitive->motion = (float(*)[3])geometry->motion;
        primitive->motion_normals = (float(*)[3])geometry->motion_normals;
        primitive->step_count = geometry->step_count;
    }
    primitive->vertex_count = geometry->vertex_count;
    primitive->positions = (float(*)[3])values[ATTRIBUTE_POSITION];
    primitive->normals = (float(*)[3])values[ATTRIBUTE_NORMAL];
    primitive->tangents = (float(*)[4])values[ATTRIBUTE_TANGENT];
    primitive->colours = (float(*)[4])values[ATTRIBUTE_COLOUR];
    for (int set = 0; set < UV_SET_COUNT; set++)
        primitive->uvs[set] = (float(*)[2])values[ATTRIBUTE_UV + set];
}

Box geometry_bounds(const Geometry *geometry) {
    float lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    const float *position = geometry->base.values[ATTRIBUTE_POSITION];
    for (uint32_t vertex = 0; vertex < geometry->vertex_count; vertex++, position += 3) {
        float radius = geometry->curves.radii ? geometry->curves.radii[vertex] : 0;
        for (int axis = 0; axis < 3; axis++) {
            lower[axis] = MIN(position[axis] - radius, lower[axis]);
            upper[axis] = MAX(position[axis] + radius, upper[axis]);
        }
    }
    return (Box){VECTOR_FROM(lower), VECTOR_FROM(upper)};
}

Measures primitive_measure(const Primitive *primitive, Vector centre) {
    Measures sum = {BOX_EMPTY, 0, 0};
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *corners = primitive->triangles[i];
        Vector a = VECTOR_FROM(primitive->positions[corners[0]]);
        Vector span = vector_cross(vector_subtract(VECTOR_FROM(primitive->positions[corners[1]]), a),
                                   vector_subtract(VECTOR_FROM(primitive->positions[corners[2]]), a));
        sum.volume += vector_dot(span, vector_subtract(a, centre)) / 6;
        sum.area += vector_length(span) / 2;
        for (int corner = 0; corner < 3; corner++)
            box_include(&sum.bounds, VECTOR_FROM(primitive->positions[corners[corner]]));
    }
    return sum;
}

static float *with_copies(float *values, size_t width, size_t vertex_count, const uint32_t *originals,
                          size_t count) {
    values = memory_resize(values, vertex_count + count, width * sizeof(float));
    for (size_t i = 0; i < count; i++)
        memcpy(values + (vertex_count + i) * width, values + originals[i] * width, width * sizeof(float));
    return values;
}

static void attributes_copy_vertices(Attributes *attributes, size_t vertex_count, const uint32_t *originals,
                                     size_t count) {
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attributes->values[attribute])
            attributes->values[attribute] = with_copies(
                attributes->values[attribute], attribute_width(attribute), vertex_count, originals, count);
}

void geometry_copy_vertices(Geometry *geometry, const uint32_t *originals, uint32_t count) {
    attributes_copy_vertices(&geometry->base, geometry->vertex_count, originals, count);
    for (uint32_t i = 0; i < geometry->target_count; i++)
        attributes_copy_vertices(&geometry->targets[i], geometry->vertex_count, originals, count);
    for (uint32_t i = 0; i < geometry->influence_count; i++) {
        Influences *set = &geometry->influences[i];
        set->joints = with_copies(set->joints, 4, geometry->vertex_count, originals, count);
        set->weights = with_copies(set->weights, 4, geometry->vertex_count, originals, count);
    }
    if (geometry->dual_quaternion_shares)
        geometry->dual_quaternion_shares =
            with_copies(geometry->dual_quaternion_shares, 1, geometry->vertex_count, originals, count);
    for (size_t i = 0; i < geometry->named.count; i++) {
        NamedAttribute *named = &geometry->named.items[i];
        if (named->domain == DOMAIN_VERTEX)
            named->values =
                with_copies(named->values, named->width, geometry->vertex_count, originals, count);
    }
    float **offsets[] = {&geometry->motion, &geometry->motion_normals};
    for (size_t i = 0; i < 2; i++)
        if (*offsets[i])
            *offsets[i] = with_copies(*offsets[i], 3 * (size_t)geometry->step_count, geometry->vertex_count,
                                      originals, count);
    geometry->vertex_count += count;
}
