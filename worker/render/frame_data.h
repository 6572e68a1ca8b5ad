/* What a RenderFrame holds, for the builder that fills it and the renderer that reads it. */
#pragma once

#include <stdatomic.h>

#include "common/job/film_layout.h"
#include "kernels/launch.h"
#include "worker/render/frame.h"
#include "worker/render/pages.h"

struct RenderFrame {
    atomic_uint references;
    Page *pages[MAX_PAGES]; /* any may be NULL */
    SceneData scene;
    FilmLayout layout;
    CameraRecord camera;
    uint32_t features; /* FEATURE_ bits */
    uint32_t classes;  /* a bit for each that a path can meet */
    uint32_t samples;
    double noise_threshold;
};
