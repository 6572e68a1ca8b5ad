#include "worker/render/kernel_list.h"

#include <stdio.h>
#include <string.h>

/* Each with the registers that a thread may have on NVIDIA's GPUs. Fewer let more threads run at once, and
 * too few spill to memory. */
static const Source POOL = {"kernels/opencl/pool.cl", .registers = 64},
                    TRACE = {"kernels/opencl/trace.cl", .registers = 72},
                    SHADE = {"kernels/opencl/shade.cl", .registers = 128},
                    LIGHT = {"kernels/opencl/light.cl", .registers = 128},
                    MEGAKERNEL = {"kernels/opencl/megakernel.cl", .registers = 128};

/* The shadow kernel needs more registers where it holds the interpreter. */
static const Source TRACE_WITH_GRAPHS = {"kernels/opencl/trace.cl", .registers = 128};

/* A piece of a curve is tested with its segment's polynomial in registers. */
static const Source TRACE_WITH_CURVES = {"kernels/opencl/trace.cl", .registers = 96};

/* The larger a group that keeps in step, the fewer times the code of a graph's stage is fetched. One
 * of these fills a multiprocessor's 65,536 registers. */
static const Source SHADE_IN_STEP = {"kernels/opencl/shade.cl", .registers = 168, .group_size = 384};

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
    KernelSpec kernel = {stage == STAGE_SHADE_GRAPH ? &SHADE_IN_STEP : &SHADE, stage_name(stage),
                         .stage = stage};
    /* A miss sees only the sky and the lamps, so frames that differ in their surfaces can share its program.
     */
    if (stage == STAGE_SHADE && shade_class == CLASS_MISS)
        features &= FEATURE_SKY_LIGHT | FEATURE_PORTALS | FEATURE_MANY_PAGES | FEATURE_GRAPHS |
                    FEATURE_GRAPH_LIGHTS | FEATURE_LAMPS | FEATURE_MOTION | FEATURE_LIGHT_LINKS |
                    FEATURE_VOLUMES | FEATURE_PASSES;
    int length =
        snprintf(kernel.defines, sizeof kernel.defines,
                 "-DFEATURES=%u -DSHADING_STAGE=%u -DSHADING_KERNEL=%s", features, stage, kernel.name);
    if (shade_class < CLASS_COUNT)
        snprintf(kernel.defines + length, sizeof kernel.defines - length, " -DSHADE_CLASS=%u", shade_class);
    return kernel;
}

/* A scene of graphs leaves the standard stage little but its misses and its lamps, which compile quickly. */
static KernelSpec unsorted_spec(Stage stage, uint32_t features, uint32_t classes) {
    KernelSpec kernel = shading_spec(stage, features, CLASS_COUNT);
    size_t length = strlen(kernel.defines);
    if (stage == STAGE_SHADE && features & FEATURE_GRAPHS && classes < 1u << CLASS_GLOSSY)
        snprintf(kernel.defines + length, sizeof kernel.defines - length, " -DLAST_CLASS=%d", CLASS_MATTE);
    return kernel;
}

static void add_shading(KernelList *list, Stage stage, bool sorted, uint32_t features, uint32_t classes) {
    KernelSpec *specs = list->specs + STAGES[stage].first_kernel;
    bool runs_graphs = stage == STAGE_VOLUME ? features & FEATURE_VARYING_VOLUMES : stage != STAGE_SHADE;
    features &= ~(FEATURE_GRAPH_SHADOWS | FEATURE_VISIBILITY | (runs_graphs ? 0 : FEATURE_ALL_NODES) |
                  (stage == STAGE_VOLUME ? 0 : FEATURE_VARYING_VOLUMES));
    if (!sorted || STAGES[stage].queues == 1) {
        specs[0] = unsorted_spec(stage, features, classes);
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
 * branches round what it does not use, and compiles slowly, so one shading kernel serves all its scenes, and
 * one more all that have graphs. Only the features that few files use take others. */
static uint32_t shading_features(DeviceShape shape, uint32_t features) {
    if (!shape.serial)
        return features;
    uint32_t of_graphs = FEATURE_GRAPH_LIGHTS | FEATURE_LAMPS | FEATURE_COMMON_NODES;
    return features | (FEATURE_ALL & ~FEATURE_MANY_PAGES) | (features & FEATURE_GRAPHS ? of_graphs : 0);
}

/* Of a stage that does not shade. It has no source where the frame does not need it. */
static KernelSpec fixed_spec(Stage stage, uint32_t features, uint32_t shading, uint32_t pooling) {
    const StageRow *row = &STAGES[stage];
    uint32_t nodes = shading & FEATURE_ALL_NODES;
    uint32_t tracing = (features & (FEATURE_OBJECTS | FEATURE_TRANSPARENCY | FEATURE_VISIBILITY)) |
                       (shading & (FEATURE_EXTRAS | FEATURE_CURVES)) | pooling;
    if (stage == STAGE_LIGHT)
        return spec(features & FEATURE_GRAPH_LIGHTS ? row->source : NULL, row->name, stage, pooling | nodes);
    uint32_t shadow_graphs = features & (FEATURE_GRAPH_SHADOWS | FEATURE_VARYING_VOLUMES);
    if (stage == STAGE_SHADOW && shadow_graphs)
        return spec(&TRACE_WITH_GRAPHS, row->name, stage, tracing | shadow_graphs | nodes);
    if (row->source == &TRACE)
        return spec(features & FEATURE_CURVES ? &TRACE_WITH_CURVES : &TRACE, row->name, stage, tracing);
    return spec(row->source, row->name, stage, pooling | (features & FEATURE_PASSES));
}

KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes) {
    uint32_t shading = shading_features(shape, features);
    uint32_t pooling = shading & (stage_features() | FEATURE_MANY_PAGES | FEATURE_MOTION);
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
            list.specs[row->first_kernel] = fixed_spec(stage, features, shading, pooling);
    }
    return list;
}
