#include "worker/render/kernel_list.h"

#include <stdio.h>
#include <string.h>

/* Each with the registers that a thread may have on NVIDIA's GPUs. Fewer let more threads run at once, and
 * too few spill to memory. */
static const Source POOL = {"kernels/opencl/pool.cl", .registers = 64},
                    TRACE = {"kernels/opencl/trace.cl", .registers = 72},
                    SHADE = {"kernels/opencl/shade.cl", .registers = 128},
                    MEGAKERNEL = {"kernels/opencl/megakernel.cl", .registers = 128};

/* The shadow kernel needs more registers where it holds the interpreter. */
static const Source TRACE_WITH_GRAPHS = {"kernels/opencl/trace.cl", .registers = 128};

/* A piece of a curve is tested with its segment's polynomial in registers. */
static const Source TRACE_WITH_CURVES = {"kernels/opencl/trace.cl", .registers = 96};

/* The larger a group that keeps in step, the fewer times the code of a graph's stage is fetched. Each of
 * these fills a multiprocessor's 65,536 registers. */
static const Source PATTERN = {"kernels/opencl/pattern.cl", .registers = 96, .group_size = 640},
                    SHADE_IN_STEP = {"kernels/opencl/shade.cl", .registers = 168, .group_size = 384},
                    LIGHT = {"kernels/opencl/light.cl", .registers = 128, .group_size = 512};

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

/* ---- What a kernel is specialised to ----
 * It is built without the features that it ignores, so that frames which differ only in those share it. A
 * feature that is not named here reaches every kernel, as one that brings in a stage or a field of the path
 * must. */

enum {
    OF_GEOMETRY = FEATURE_OBJECTS | FEATURE_TRANSPARENCY | FEATURE_CURVES,
    OF_SHADING = FEATURE_SKY_LIGHT | FEATURE_EMITTERS | FEATURE_PORTALS | FEATURE_GRAPH_LIGHTS |
                 FEATURE_LAMPS | FEATURE_LIGHT_LINKS | FEATURE_DISPERSION,
    OF_SHADOW_GRAPHS = FEATURE_GRAPH_SHADOWS | FEATURE_VARYING_VOLUMES,
    OF_TRACING = FEATURE_VISIBILITY | OF_SHADOW_GRAPHS,
    OF_FILMS = FEATURE_EXTRAS | FEATURE_PASSES,
    OF_NODES = FEATURE_ALL_NODES & ~FEATURE_SUBSURFACE,
    OF_CLOSURES = FEATURE_RARE_CLOSURES | FEATURE_HAIR,
    OF_PATTERNS =
        FEATURE_TEXTURES | FEATURE_CELL_TEXTURES | FEATURE_RARE_CONVERTERS | FEATURE_PROBES | FEATURE_GRIDS,
};

enum {
    IGNORED_BY_POOL = OF_GEOMETRY | OF_SHADING | OF_TRACING | OF_NODES | FEATURE_EXTRAS,
    IGNORED_BY_MISSES =
        OF_GEOMETRY | FEATURE_EMITTERS | FEATURE_DISPERSION | FEATURE_SCATTERING_SOLIDS | FEATURE_EXTRAS,
    IGNORED_BY_LEARNING = FEATURE_PORTALS | FEATURE_GRAPH_LIGHTS | FEATURE_LIGHT_LINKS | FEATURE_DISPERSION |
                          FEATURE_SCATTERING_SOLIDS | OF_SHADOW_GRAPHS | FEATURE_PASSES | FEATURE_ALL_NODES,
    USUAL_FEATURES = FEATURE_ALL & ~FEATURE_MANY_PAGES,
};

static uint32_t ignored_features(Stage stage, uint32_t features) {
    switch (stage) {
    case STAGE_GENERATE:
    case STAGE_SORT:
    case STAGE_ACCUMULATE:
        return IGNORED_BY_POOL;
    case STAGE_INTERSECT:
        return OF_SHADING | OF_SHADOW_GRAPHS | OF_NODES | FEATURE_PASSES;
    case STAGE_PATTERN:
        return OF_SHADING | OF_TRACING | OF_FILMS | OF_CLOSURES;
    case STAGE_SHADE:
        return OF_TRACING | FEATURE_ALL_NODES;
    case STAGE_VOLUME:
        return FEATURE_VISIBILITY | FEATURE_GRAPH_SHADOWS |
               (features & FEATURE_VARYING_VOLUMES ? 0 : FEATURE_ALL_NODES);
    case STAGE_LIGHT:
        return OF_GEOMETRY | OF_SHADING | OF_TRACING | OF_FILMS;
    case STAGE_SHADOW:
        return OF_SHADING | FEATURE_PASSES | (features & OF_SHADOW_GRAPHS ? 0 : OF_NODES);
    default:
        return OF_TRACING | (features & FEATURE_LARGE_STACK ? 0 : OF_PATTERNS);
    }
}

/* A GPU's kernels hold only what the frame uses, since every register counts there. A CPU predicts the
 * branches round what it does not use, and compiles slowly, so one shading kernel serves all its scenes, and
 * one more all that have graphs. Only the features that few files use take others, and those of traversal. */
static uint32_t stage_features(DeviceShape shape, Stage stage, uint32_t features) {
    uint32_t of_graphs = FEATURE_GRAPH_LIGHTS | FEATURE_LAMPS | FEATURE_COMMON_NODES;
    uint32_t spare = (USUAL_FEATURES | (features & FEATURE_GRAPHS ? of_graphs : 0)) &
                     ~(STAGES[stage].source == &TRACE ? OF_GEOMETRY : 0);
    return (features | (shape.serial ? spare : 0)) & ~ignored_features(stage, features);
}

uint32_t learning_features(uint32_t features) {
    return (features | USUAL_FEATURES) & ~IGNORED_BY_LEARNING;
}

/* ---- The list ---- */

static bool is_needed(DeviceShape shape, Stage stage, uint32_t features) {
    switch (stage) {
    case STAGE_SORT:
        return !shape.serial;
    case STAGE_PATTERN:
        return features & FEATURE_GRAPHS && !(features & FEATURE_LARGE_STACK);
    case STAGE_LIGHT:
        return features & FEATURE_GRAPH_LIGHTS;
    default:
        return (features & STAGES[stage].features) == STAGES[stage].features;
    }
}

/* `features` are the kernel's own, here and below. */
static const Source *source_of(Stage stage, uint32_t features) {
    const Source *source = STAGES[stage].source;
    if (source == &TRACE && features & OF_SHADOW_GRAPHS)
        return &TRACE_WITH_GRAPHS;
    if (source == &TRACE && features & FEATURE_CURVES)
        return &TRACE_WITH_CURVES;
    return stage == STAGE_SHADE_GRAPH ? &SHADE_IN_STEP : source;
}

static void define(KernelSpec *kernel, const char *name, uint32_t value) {
    size_t length = strlen(kernel->defines);
    snprintf(kernel->defines + length, sizeof kernel->defines - length, " -D%s=%u", name, value);
}

static KernelSpec spec(const Source *source, const char *name, Stage stage, uint32_t features) {
    KernelSpec kernel = {source, name, .stage = stage};
    if (STAGES[stage].queues)
        snprintf(kernel.defines, sizeof kernel.defines, "-DSHADING_KERNEL=%s -DSHADING_STAGE=%u", name,
                 stage);
    define(&kernel, "FEATURES", features);
    return kernel;
}

static KernelSpec stage_spec(Stage stage, uint32_t features) {
    return spec(source_of(stage, features), stage_name(stage), stage, features);
}

/* One kernel for each class of hit that the frame has, or on a CPU one for all. There a scene of graphs
 * leaves the standard stage little but its misses and its lamps, which compile quickly. */
static void add_classes(KernelSpec *specs, DeviceShape shape, Stage stage, uint32_t features,
                        uint32_t classes) {
    if (shape.serial) {
        *specs = stage_spec(stage, features);
        if (features & FEATURE_GRAPHS && classes < 1u << CLASS_GLOSSY)
            define(specs, "LAST_CLASS", CLASS_MATTE);
        return;
    }
    for (uint32_t shade_class = 0; shade_class < CLASS_COUNT; shade_class++) {
        if (classes >> shade_class & 1) {
            specs[shade_class] =
                stage_spec(stage, features & ~(shade_class == CLASS_MISS ? IGNORED_BY_MISSES : 0));
            define(&specs[shade_class], "SHADE_CLASS", shade_class);
        }
    }
}

KernelList kernel_list(DeviceShape shape, bool megakernel, uint32_t features, uint32_t classes) {
    uint32_t of_pool = stage_features(shape, STAGE_ACCUMULATE, features);
    KernelList list = {0};
    list.specs[KERNEL_BEGIN_ROUND] = spec(&POOL, "begin_round", STAGE_GENERATE, of_pool);
    list.specs[KERNEL_CONVERGE] = spec(&POOL, "converge", STAGE_ACCUMULATE, of_pool);
    list.specs[KERNEL_RESOLVE] = spec(&POOL, "resolve", STAGE_ACCUMULATE, of_pool);
    if (megakernel) {
        list.specs[KERNEL_MEGAKERNEL] =
            spec(&MEGAKERNEL, "megakernel", STAGE_SHADE, features | FEATURE_LARGE_STACK);
        return list;
    }
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!is_needed(shape, stage, features))
            continue;
        KernelSpec *specs = list.specs + STAGES[stage].first_kernel;
        uint32_t own = stage_features(shape, stage, features);
        if (STAGES[stage].queues > 1)
            add_classes(specs, shape, stage, own, classes);
        else
            *specs = stage_spec(stage, own);
    }
    return list;
}
