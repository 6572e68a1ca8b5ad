/* Finds a GPU that the machine has and OpenCL does not show, from the PCI bus and the device files, and works
 * out why. A server's display chip and a virtual machine's are no such GPU. */
#pragma once

#include "common/base/memory.h"

/* The PCI vendor id of each GPU that OpenCL shows. */
typedef ARRAY(uint32_t) ShownGpus;

/* False, with what was found and the cure, if one is missing. Beside a GPU that shows, one that may be only a
 * processor's own graphics does not count. */
bool gpus_all_show(const ShownGpus *shown, Error *error);
