#include "common/scene/framing.h"

#include "common/scene/arrangement.h"
#include "common/scene/graph.h"

#define FOV (30 * DEGREE)
#define AZIMUTH (30 * DEGREE)
#define FILL 0.86         /* of the picture's width or height */
#define FLAT_DEPTH 0.25   /* of its width or height: a model this shallow is seen from the front */
#define MAX_TRIANGLES 2e7 /* past this many over all moments, each instance counts as its box */
/* Enough that what an animation or a turn sweeps between two of them seldom leaves the margin of FILL. */
enum { MOMENTS = 17, TURNTABLE_POINTS = 64 };

/* The view is a pyramid, whose right, left, top and bottom sides are pushed out until they hold the model. */
enum { RIGHT, LEFT, TOP, BOTTOM, SIDE_COUNT };

typedef struct Pyramid {
    Vector normals[SIDE_COUNT]; /* outward */
    double reach[SIDE_COUNT];   /* the greatest product of a point with each */
    double half_width, half_height;
} Pyramid;

static Pyramid pyramid_around(const Camera *camera, double aspect) {
    Pyramid pyramid = {.half_width = camera->half_height * FILL * aspect,
                       .half_height = camera->half_height * FILL};
    for (int side = 0; side < SIDE_COUNT; side++) {
        Vector out = side < TOP ? VECTOR_FROM(camera->right) : VECTOR_FROM(camera->up);
        double slope = side < TOP ? pyramid.half_width : pyramid.half_height;
        pyramid.normals[side] = vector_subtract(vector_scale(out, side == RIGHT || side == TOP ? 1 : -1),
                                                vector_scale(VECTOR_FROM(camera->forward), slope));
        pyramid.reach[side] = -INFINITY;
    }
    return pyramid;
}

static void hold_point(Pyramid *pyramid, Vector point) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        double reach = vector_dot(point, pyramid->normals[side]);
        pyramid->reach[side] = reach > pyramid->reach[side] ? reach : pyramid->reach[side];
    }
}

static void hold_box(Pyramid *pyramid, Box box, const Transform *to_world) {
    for (int corner = 0; corner < 8; corner++)
        hold_point(pyramid, transform_point(to_world, box_corner(box, corner)));
}

static void hold_instance(Pyramid *pyramid, const Scene *scene, const Instance *instance, bool exactly) {
    const Mesh *mesh = instance->mesh;
    if (!instance->deforms && scene->graph->lamps[mesh - scene->meshes])
        return;
    if (!instance->deforms && !exactly) {
        hold_box(pyramid, mesh->bounds, &instance->to_world);
        return;
    }
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++)
        for (size_t i = 0; i < part->vertex_count; i++)
            hold_point(pyramid, transform_point(&instance->to_world, VECTOR_FROM(part->positions[i])));
}

/* Adds the model, at moments spread over what plays, to the pyramid and to `bounds`. */
static bool hold_model(Pyramid *pyramid, const Scene *scene, uint32_t playing, Box *bounds, Error *error) {
    double start, end;
    summary_time_range(scene->graph->summary, playing, &start, &end);
    int moments = end > start ? MOMENTS : 1;
    bool exactly = !scene->graph->summary->curve_points &&
                   (double)scene->graph->summary->instanced_triangles * moments < MAX_TRIANGLES;
    *bounds = BOX_EMPTY;
    for (int moment = 0; moment < moments; moment++) {
        double time = start + (end - start) * moment / (MOMENTS - 1);
        Arrangement *arrangement = arrangement_new(scene, playing, time, &TRANSFORM_IDENTITY, error);
        if (!arrangement)
            return false;
        for (size_t i = 0; i < arrangement->instance_count; i++)
            hold_instance(pyramid, scene, &arrangement->instances[i], exactly);
        *bounds = box_union(*bounds, arrangement->bounds);
        arrangement_free(arrangement);
    }
    return true;
}

/* All that `bounds` sweep as they turn about `axis`. */
static void hold_turn(Pyramid *pyramid, Box bounds, Vector axis) {
    double radius = hypot(fmax(bounds.upper.x - axis.x, axis.x - bounds.lower.x),
                          fmax(bounds.upper.z - axis.z, axis.z - bounds.lower.z));
    for (int i = 0; i < 2 * TURNTABLE_POINTS; i++) {
        double angle = 2 * M_PI * i / TURNTABLE_POINTS;
        hold_point(pyramid, (Vector){axis.x + radius * sin(angle),
                                     i < TURNTABLE_POINTS ? bounds.lower.y : bounds.upper.y,
                                     axis.z + radius * cos(angle)});
    }
}

/* Opposite sides meet in a line. The camera stands midway between both pairs, at the line further back. */
static Vector apex(const Pyramid *pyramid, const Camera *camera) {
    const double *reach = pyramid->reach;
    double back = fmax((reach[RIGHT] + reach[LEFT]) / pyramid->half_width,
                       (reach[TOP] + reach[BOTTOM]) / pyramid->half_height);
    Vector aside = vector_add(vector_scale(VECTOR_FROM(camera->right), reach[RIGHT] - reach[LEFT]),
                              vector_scale(VECTOR_FROM(camera->up), reach[TOP] - reach[BOTTOM]));
    return vector_scale(vector_subtract(aside, vector_scale(VECTOR_FROM(camera->forward), back)), 0.5);
}

/* A camera that faces the model, but has no place yet. `elevation` is in degrees. */
static Camera aim_at(Box bounds, double elevation) {
    Vector size = vector_subtract(bounds.upper, bounds.lower);
    double azimuth = size.z < FLAT_DEPTH * fmax(size.x, size.y) ? 0 : AZIMUTH, tilt = elevation * DEGREE;
    Camera camera = {.half_height = tan(FOV / 2)};
    camera_aim(&camera, (Vector){-sin(azimuth) * cos(tilt), -sin(tilt), -cos(azimuth) * cos(tilt)},
               (Vector){-sin(azimuth) * sin(tilt), cos(tilt), -cos(azimuth) * sin(tilt)});
    return camera;
}

Camera camera_frame_box(Box bounds, const Settings *settings) {
    Camera camera = aim_at(bounds, settings->elevation);
    Pyramid pyramid = pyramid_around(&camera, (double)settings->width / settings->height);
    hold_box(&pyramid, bounds, &TRANSFORM_IDENTITY);
    if (settings->turntable)
        hold_turn(&pyramid, bounds, box_centre(bounds));
    vector_to_doubles(apex(&pyramid, &camera), camera.position);
    return camera;
}

static bool fit(const Scene *scene, Framing *framing, Error *error) {
    Box bounds = scene->graph->bounds;
    Camera *camera = &framing->camera;
    *camera = aim_at(bounds, framing->elevation);
    Pyramid pyramid = pyramid_around(camera, framing->aspect);
    if (!hold_model(&pyramid, scene, framing->playing, &bounds, error))
        return false;
    if (vector_length(vector_subtract(bounds.upper, bounds.lower)) == 0)
        hold_box(&pyramid, (Box){{-1, -1, -1}, {1, 1, 1}}, &TRANSFORM_IDENTITY);
    if (framing->turning)
        hold_turn(&pyramid, bounds, box_centre(scene->graph->bounds));
    vector_to_doubles(apex(&pyramid, camera), camera->position);
    return true;
}

bool camera_frame_scene(const Scene *scene, const Settings *settings, uint32_t playing, Camera *camera,
                        Error *error) {
    SceneGraph *graph = scene->graph;
    Framing wanted = {playing, (double)settings->width / settings->height, settings->elevation,
                      .turning = settings->turntable > 0};
    pthread_mutex_lock(&graph->lock);
    const Framing *known = &graph->framing;
    bool fitted = known->playing == playing && known->aspect == wanted.aspect &&
                  known->elevation == wanted.elevation && known->turning == wanted.turning;
    if (!fitted && (fitted = fit(scene, &wanted, error)))
        graph->framing = wanted;
    *camera = known->camera;
    pthread_mutex_unlock(&graph->lock);
    return fitted;
}
