#include "worker/render/kernel_list.h"

#include <stdio.h>

/* Each with the registers that a thread may have on NVIDIA's GPUs. Fewer let more threads run at once, and
 * too few spill to memory. */
static const Source POOL = {"kernels/opencl/pool.cl", 64}, TRACE = {"kernels/opencl/trace.cl", 72},
                    SHADE = {"kernels/opencl/shade.cl", 128},
                    MEGAKERNEL = {"kernels/opencl/megakernel.cl", 128};

typedef struct StageRow {
    const char *name;
    const Source *source;
    KernelId first_kernel;
    uint32_t queues, features; /* of a shading stage */
} StageRow;

#define FIXED_ROW(id, name, program, counter) {#name, &(program), KERNEL_##id, 0, 0},
#define SHADING_ROW(id, name, queues, features) {#name, &SHADE, KERNEL_##id, queues, features},
static const StageRow STAGES[STAGE_COUNT] = {STAGE_TABLE(FIXED_ROW, SHADING_ROW)};

const char *stage_name(Stage stage) {
    return STAGES[stage].name;
}

static KernelSpec spec(const Source *source, const char *name, Stage stage, uint32_t features) {
    KernelSpec kernel = {source, name, .stage = stage};
    snprintf(kernel.defines, sizeof kernel.defines, "-DFEATURES=%u", features);
    return kernel;
}

/* For hits of any class, or of `shade_class` alone where that is below CLASS_COUNT. */
static KernelSpec shading_spec(Stage stage, uint32_t features, uint32_t shade_class) {
    KernelSpec kernel = {&SHADE, stage_name(stage), .stage = stage};
    /* A miss sees only the sky, so frames that differ in their surfaces can share its program. */
    if (stage == STAGE_SHADE && shade_class == CLASS_MISS)
        features &= FEATURE_SKY_LIGHT | FEATURE_PORTALS | FEATURE_MANY_PAGES;
    int length =
        snprintf(kernel.defines, sizeof kernel.defines,
                 "-DFEATURES=%u -DSHADING_STAGE=%u -DSHADING_KERNEL=%s", features, stage, kernel.name);
    if (shade_class < CLASS_COUNT)
        snprintf(kernel.defines + length, sizeof kernel.defines - length, " -DSHADE_CLASS=%u", shade_class);
    return kernel;
}

static void add_shading(KernelList *list, Stage stage, bool sorted, uint32_t features, uint32_t classes) {
    KernelSpec *specs = list->specs + STAGES[stage].first_kernel;
    if (!sorted || STAGES[stage].queues == 1) {
        specs[0] = shading_spec(stage, features, CLASS_COUNT);
        return;
    }
    for (uint32_t shade_class = 0; shade_class < CLASS_COUNT; shade_class++)
        if (classes >> shade_class & 1)
            specs[shade_class] = shading_spec(stage, features, shade_class);
}

/* The features that bring in a shading stage. Every kernel that makes or reads a transition must know them.
 */
static uint32_t stage_features(void) {
    uint32_t features = 0;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        features |= STAGES[stage].features;
    return features;
}

/* A GPU's kernels hold only what the frame uses, since every register counts there. A CPU predicts the
 * branches round what it does not use, and compiles slowly, so one shading kernel serves all its scenes. */
KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes) {
    uint32_t paging = features & FEATURE_MANY_PAGES;
    uint32_t shading = shape.serial ? (FEATURE_ALL & ~FEATURE_MANY_PAGES) | paging : features;
    uint32_t pooling = (shading & stage_features()) | paging;
    uint32_t tracing =
        (features & (FEATURE_OBJECTS | FEATURE_TRANSPARENCY)) | (shading & FEATURE_EXTRAS) | pooling;
    KernelList list = {0};
    list.specs[KERNEL_BEGIN_ROUND] = spec(&POOL, "begin_round", STAGE_GENERATE, pooling);
    list.specs[KERNEL_CONVERGE] = spec(&POOL, "converge", STAGE_ACCUMULATE, pooling);
    list.specs[KERNEL_RESOLVE] = spec(&POOL, "resolve", STAGE_ACCUMULATE, pooling);
    if (megakernel) {
        list.specs[KERNEL_MEGAKERNEL] = spec(&MEGAKERNEL, "megakernel", STAGE_SHADE, features);
        return list;
    }
    bool sorted = !shape.serial;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const StageRow *row = &STAGES[stage];
        if ((features & row->features) != row->features || (stage == STAGE_SORT && !sorted))
            continue;
        if (row->source == &SHADE)
            add_shading(&list, stage, sorted, shading, classes);
        else
            list.specs[row->first_kernel] =
                spec(row->source, row->name, stage, row->source == &TRACE ? tracing : pooling);
    }
    return list;
}
