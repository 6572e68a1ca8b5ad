/* Downloads the frame that a lease to denoise or composite works on. */
#pragma once

#include "common/job/settings.h"
#include "common/net/client.h"
#include "worker/cancellation.h"

/* Any failure is ERROR_CANCELLED. Free the pixels whatever comes of it. */
bool raw_frame_fetch(const FarmKey *key, const OpenFrameMessage *which, const Settings *settings,
                     Cancellation *cancellation, FloatImage *image, Error *error);
