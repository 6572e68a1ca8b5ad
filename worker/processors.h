/* How many threads a worker's owner lets it keep busy. */
#pragma once

#include <stdint.h>

/* The processors that this process may run on, or fewer where POCL_MAX_PTHREAD_COUNT says so: that is how
 * Sheaf's own kernels are limited, and Blender keeps to the same. */
uint32_t processors_allowed(void);
