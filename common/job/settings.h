/* Everything besides the scene's files that decides a frame's pixels. The settings hold for a whole job; a
 * shot picks a scene, a camera and a variant; a frame is a shot at one frame number.
 * These are plain values: copy them freely. The client has settled every default that needs the scene. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/hash.h"
#include "common/job/engine.h"
#include "common/job/film_channels.h"

enum {
    NAME_SIZE = 256,
    FRAME_MAX_SIDE = 32768,
    FRAME_MAX_PIXELS = 16384 * 16384,
    FRAME_MAX_SAMPLES = 1 << 20,
    FRAME_MAX_BOUNCES = 250, /* a path counts them in a byte */
};

#define FPS_MIN 0.001
#define FPS_MAX 100000.0

typedef enum PixelFilter { FILTER_BLACKMAN_HARRIS, FILTER_BOX, FILTER_GAUSSIAN } PixelFilter;

typedef enum EnvironmentKind {
    ENVIRONMENT_DEFAULT, /* black if the scene has both lamps and a camera, else the studio */
    ENVIRONMENT_STUDIO,
    ENVIRONMENT_COLOUR,
    ENVIRONMENT_MAP,
} EnvironmentKind;

/* No clamp, unless the scene brings its own. Any clamp deletes light, and how much cannot be known
 * beforehand. */
#define CLAMP_AUTOMATIC (-1.0)

/* The settings of path tracing that a .blend brings with it. */
typedef struct Sampling {
    uint32_t bounces;
    double bounces_by_kind[3]; /* diffuse, glossy and transmission */
    double cycles_clamp[2];    /* direct and indirect; 0 for none */
    PixelFilter filter;
    double filter_width; /* in pixels, as Blender has it; a box is always one pixel wide */
} Sampling;

typedef struct Region {
    uint32_t x, y, width, height; /* pixels, from the top left */
} Region;

typedef enum DenoiserGuides { GUIDES_ALBEDO_NORMAL, GUIDES_ALBEDO, GUIDES_NONE } DenoiserGuides;

/* What is made of the guides' own noise: it is filtered with the picture's, or beforehand, or there is none.
 */
typedef enum DenoiserPrefilter { PREFILTER_FAST, PREFILTER_ACCURATE, PREFILTER_NONE } DenoiserPrefilter;

typedef enum DenoiserQuality { QUALITY_HIGH, QUALITY_BALANCED, QUALITY_FAST } DenoiserQuality;

/* A .blend's settings of the denoiser. Any other scene has the first of each. */
typedef struct DenoiserSettings {
    DenoiserGuides guides;
    DenoiserPrefilter prefilter;
    DenoiserQuality quality;
} DenoiserSettings;

/* What Blender needs to composite the frames that Sheaf's engine makes of a .blend. */
typedef struct Compositing {
    Hash project;    /* its root; all zeros where frames are not composited */
    uint32_t passes; /* a bit for each of the RENDER_PASSES that the film has */
} Compositing;

static inline bool compositing_is_on(const Compositing *compositing) {
    return !hash_equal(&compositing->project, &(Hash){0});
}

typedef struct Settings {
    uint32_t width, height;
    Region region; /* of width 0 for the whole frame */
    uint32_t samples, seed;
    Sampling sampling;
    double clamp;           /* 0 for none */
    double noise_threshold; /* 0 takes every sample */
    uint32_t aovs;          /* the AOV_BIT of each that is asked for */
    bool denoise;           /* the film of Sheaf's engine then holds albedo and normal too */

    double fps;
    double shutter;            /* how long it is open, in frames; 0 for no blur but a snapshot's own */
    char animation[NAME_SIZE]; /* a name or an index; empty for the default */
    uint32_t turntable;        /* frames in one turn; 0 for none */
    double elevation;          /* of an automatic camera, in degrees */

    double fstop;    /* 0 leaves the camera's own */
    double focus;    /* distance; 0 leaves the camera's own */
    double shift[2]; /* added to the camera's own, in image heights, right and up */

    EnvironmentKind environment;
    double environment_colour[3];
    Hash environment_map; /* of the .hdr or .exr file */
    double environment_strength;
    double environment_rotation; /* degrees about +Y */
    double light_scale;

    bool clay;
    bool transparent; /* the environment lights the scene but has alpha 0 */
    bool ground;      /* an unseen floor that catches shadows */

    /* These are in ENGINE_TABLE. */
    Engine engine;
    BlenderNeeds blender;
    uint32_t min_samples; /* that a block takes, whatever the noise threshold */
    DenoiserSettings denoiser;
    Compositing compositing; /* a frame's is its series' */
} Settings;

typedef enum ViewKind {
    VIEW_DEFAULT, /* the first camera, else automatic */
    VIEW_CAMERA,
    VIEW_AUTOMATIC,
    VIEW_POSE,
    VIEW_RELATIVE_POSE, /* eye and target from the centre of the scene's bounds, in bounding radii */
} ViewKind;

#define VIEW_MAX_DISTANCE 1e18

typedef struct View {
    ViewKind kind;
    char name[NAME_SIZE]; /* VIEW_CAMERA: a node's name, a camera's or an index. Otherwise only a label. */
    double eye[3], target[3];
    double fov; /* vertical, in degrees */
} View;

/* What all the snapshots of an animation come to together. The client works it out, so that the defaults that
 * go by it are the same in every frame, though a worker sees one snapshot. All zeros for a scene of one root.
 */
typedef struct Overview {
    bool is_set;
    bool lights_itself; /* some snapshot has a lamp, and some a camera; only the default environment asks */
    bool has_bounds;    /* not where no default asks for them, or where there is nothing to bound */
    double lower[3], upper[3];
    double ground_height; /* for settings that have a ground */
} Overview;

typedef struct Shot {
    Hash scene; /* of its root */
    View view;
    char variant[NAME_SIZE]; /* empty for the default materials */
    Overview overview;
} Shot;

/* The one table of settings: a row gives an option, its help, its default and its limits. A setting's text is
 * the same on the command line, on the wire, in a farm directory and in an image's header, and always passes
 * through the row's parser, so nothing out of range reaches a Settings. */
extern const Field SETTINGS_TABLE[];

/* The members of a Settings that no option sets as it stands, since the client works them out. */
extern const Field ENGINE_TABLE[];

extern const ValueType VALUE_REGION, VALUE_HASH;

/* The names of the RENDER_PASSES with a bar before each. A Field of VALUE_SET leaves out the first bar. */
extern const char RENDER_PASS_WORDS[];

/* The members of a View, as a job stores them. */
extern const Field VIEW_TABLE[];

/* What no option has changed, at 1280 by 720. */
Settings settings_default(void);

/* Checks what no one setting can tell: that the region lies within the frame. Errors are ERROR_INPUT. */
bool settings_check(const Settings *settings, Error *error);

/* Checks that a pose looks somewhere, through a possible angle. Errors are ERROR_INPUT. */
bool view_check(const View *view, Error *error);
