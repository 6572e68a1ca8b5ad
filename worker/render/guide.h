/* Decides how a frame spends its shadow rays, from what a learning pass observed. This is arithmetic alone:
 * it traces and shades nothing. A poor guide costs noise, never accuracy, since every light keeps a share and
 * scattered rays find all of the sky. */
#pragma once

#include "worker/render/frame_data.h"
#include "worker/render/observations.h"

/* Gives a new frame the `sky_light` that its learning pass needs. `patch_light` is an Environment's, or NULL
 * for a sky of one colour. */
void guide_begin(RenderFrame *frame, const double *patch_light);

/* Sets the lights' shares, the portals and the guide page of a copy of such a frame. */
bool guide_fit(RenderFrame *frame, const Observations *observations, Error *error);
