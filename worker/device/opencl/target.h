/* The forms that the kernels take, and the compiler's options for each. */
#pragma once

#include "worker/device/device.h"

typedef enum Target {
    TARGET_PORTABLE, /* plain OpenCL C 1.2, for a GPU of any make */
    TARGET_CPU,
    TARGET_NVIDIA, /* with inline PTX */
} Target;

/* SHEAF_PORTABLE=1 makes it the portable one for any device. */
Target target_of(const DeviceInfo *info);

DeviceShape target_shape(Target target);

/* Free it. */
char *target_build_options(Target target, bool precise_maths, const Source *source, const char *defines);
