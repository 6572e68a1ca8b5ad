/* Which kernels a frame needs, and what each is specialised to. */
#pragma once

#include "kernels/launch.h"
#include "worker/device/device.h"

/* A fixed stage has one kernel, and a shading stage one for each of its queues. */
#define FIXED_KERNEL_ID(id, name, program, counter) KERNEL_##id,
#define SHADING_KERNEL_IDS(id, name, queues, features) \
    KERNEL_##id, LAST_KERNEL_##id = KERNEL_##id - 1 + (queues),

/* A round launches those before KERNEL_CONVERGE, in this order. */
typedef enum KernelId {
    KERNEL_BEGIN_ROUND,
    STAGE_TABLE(FIXED_KERNEL_ID, SHADING_KERNEL_IDS) /* KERNEL_GENERATE and the rest */
    KERNEL_MEGAKERNEL,
    KERNEL_CONVERGE,
    KERNEL_RESOLVE,
    KERNEL_COUNT
} KernelId;

/* As device_kernel takes it. */
typedef struct KernelSpec {
    const Source *source; /* NULL for a kernel that is not needed */
    const char *name;
    char defines[128];
    Stage stage; /* that its time counts for */
} KernelSpec;

typedef struct KernelList {
    KernelSpec specs[KERNEL_COUNT];
} KernelList;

/* Of its kernel, and of its row in the profile. */
const char *stage_name(Stage stage);

/* `features` and `classes` are a RenderFrame's. */
KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes);
