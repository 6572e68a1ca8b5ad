#include "worker/render/lens.h"

#include <string.h>

#include "worker/render/vector.h"

Lens lens_for(const Camera *camera, const Settings *settings, Vector origin) {
    double height = 2 * camera->half_height, pitch = height / settings->height;
    double width = pitch * settings->width * camera_pixel_aspect(camera);
    Lens lens = {.corner = {(float)(camera->shift[0] * height - width / 2),
                            (float)((camera->shift[1] + 0.5) * height)},
                 .pitch = (float)pitch,
                 .near_clip = camera->near_clip > 0 ? (float)camera->near_clip : 0,
                 .radius = (float)camera->lens_radius,
                 .focus_distance = (float)camera->focus_distance,
                 .orthographic = camera->orthographic};
    vector_to_floats(vector_from_to(origin, VECTOR_FROM(camera->position)), lens.position);
    vector_to_floats(VECTOR_FROM(camera->right), lens.right);
    vector_to_floats(VECTOR_FROM(camera->up), lens.up);
    vector_to_floats(VECTOR_FROM(camera->forward), lens.forward);
    return lens;
}

/* Blender multiplies in single precision and rounds down. */
static uint32_t pixels_before(float share, uint32_t side) {
    return (uint32_t)(share * (float)side);
}

/* As in Blender, a region that holds no pixel stands for the whole picture. */
static void set_region(Optics *optics, const float region[4], const Settings *settings) {
    uint32_t left = pixels_before(region[0], settings->width),
             right = pixels_before(region[1], settings->width),
             low = pixels_before(region[2], settings->height),
             high = pixels_before(region[3], settings->height);
    bool is_empty = left >= right || low >= high;
    optics->left = is_empty ? 0 : left;
    optics->right = is_empty ? settings->width : right;
    optics->top = is_empty ? 0 : settings->height - high;
    optics->bottom = is_empty ? settings->height : settings->height - low;
}

Optics optics_for(const Camera *camera, const Settings *settings) {
    static const uint32_t PROJECTIONS[] = {
        [PANORAMA_NONE] = OPTICS_PLANAR,         [PANORAMA_EQUIRECTANGULAR] = OPTICS_EQUIRECTANGULAR,
        [PANORAMA_CUBE_FACE] = OPTICS_CUBE_FACE, [PANORAMA_CYLINDRICAL] = OPTICS_CYLINDRICAL,
        [PANORAMA_FISHEYE] = OPTICS_FISHEYE,     [PANORAMA_EQUISOLID] = OPTICS_EQUISOLID};
    Optics optics = {.projection = PROJECTIONS[camera->panorama],
                     .max_angle = (float)camera->max_angle,
                     .pixel_aspect = (float)camera_pixel_aspect(camera),
                     .far_clip = (float)camera->far_clip,
                     .blades = camera->blades >= 3 ? camera->blades : 0,
                     .blade_turns = (float)fmod(camera->blade_rotation / (2 * M_PI), 1),
                     .aperture_aspect = camera->aperture_aspect > 0 ? (float)camera->aperture_aspect : 1};
    _Static_assert(sizeof optics.polynomial == sizeof camera->polynomial, "both have the same terms");
    memcpy(optics.polynomial, camera->polynomial, sizeof optics.polynomial);
    set_region(&optics, camera->region, settings);
    return optics;
}

bool camera_needs_optics(const Camera *camera, const Settings *settings) {
    Optics optics = optics_for(camera, settings);
    return optics.projection != OPTICS_PLANAR || optics.pixel_aspect != 1 || optics.far_clip > 0 ||
           optics.blades || optics.aperture_aspect != 1 || optics.right - optics.left < settings->width ||
           optics.bottom - optics.top < settings->height;
}
