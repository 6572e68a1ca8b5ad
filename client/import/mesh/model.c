#include "client/import/mesh/model.h"

#include <float.h>

#include "common/base/text.h"
#include "common/scene/limits.h"

Model *model_new(void) {
    Model *model = NEW(Model);
    ARRAY_PUSH(&model->objects, NULL);
    ARRAY_PUSH(&model->surfaces, surface_plain(NULL));
    return model;
}

void model_free(Model *model) {
    for (size_t i = 0; i < model->strings.count; i++)
        free(model->strings.items[i]);
    free((void *)model->strings.items);
    free(model->positions.items);
    free(model->normals.items);
    free(model->uvs.items);
    free(model->colours.items);
    free(model->radii.items);
    free(model->corners.items);
    free(model->faces.items);
    free((void *)model->objects.items);
    free(model->surfaces.items);
    free(model);
}

char *model_keep(Model *model, Text text) {
    return ARRAY_PUSH(&model->strings, text_copy(text));
}

const char *model_keep_name(Model *model, Text text) {
    return text_make_printable(model_keep(model, text));
}

static float finite_or_zero(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : 0;
}

uint32_t model_add_normal(Model *model, const double normal[3]) {
    Float3 value = {{finite_or_zero(normal[0]), finite_or_zero(normal[1]), finite_or_zero(normal[2])}};
    ARRAY_PUSH(&model->normals, position_is_sound(VECTOR_FROM(normal)) ? value : (Float3){0});
    return model->normals.count - 1;
}

uint32_t model_add_uv(Model *model, const double uv[2]) {
    ARRAY_PUSH(&model->uvs, (Float2){{finite_or_zero(uv[0]), finite_or_zero(uv[1])}});
    return model->uvs.count - 1;
}

uint32_t model_add_colour(Model *model, const double colour[3]) {
    ARRAY_PUSH(&model->colours,
               (Float3){{finite_or_zero(colour[0]), finite_or_zero(colour[1]), finite_or_zero(colour[2])}});
    return model->colours.count - 1;
}

bool position_is_sound(Vector position) {
    return fabs(position.x) < LIMIT_MAGNITUDE && fabs(position.y) < LIMIT_MAGNITUDE &&
           fabs(position.z) < LIMIT_MAGNITUDE;
}

static bool check_corner(const Model *model, const Corner *corner, Error *error) {
    Vector at = corner_position(model, corner);
    if (!position_is_sound(at))
        return error_set(error, ERROR_INPUT, "the face has a vertex at (%g, %g, %g); the limit is %g", at.x,
                         at.y, at.z, LIMIT_MAGNITUDE);
    const float *uv = corner->uv == NO_INDEX ? NULL : model->uvs.items[corner->uv].values;
    return !uv || position_is_sound((Vector){uv[0], uv[1], 0}) ||
           error_set(error, ERROR_INPUT, "the face has a UV of (%g, %g); the limit is %g", uv[0], uv[1],
                     LIMIT_MAGNITUDE);
}

bool model_end_face(Model *model, FaceStyle style, Error *error) {
    const Face *last = model->faces.count ? &model->faces.items[model->faces.count - 1] : NULL;
    size_t first = last ? last->first_corner + last->corner_count : 0, count = model->corners.count - first;
    if (count < 3) {
        model->corners.count = first;
        return true;
    }
    if (count > LIMIT_CORNERS_IN_FACE)
        return error_set(error, ERROR_INPUT, "the face has %zu corners; the limit is %d", count,
                         LIMIT_CORNERS_IN_FACE);
    if ((model->triangle_count += count - 2) > LIMIT_TRIANGLES)
        return error_set(error, ERROR_INPUT, "it takes the scene past the limit of %d triangles",
                         LIMIT_TRIANGLES);
    const char *object = model->objects.items[style.object];
    for (size_t i = first; i < model->corners.count; i++)
        if (!check_corner(model, &model->corners.items[i], error))
            return object && *object && error_prefix(error, "mesh \"%s\"", object);
    ARRAY_PUSH(&model->faces, (Face){style, first, .corner_count = count});
    return true;
}

/* A colour out of 1 may well be brighter than white, though not by this much. */
double colour_range(double greatest) {
    const double brightest = 4;
    return greatest <= brightest ? 1 : greatest <= UINT8_MAX + 1 ? UINT8_MAX : UINT16_MAX;
}

static int compare_runs(const void *a, const void *b) {
    const FaceRun *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return first->first < second->first ? -1 : first->first > second->first;
}

FaceRuns model_sort_faces(const Model *model, FaceKey *key_of) {
    FaceRuns runs = {0};
    for (uint32_t i = 0; i < model->faces.count; i++) {
        uint64_t key = key_of(model, &model->faces.items[i]);
        if (!runs.count || runs.items[runs.count - 1].key != key)
            ARRAY_PUSH(&runs, (FaceRun){key, i, 0});
        runs.items[runs.count - 1].count++;
    }
    if (runs.count)
        qsort(runs.items, runs.count, sizeof *runs.items, compare_runs);
    return runs;
}
