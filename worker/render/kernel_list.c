#include "worker/render/kernel_list.h"

#include <stdio.h>

static const Source POOL = {"kernels/opencl/pool.cl", 64}, TRACE = {"kernels/opencl/trace.cl", 72},
                    SHADE = {"kernels/opencl/shade.cl", 128},
                    MEGAKERNEL = {"kernels/opencl/megakernel.cl", 128};

static KernelSpec spec(const Source *source, const char *name, uint32_t stage, uint32_t features) {
    KernelSpec kernel = {source, name, .stage = stage};
    snprintf(kernel.defines, sizeof kernel.defines, "-DFEATURES=%u", features);
    return kernel;
}

static KernelSpec shade_spec(uint32_t features, uint32_t class) {
    KernelSpec kernel = {&SHADE, "shade", .stage = STAGE_SHADE};
    if (class == CLASS_MISS)
        features &= FEATURE_SKY_LIGHT | FEATURE_PORTALS | FEATURE_MANY_PAGES;
    snprintf(kernel.defines, sizeof kernel.defines, "-DFEATURES=%u -DSHADE_CLASS=%u", features, class);
    return kernel;
}

/* A GPU's kernels hold only what the frame uses, since every register counts there. A CPU predicts the
 * branches round what it does not use, and compiles slowly, so one shading kernel serves all its scenes. */
KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes) {
    uint32_t paging = features & FEATURE_MANY_PAGES;
    uint32_t shading = shape.serial ? (FEATURE_ALL & ~FEATURE_MANY_PAGES) | paging : features;
    uint32_t tracing =
        (features & (FEATURE_OBJECTS | FEATURE_TRANSPARENCY)) | (shading & FEATURE_EXTRAS) | paging;
    KernelList list = {0};
    KernelSpec *specs = list.specs;
    specs[KERNEL_BEGIN_ROUND] = spec(&POOL, "begin_round", STAGE_GENERATE, paging);
    specs[KERNEL_CONVERGE] = spec(&POOL, "converge", STAGE_ACCUMULATE, paging);
    specs[KERNEL_RESOLVE] = spec(&POOL, "resolve", STAGE_ACCUMULATE, paging);
    if (megakernel) {
        specs[KERNEL_MEGAKERNEL] = spec(&MEGAKERNEL, "megakernel", STAGE_SHADE, features);
        return list;
    }
    specs[KERNEL_GENERATE] = spec(&POOL, "generate", STAGE_GENERATE, paging);
    specs[KERNEL_INTERSECT] = spec(&TRACE, "intersect", STAGE_INTERSECT, tracing);
    specs[KERNEL_SHADOW] = spec(&TRACE, "shadow", STAGE_SHADOW, tracing);
    specs[KERNEL_ACCUMULATE] = spec(&POOL, "accumulate", STAGE_ACCUMULATE, paging);
    if (shape.serial) {
        specs[KERNEL_SHADE] = spec(&SHADE, "shade", STAGE_SHADE, shading);
        return list;
    }
    specs[KERNEL_SORT] = spec(&POOL, "sort", STAGE_SORT, paging);
    for (uint32_t class = 0; class < CLASS_COUNT; class ++)
        if (classes >> class & 1)
            specs[KERNEL_SHADE + class] = shade_spec(shading, class);
    return list;
}
