/* The constants that table.h's choices name, besides those of material.h. Their values are never stored. */
#pragma once

typedef enum AlphaMode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

typedef enum LightKind {
    LIGHT_DIRECTIONAL,
    LIGHT_POINT,
    LIGHT_SPOT,
    LIGHT_DISC,
    LIGHT_SPHERE,
    LIGHT_RECTANGLE,
    LIGHT_ELLIPSE,
    LIGHT_DISTANT,
} LightKind;

/* What an animation can drive in an object. */
typedef enum Property {
    PROPERTY_TRANSLATION,
    PROPERTY_ROTATION,
    PROPERTY_SCALE,
    PROPERTY_WEIGHTS,
    PROPERTY_VISIBLE,
    PROPERTY_COUNT,
} Property;

typedef enum Interpolation { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC } Interpolation;

typedef enum Domain {
    DOMAIN_VERTEX,
    DOMAIN_CORNER,
    DOMAIN_FACE,
    DOMAIN_CURVE,
    DOMAIN_INSTANCE,
    DOMAIN_OBJECT,
} Domain;

typedef enum CurveShape { CURVES_ROUND, CURVES_RIBBON, CURVES_SPHERES, CURVES_POLYLINE } CurveShape;

/* How a camera's view wraps around it. docs/scene-format.md gives each one's units. */
typedef enum Panorama {
    PANORAMA_NONE,
    PANORAMA_EQUIRECTANGULAR,
    PANORAMA_CUBE_FACE,
    PANORAMA_CYLINDRICAL,
    PANORAMA_FISHEYE,
    PANORAMA_EQUISOLID,
} Panorama;

/* Which side of its view a camera keeps in a picture of another shape than its own. */
typedef enum Fit { FIT_HEIGHT, FIT_WIDTH, FIT_LONGER, FIT_BOTH } Fit;
