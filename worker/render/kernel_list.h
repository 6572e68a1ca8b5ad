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

/* Every kernel's buffers, in the order of PARAMETERS in kernels/opencl/entry.h. */
enum {
    BUFFER_STATE,
    BUFFER_CONTROL,
    BUFFER_FIRST_FILM,
    BUFFER_MEANS = BUFFER_FIRST_FILM + FILM_COUNT,
    BUFFER_FIRST_PAGE,
    BUFFER_COUNT = BUFFER_FIRST_PAGE + MAX_PAGES
};

static inline size_t kernel_buffer_count(bool many_pages) {
    return BUFFER_FIRST_PAGE + (many_pages ? MAX_PAGES : PAGES_USUAL);
}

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

/* Those that the learning pass's own kernels are built with, for a frame that has these. */
uint32_t learning_features(uint32_t features);
