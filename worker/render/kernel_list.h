/* Which kernels a frame needs, and what each is specialised to. */
#pragma once

#include "kernels/launch.h"
#include "worker/device/device.h"

/* A round launches those before KERNEL_CONVERGE, in this order. */
typedef enum KernelId {
    KERNEL_BEGIN_ROUND,
    KERNEL_GENERATE,
    KERNEL_INTERSECT,
    KERNEL_SORT,
    KERNEL_SHADE, /* one for each class */
    KERNEL_MEGAKERNEL = KERNEL_SHADE + CLASS_COUNT,
    KERNEL_SHADOW,
    KERNEL_ACCUMULATE,
    KERNEL_CONVERGE,
    KERNEL_RESOLVE,
    KERNEL_COUNT
} KernelId;

/* As device_kernel takes it. */
typedef struct KernelSpec {
    const Source *source; /* NULL for a kernel that is not needed */
    const char *name;
    char defines[64];
    uint32_t stage; /* that its time counts for */
} KernelSpec;

typedef struct KernelList {
    KernelSpec specs[KERNEL_COUNT];
} KernelList;

/* `features` and `classes` are a RenderFrame's. */
KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes);
