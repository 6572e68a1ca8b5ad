/* A camera, in its own space or in the world, and what a job's view and settings make of one. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/format/choices.h"
#include "common/scene/transform.h"

#define DEGREE (M_PI / 180)

typedef struct Camera {
    double position[3];
    double right[3], up[3], forward[3]; /* orthonormal */
    bool orthographic;
    double half_height; /* of the view: at distance 1, or in scene units where orthographic */
    double shift[2];    /* in image heights, right and up */
    double near_clip;
    double lens_radius, focus_distance; /* the radius is 0 for a pinhole */

    /* The rest is as format/table.h has it, but that all zeros make a plain camera. */
    double aspect, pixel_aspect, aperture_aspect;
    Fit fit;
    bool mirrored; /* `right` has then been reversed */
    double far_clip;
    uint32_t blades;
    double blade_rotation;
    Panorama panorama;
    double max_angle;
    float polynomial[5], region[4];
} Camera;

static inline double camera_pixel_aspect(const Camera *camera) {
    return camera->pixel_aspect > 0 ? camera->pixel_aspect : 1;
}

/* The camera of a view that gives an eye and a target. */
Camera camera_from_view(const View *view, Box bounds);

/* Sets the camera's axes. */
void camera_aim(Camera *camera, Vector forward, Vector up);

/* Carries a camera from its own space into the world, without scaling it. */
Camera camera_transform(Camera camera, const Transform *transform);

/* Applies the settings' size, shift and depth of field. With no distance given, the middle of `bounds` is
 * sharp. */
void camera_set_lens(Camera *camera, const Settings *settings, Box bounds);
