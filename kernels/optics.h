/* What a camera may have beyond a Lens. C and OpenCL C both include this file.
 *
 * Only programs with FEATURE_GRAPHS read it, so the host gives that feature to every frame that needs it. */
#pragma once

/* How a place (x, y) on the film becomes a direction. All but the first are panoramas. */
enum {
    OPTICS_PLANAR,
    OPTICS_EQUIRECTANGULAR, /* longitude and latitude */
    OPTICS_CUBE_FACE,       /* the angles from the axis, across and up */
    OPTICS_CYLINDRICAL,     /* longitude, and the height on a cylinder of radius 1 */
    OPTICS_FISHEYE,         /* the angle from the axis is a polynomial in the distance from the centre */
    OPTICS_EQUISOLID,       /* that distance is the sine of half the angle */
};

enum { FISHEYE_TERMS = 5 };

typedef struct Optics {
    uint32_t projection;
    float max_angle, polynomial[FISHEYE_TERMS]; /* of the fisheyes */
    float pixel_aspect;                         /* a pixel's width on the film, over its height */
    float far_clip;                             /* 0 for none */
    uint32_t blades;                            /* 0 for a round aperture */
    float blade_turns, aperture_aspect;
    uint32_t left, top, right, bottom; /* the pixels that it exposes */
} Optics;
