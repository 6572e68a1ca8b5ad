/* The device files through which NVIDIA's, AMD's and Intel's drivers compute and draw. A display's own files,
 * such as /dev/dri/card0, are none of them. */
#pragma once

#include "worker/blender/installation.h"

/* Those that this machine or container has. With `only`, which is a PCI address as DeviceInfo has it, the
 * files that are known to be another card's are left out. Clear the list afterwards. */
Paths gpu_device_files(const char *only);
