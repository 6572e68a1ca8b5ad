#include "common/scene/camera.h"

#define SENSOR_HALF_HEIGHT 0.012 /* metres: full frame, which gives an f-number its usual look */

void camera_aim(Camera *camera, Vector forward, Vector up) {
    forward = vector_unit(forward, (Vector){0, 0, -1});
    Vector level = vector_unit(vector_cross(forward, (Vector){0, 1, 0}), (Vector){1, 0, 0});
    Vector right = vector_unit(vector_cross(forward, up), level);
    vector_to_doubles(forward, camera->forward);
    vector_to_doubles(camera->mirrored ? vector_scale(right, -1) : right, camera->right);
    vector_to_doubles(vector_cross(right, forward), camera->up);
}

Camera camera_transform(Camera camera, const Transform *transform) {
    vector_to_doubles(transform_point(transform, VECTOR_FROM(camera.position)), camera.position);
    camera_aim(&camera, transform_direction(transform, VECTOR_FROM(camera.forward)),
               transform_direction(transform, VECTOR_FROM(camera.up)));
    return camera;
}

static double box_radius(Box box) {
    double radius = vector_length(vector_subtract(box.upper, box.lower)) / 2;
    return radius > 0 ? radius : 1;
}

Camera camera_from_view(const View *view, Box bounds) {
    Vector eye = VECTOR_FROM(view->eye), sight = vector_subtract(VECTOR_FROM(view->target), eye);
    if (view->kind == VIEW_RELATIVE_POSE) {
        eye = vector_add(box_centre(bounds), vector_scale(eye, box_radius(bounds)));
        sight = vector_scale(sight, box_radius(bounds));
    }
    Camera camera = {.half_height = tan(view->fov * DEGREE / 2), .focus_distance = vector_length(sight)};
    vector_to_doubles(eye, camera.position);
    camera_aim(&camera, sight, (Vector){0, 1, 0});
    return camera;
}

/* Blender's Sensor Fit. `aspect` is the picture's, in pixels. */
static void fit_to_picture(Camera *camera, double aspect) {
    if (camera->aspect <= 0)
        return;
    double pixel = camera_pixel_aspect(camera), own = camera->aspect * pixel, wanted = aspect * pixel;
    double growth = camera->fit == FIT_WIDTH    ? own / wanted
                    : camera->fit == FIT_LONGER ? fmax(own, 1) / fmax(wanted, 1)
                                                : 1;
    camera->half_height *= growth;
    if (camera->fit == FIT_BOTH) {
        camera->pixel_aspect = own / aspect;
    } else if (camera->panorama != PANORAMA_NONE) {
        camera->shift[0] *= wanted / own; /* it stays the same share of each side */
    } else {
        camera->shift[0] /= growth;
        camera->shift[1] /= growth;
    }
}

void camera_set_lens(Camera *camera, const Settings *settings, Box bounds) {
    fit_to_picture(camera, (double)settings->width / settings->height);
    for (int axis = 0; axis < 2; axis++)
        camera->shift[axis] += settings->shift[axis];
    if (settings->focus > 0)
        camera->focus_distance = settings->focus;
    if (camera->focus_distance <= 0) {
        double depth = vector_dot(vector_subtract(box_centre(bounds), VECTOR_FROM(camera->position)),
                                  VECTOR_FROM(camera->forward));
        camera->focus_distance = fmax(depth, box_radius(bounds) / 2);
    }
    if (settings->fstop > 0 && !camera->orthographic)
        camera->lens_radius = SENSOR_HALF_HEIGHT / camera->half_height / (2 * settings->fstop);
}
