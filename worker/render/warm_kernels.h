/* Gives kernels that have been launched once, on no paths. Some drivers compile again at a kernel's first
 * launch, which must not be taken for a hang in mid-chunk. */
#pragma once

#include "worker/render/kernel_list.h"

/* For the kernels of one pool. Set the first two members, and free `launched.items` at the end. */
typedef struct WarmKernels {
    Device *device;
    Buffer *const *buffers; /* the pool's */
    ARRAY(Kernel *) launched;
} WarmKernels;

/* PoCL compiles once more for a large grid, so `groups` is the size of the launches to come. */
Kernel *warm_kernel(WarmKernels *warm, const KernelSpec *spec, size_t groups, bool many_pages, Error *error);
