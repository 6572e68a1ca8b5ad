#include "worker/render/observations.h"

bool records_show_room(const Records *records) {
    uint32_t tried = 0, escaped = 0;
    for (const RayRecord *ray = records->rays; ray < records->rays + records->vertex_count; ray++) {
        tried += ray->aim == AIM_HEMISPHERE;
        escaped += ray->unblocked;
    }
    return escaped > 0 && escaped < ROOM_OPENNESS * tried;
}

/* A faulty driver may have written anything, so what indexes an array is brought into range. */
static void add_ray(Observations *observations, const RayRecord *record, const PathVertex *from,
                    const double *patch_radiance) {
    if (record->aim == AIM_NONE || record->aim >= AIM_COUNT)
        return;
    uint32_t patch = record->patch % SKY_PATCHES;
    double light = record->aim == AIM_HEMISPHERE ? patch_radiance[patch] : record->light;
    ARRAY_PUSH(&observations->rays[record->aim],
               (ObservedRay){from, VECTOR_FROM(record->direction), patch,
                             (float)fmin(fmax(light, 0), FLT_MAX), record->unblocked});
}

Observations observations_from(const Records *records, const double patch_radiance[SKY_PATCHES]) {
    Observations observations = {.vertices = NEW_ARRAY(PathVertex, records->vertex_count),
                                 .is_room = records_show_room(records)};
    for (uint32_t place = 0; place < records->vertex_count; place++) {
        const VertexRecord *record = &records->vertices[place];
        if (record->weight > 0)
            observations.vertices[observations.vertex_count++] =
                (PathVertex){VECTOR_FROM(record->position), VECTOR_FROM(record->normal), record->weight};
    }
    const RayRecord *ray = records->rays;
    for (uint32_t set = 0; set < (observations.is_room ? records->set_count : BASIC_SETS); set++) {
        const PathVertex *from = observations.vertices;
        for (uint32_t place = 0; place < records->vertex_count; place++, ray++)
            if (records->vertices[place].weight > 0)
                add_ray(&observations, ray, from++, patch_radiance);
    }
    return observations;
}

void observations_release(Observations *observations) {
    for (size_t aim = 0; aim < AIM_COUNT; aim++)
        free(observations->rays[aim].items);
    free(observations->vertices);
    *observations = (Observations){0};
}
