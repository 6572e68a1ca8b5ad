/* Decides from a probe how a frame spends its shadow rays. A poor guide
 * costs noise, never accuracy: every light keeps a share, and scattered rays find all of the sky. */
#pragma once

#include "worker/render/environment.h"
#include "worker/render/frame_data.h"

/* The frame is complete but for its guide page and its lights' shares. */
bool guide_frame(RenderFrame *frame, const Settings *settings, const Environment *environment, Error *error);
