#include "common/scene/format/checks.h"

#include <math.h>

#include "common/scene/limits.h"

static double real_at(const NodeField *field, const void *values, size_t index) {
    return field->component_size == sizeof(float) ? ((const float *)values)[index]
                                                  : ((const double *)values)[index];
}

static bool check_indices(const SceneNode *scene, const NodeField *field, const uint32_t *indices,
                          size_t count, Error *error) {
    const NodeField *list = scene_list_field(field->type);
    size_t length = node_list(scene, list).count;
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= length)
            return error_set(error, ERROR_INPUT, "index %u is out of range: the scene's list of %s has %zu",
                             indices[i], list->name, length);
    return true;
}

/* With no early exit, this runs on vectors. A NaN fails too. */
static bool are_within_limit(const float *values, size_t count) {
    int faults = 0;
#pragma omp simd reduction(| : faults)
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(values[i]) < (float)LIMIT_MAGNITUDE);
    return !faults;
}

bool check_elements(const SceneNode *scene, const NodeField *field, const void *elements, size_t count,
                    Error *error) {
    if (!field->real)
        return !field->type || check_indices(scene, field, elements, count, error);
    if (field->component_size == sizeof(float) && are_within_limit(elements, count * field->width))
        return true;
    for (size_t i = 0; i < count * field->width; i++) {
        double value = real_at(field, elements, i);
        if (!isfinite(value))
            return error_set(error, ERROR_INPUT, "element %zu is %s", i / field->width,
                             isnan(value) ? "NaN" : "infinite");
        if (field->component_size == sizeof(float) && fabs(value) > LIMIT_MAGNITUDE)
            return error_set(error, ERROR_INPUT, "element %zu holds %g; the limit is %g", i / field->width,
                             value, LIMIT_MAGNITUDE);
    }
    return true;
}

static bool check_numbers(const NodeField *field, const void *values, Error *error) {
    for (size_t i = 0; i < field->width; i++) {
        double value = real_at(field, values, i);
        if (!(value >= field->min && value <= field->max))
            return error_set(error, ERROR_INPUT, "%g is not a number from %g to %g", value, field->min,
                             field->max);
    }
    return true;
}

static bool check_value(const SceneNode *scene, const NodeField *field, const void *member, Error *error) {
    if (field->use == NODE_RESERVED)
        return error_set(error, ERROR_INPUT, "this version of Sheaf cannot render that");
    if (field->kind == NODE_NUMBERS)
        return check_numbers(field, member, error);
    return field->kind != NODE_INDEX || check_indices(scene, field, member, 1, error);
}

/* The types that have a name have it first. */
static const char *name_of(const NodeType *type, const void *node) {
    return type->fields->kind == NODE_TEXT ? *(const char *const *)node_member(node, type->fields) : NULL;
}

static bool check_node(const SceneNode *scene, const NodeType *type, const void *node, Error *error) {
    for (const NodeField *field = type->fields; field < type->fields + type->field_count; field++) {
        if (!node_field_is_set(type, node, field)) {
            if (field->use == NODE_REQUIRED)
                return error_set(error, ERROR_INPUT, "%s: missing", field->name);
            continue;
        }
        if (!check_value(scene, field, node_member(node, field), error))
            return error_prefix(error, "%s", field->name);
        NodeList list = field->kind == NODE_LIST ? node_list(node, field) : (NodeList){0};
        for (size_t i = 0; i < list.count; i++) {
            const void *child = (const char *)list.items + i * field->type->size;
            if (!check_node(scene, field->type, child, error))
                return node_error_at(error, field->name, i, name_of(field->type, child));
        }
    }
    return true;
}

bool check_nodes(const SceneNode *scene, Error *error) {
    return check_node(scene, NODE_TYPE(Scene), scene, error);
}
