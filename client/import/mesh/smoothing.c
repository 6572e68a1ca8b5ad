#include "client/import/mesh/smoothing.h"

#include "client/import/mesh/polygon.h"

static uint64_t group_of(const Model *model, const Face *face) {
    const Corner *corners = face_corners(model, face);
    for (uint32_t i = 0; i < face->corner_count; i++)
        if (corners[i].normal == NO_INDEX)
            return face->style.smoothing_group;
    return 0;
}

/* A face counts by its angle at the corner, so that it does not matter how the surface is cut up: Thürmer and
 * Wüthrich, "Computing vertex normals from polygonal facets", 1998.
 *
 * `latest` has for each position one more than the index of the last normal that was made for it. That one is
 * this group's if it is no older than `first_normal`. */
static void add_face(Model *model, const Face *face, uint32_t *latest, size_t first_normal) {
    Corner *corners = face_corners(model, face);
    uint32_t count = face->corner_count;
    Vector normal = vector_unit(polygon_normal(model, face), (Vector){0});
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *made = &latest[corners[i].position];
        if (*made <= first_normal)
            *made = model_add_normal(model, (double[3]){0}) + 1;
        Vector at = corner_position(model, &corners[i]);
        Vector back = vector_subtract(corner_position(model, &corners[(i + count - 1) % count]), at),
               ahead = vector_subtract(corner_position(model, &corners[(i + 1) % count]), at);
        double angle = atan2(vector_length(vector_cross(back, ahead)), vector_dot(back, ahead));
        float *sum = model->normals.items[*made - 1].values;
        vector_to_floats(vector_add(VECTOR_FROM(sum), vector_scale(normal, angle)), sum);
        if (corners[i].normal == NO_INDEX)
            corners[i].normal = *made - 1;
    }
}

void model_smooth(Model *model) {
    FaceRuns runs = model_sort_faces(model, group_of);
    uint32_t *latest = NEW_ARRAY(uint32_t, model->positions.count);
    size_t first_normal = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const FaceRun *run = &runs.items[i];
        if (i == 0 || run->key != run[-1].key)
            first_normal = model->normals.count;
        for (uint32_t face = run->first; run->key && face < run->first + run->count; face++)
            add_face(model, &model->faces.items[face], latest, first_normal);
    }
    free(latest);
    free(runs.items);
}
