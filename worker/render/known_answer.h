/* Proves that a device renders rightly before it is trusted with a frame. Drivers differ in what their fast
 * maths costs in accuracy, and a ray that starts a little off its surface darkens a picture without any
 * error. */
#pragma once

#include "worker/render/renderer.h"

typedef enum Answer {
    ANSWER_NONE, /* the device failed before it gave one; it may do better later */
    ANSWER_WRONG,
    ANSWER_RIGHT,
    ANSWER_REMEMBERED, /* it was right before, with this driver and these kernels */
} Answer;

/* Renders a tiny scene whose radiance has a closed form, unless the program cache remembers a pass. A device
 * that is off by more than 1% tries again without the fast maths, and `options->precise_maths` says which it
 * passed with. `error` gives the reason for the first two answers. Call it on the device's thread. */
Answer known_answer_check(const DeviceInfo *device, RendererOptions *options, Error *error);
