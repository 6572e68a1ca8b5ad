#include "common/scene/illuminance.h"

/* Of a scene with more, an even spread is taken, which keeps the work to some milliseconds. */
enum { MAX_OBJECTS = 1000, MAX_LAMPS = 1000 };

typedef ARRAY(Light) Lamps;

static Lamps place_lamps(const SceneGraph *graph, const ObjectState *states) {
    Lamps lamps = {0};
    uint64_t stride = graph->summary->lights / MAX_LAMPS + 1, seen = 0;
    for (uint32_t i = 0; i < graph->object_count; i++)
        if (graph->objects[i].light != NO_INDEX && seen++ % stride == 0)
            ARRAY_PUSH(&lamps, light_transform(graph->lights[graph->objects[i].light], &states[i].to_world));
    return lamps;
}

static double intensity(const Light *lamp) {
    return fmax(lamp->intensity[0], fmax(lamp->intensity[1], lamp->intensity[2]));
}

static double radius(Box box) {
    return vector_length(vector_subtract(box.upper, box.lower)) / 2;
}

/* On the box as a whole. A lamp within it, as in a room, counts as being at its edge. */
static double typical_lux(const Light *lamp, Box box) {
    if (lamp->kind == LIGHT_DIRECTIONAL)
        return intensity(lamp);
    Vector toward = vector_subtract(box_centre(box), VECTOR_FROM(lamp->position));
    double length = vector_length(toward), distance = fmax(length, radius(box));
    bool in_cone = lamp->kind == LIGHT_POINT ||
                   vector_dot(toward, VECTOR_FROM(lamp->direction)) >= length * cos(lamp->outer_angle);
    return in_cone && (lamp->range == 0 || distance < lamp->range) ? intensity(lamp) / (distance * distance)
                                                                   : 0;
}

/* On the nearest part of the box, though not on so small a part that a lamp's own shade would decide. */
static double peak_lux(const Light *lamp, Box box) {
    if (lamp->kind == LIGHT_DIRECTIONAL)
        return intensity(lamp);
    Vector place = VECTOR_FROM(lamp->position), below = vector_subtract(box.lower, place),
           above = vector_subtract(place, box.upper);
    Vector outside = {fmax(0, fmax(below.x, above.x)), fmax(0, fmax(below.y, above.y)),
                      fmax(0, fmax(below.z, above.z))};
    double distance = fmax(vector_length(outside), radius(box) / 4);
    return intensity(lamp) / (distance * distance);
}

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void graph_measure_illuminance(SceneGraph *graph) {
    SceneSummary *summary = graph->summary;
    if (!summary->lights)
        return;
    ObjectState *states = graph_animate(graph, PLAY_NOTHING, 0);
    Lamps lamps = place_lamps(graph, states);
    double typical[MAX_OBJECTS];
    size_t count = 0, meshes = 0;
    for (uint32_t i = 0; i < graph->object_count; i++)
        meshes += graph->objects[i].mesh != NO_INDEX;
    for (size_t i = 0, seen = 0; i < graph->object_count; i++) {
        if (graph->objects[i].mesh == NO_INDEX || seen++ % (meshes / MAX_OBJECTS + 1))
            continue;
        Box box = box_transform(graph->shapes[graph->objects[i].mesh].bounds, &states[i].to_world);
        if (box_is_empty(box) || radius(box) == 0)
            continue;
        typical[count] = 0;
        for (size_t lamp = 0; lamp < lamps.count; lamp++) {
            typical[count] += typical_lux(&lamps.items[lamp], box);
            summary->peak_lux = fmax(summary->peak_lux, peak_lux(&lamps.items[lamp], box));
            summary->has_sun |= lamps.items[lamp].kind == LIGHT_DIRECTIONAL;
        }
        count++;
    }
    qsort(typical, count, sizeof *typical, compare_doubles);
    summary->typical_lux = count ? typical[(count - 1) / 2] : 0;
    free(lamps.items);
    free(states);
}
