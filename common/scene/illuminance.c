#include "common/scene/illuminance.h"

#include "common/base/order.h"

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

/* How far along a ray it leaves the box, or less than 0 where it misses. */
static double exit_distance(Box box, const double *origin, const double *direction) {
    double lower[3], upper[3], enter = 0, leave = INFINITY;
    vector_to_doubles(box.lower, lower);
    vector_to_doubles(box.upper, upper);
    for (int axis = 0; axis < 3; axis++) {
        double first = (lower[axis] - origin[axis]) / direction[axis],
               second = (upper[axis] - origin[axis]) / direction[axis];
        enter = fmax(enter, fmin(first, second));
        leave = fmin(leave, fmax(first, second));
    }
    return enter <= leave ? leave : -1;
}

/* On the box as a whole, or on the part that a spot light from outside is aimed at. A lamp within it, as in
 * a room, counts as being at its edge. */
static double typical_lux(const Light *lamp, Box box) {
    if (light_is_distant(lamp))
        return intensity(lamp);
    Vector place = VECTOR_FROM(lamp->position), toward = vector_subtract(box_centre(box), place);
    double length = vector_length(toward), distance = fmax(length, radius(box));
    if (lamp->kind == LIGHT_SPOT) {
        double aimed = box_holds_point(box, place) ? -1 : exit_distance(box, lamp->position, lamp->direction);
        if (aimed > 0)
            distance = aimed;
        else if (vector_dot(toward, VECTOR_FROM(lamp->direction)) < length * cos(lamp->outer_angle))
            return 0;
    }
    return lamp->range == 0 || distance < lamp->range ? intensity(lamp) / (distance * distance) : 0;
}

/* On the nearest part of the box, though not on so small a part that a lamp's own shade would decide. */
static double peak_lux(const Light *lamp, Box box) {
    if (light_is_distant(lamp))
        return intensity(lamp);
    Vector place = VECTOR_FROM(lamp->position), below = vector_subtract(box.lower, place),
           above = vector_subtract(place, box.upper);
    Vector outside = {fmax(0, fmax(below.x, above.x)), fmax(0, fmax(below.y, above.y)),
                      fmax(0, fmax(below.z, above.z))};
    double distance = fmax(vector_length(outside), radius(box) / 4);
    return intensity(lamp) / (distance * distance);
}

/* Of its Background nodes. What is linked to one, such as an image, is taken to be about 1. */
static double world_lux(const Shader *world) {
    double lux = 0;
    for (size_t i = 0; i < world->operations.count; i++) {
        if (world->operations.items[i].kind != KIND_background)
            continue;
        const ShaderInput *colour = operation_input(&world->operations.items[i], "color"),
                          *strength = operation_input(&world->operations.items[i], "strength");
        float brightest = fmaxf(colour->numbers[0], fmaxf(colour->numbers[1], colour->numbers[2]));
        lux += M_PI * (colour->source == UINT32_MAX ? brightest : 1) *
               (strength->source == UINT32_MAX ? strength->numbers[0] : 1);
    }
    return lux;
}

void graph_measure_illuminance(SceneGraph *graph, const Shader *world) {
    SceneSummary *summary = graph->summary;
    summary->has_world = world;
    summary->world_lux = world ? world_lux(world) : 0;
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
        Box box = box_transform(graph->shapes[graph->objects[i].mesh]->bounds, &states[i].to_world);
        if (box_is_empty(box) || radius(box) == 0)
            continue;
        typical[count] = 0;
        for (size_t lamp = 0; lamp < lamps.count; lamp++) {
            typical[count] += typical_lux(&lamps.items[lamp], box);
            summary->peak_lux = fmax(summary->peak_lux, peak_lux(&lamps.items[lamp], box));
        }
        count++;
    }
    qsort(typical, count, sizeof *typical, compare_doubles);
    summary->typical_lux = count ? typical[(count - 1) / 2] : 0;
    summary->camera_is_within =
        summary->cameras.count &&
        box_holds_point(graph->bounds, transform_column(&states[graph->cameras[0].object].to_world, 3));
    free(lamps.items);
    free(states);
}
