/* How a scene is seen: its cameras and its integrator. */
#include <string.h>

#include "common/scene/loading.h"

static Camera camera_of(const CameraNode *node) {
    Camera camera = {.right = {1, 0, 0},
                     .up = {0, 1, 0},
                     .forward = {0, 0, -1},
                     .orthographic = node->orthographic,
                     .half_height = node->half_height,
                     .shift = {node->shift[0], node->shift[1]},
                     .near_clip = node->near_clip,
                     .lens_radius = node->lens_radius,
                     .focus_distance = node->focus_distance,
                     .aspect = node->aspect,
                     .pixel_aspect = node->pixel_aspect,
                     .aperture_aspect = node->aperture_aspect,
                     .fit = node->fit,
                     .mirrored = node->mirrored,
                     .far_clip = node->far_clip,
                     .blades = node->blades,
                     .blade_rotation = node->blade_rotation,
                     .panorama = node->panorama,
                     .max_angle = node->max_angle};
    memcpy(camera.polynomial, node->polynomial, sizeof camera.polynomial);
    memcpy(camera.region, node->region, sizeof camera.region);
    return camera;
}

static bool check_camera(const CameraNode *node, Error *error) {
    if (!isnormal(node->half_height))
        return error_set(error, ERROR_INPUT, "half_height: a camera cannot see through %g",
                         node->half_height);
    if (node->fit != FIT_HEIGHT && node->aspect < 1.0 / FRAME_MAX_SIDE)
        return error_set(error, ERROR_INPUT, "fit: it needs an aspect");
    return !node->orthographic || node->panorama == PANORAMA_NONE ||
           error_set(error, ERROR_INPUT, "panorama: it cannot be orthographic too");
}

bool load_cameras(Loading *loading) {
    size_t count = loading->nodes->cameras.count;
    if (!load_spend(loading, count * (sizeof(SceneCamera) + sizeof(CameraSummary))))
        return false;
    loading->graph->cameras = NEW_ARRAY(SceneCamera, count);
    loading->graph->camera_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        const CameraNode *node = &loading->nodes->cameras.items[i];
        loading->graph->cameras[i] = (SceneCamera){camera_of(node), .object = node->object};
        if (!check_camera(node, loading->error) || !load_zoom(loading, node, &loading->graph->cameras[i]))
            return node_error_at(loading->error, "cameras", i, node->name);
        loading->graph->objects[node->object].occupied = true;
        ARRAY_PUSH(&loading->summary->cameras, (CameraSummary){load_name(node->name), load_name(node->alias),
                                                               node->orthographic, node->aspect});
    }
    return load_shutter(loading);
}

bool load_integrator(Loading *loading) {
    const IntegratorNode *node = loading->nodes->integrators.items;
    loading->scene->integrator = loading->nodes->integrators.count
                                     ? (Integrator){.is_given = true,
                                                    .no_reflective_caustics = node->no_reflective_caustics,
                                                    .no_refractive_caustics = node->no_refractive_caustics,
                                                    .transparent_glass = node->transparent_glass,
                                                    .transparent_bounces = node->transparent_bounces,
                                                    .volume_bounces = node->volume_bounces,
                                                    .filter_glossy = node->filter_glossy,
                                                    .exposure = node->exposure,
                                                    .transparent_roughness = node->transparent_roughness,
                                                    .mist_start = node->mist_start,
                                                    .mist_depth = node->mist_depth,
                                                    .mist_exponent = node->mist_exponent,
                                                    .alpha_threshold = node->alpha_threshold}
                                     : (Integrator){.transparent_bounces = UINT32_MAX, .exposure = 1};
    return true;
}
