/* What a RenderFrame holds, for the builder that fills it and the renderer that reads it.
 *
 * A frame as it is built gives no light a share of its shadow rays. A device learns those shares, and renders
 * a guided copy of the frame that has them (worker/render/learner.h). */
#pragma once

#include <stdatomic.h>

#include "common/job/film_layout.h"
#include "common/scene/camera_record.h"
#include "kernels/launch.h"
#include "worker/render/pages.h"

/* The sky as the frame scales it, averaged over the three colours. */
typedef struct SkyLight {
    double patch_radiance[SKY_PATCHES];
    double patch_light[SKY_PATCHES]; /* radiance times solid angle */
    double total;                    /* of `patch_light` */
} SkyLight;

typedef struct RenderFrame {
    /* A frame's guided copies form a list through `guided`, which the frame owns and which only grows. */
    atomic_uint references;
    struct RenderFrame *_Atomic guided;
    uint64_t learner; /* that made this copy */

    Page *pages[MAX_PAGES]; /* any may be NULL */
    SceneData scene;
    SkyLight sky_light;
    uint32_t width, height; /* of the whole picture, of which the layout may be a region */
    FilmLayout layout;
    CameraRecord camera;
    uint32_t features; /* FEATURE_ bits */
    uint32_t classes;  /* a bit for each class of hit that a path can meet */
    bool catches_shadows;
    uint32_t samples;
    double noise_threshold;
    uint32_t min_samples;
} RenderFrame;
