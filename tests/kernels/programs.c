/* Tells what the host would hand the driver of a GPU, for a frame that uses every feature of a standard
 * surface, or with --graphs every feature that leaves it all its stages, or else the FEATURE_ bits that are
 * given:
 *
 *     programs [--nvidia] [--precise-maths] [--megakernel] [--many-pages] [--graphs] [--features=BITS]
 *
 * It prints a JSON array with the `name`, `options` and `source` of each kernel. */
#include <jansson.h>
#include <string.h>

#include "tests/bench/support/bare_scene.h"
#include "worker/device/opencl/opencl.h"
#include "worker/device/opencl/target.h"
#include "worker/render/learning_pass.h"

typedef struct Options {
    bool nvidia, precise_maths, megakernel, many_pages, graphs;
    uint32_t features;
} Options;

static const Field OPTIONS[] = {
    {.name = "nvidia", .type = &VALUE_FLAG, .offset = offsetof(Options, nvidia)},
    {.name = "features",
     .type = &VALUE_COUNT,
     .offset = offsetof(Options, features),
     .most = FEATURE_EVERYTHING},
    {.name = "precise-maths", .type = &VALUE_FLAG, .offset = offsetof(Options, precise_maths)},
    {.name = "megakernel", .type = &VALUE_FLAG, .offset = offsetof(Options, megakernel)},
    {.name = "many-pages", .type = &VALUE_FLAG, .offset = offsetof(Options, many_pages)},
    {.name = "graphs", .type = &VALUE_FLAG, .offset = offsetof(Options, graphs)},
    {0},
};

static void add_kernel(json_t *kernels, const KernelSpec *spec, const Options *options) {
    Error error;
    char *source = kernel_source(spec->source->path, &error);
    need(source, &error);
    char *flags = target_build_options(options->nvidia ? TARGET_NVIDIA : TARGET_PORTABLE,
                                       options->precise_maths, spec->source, spec->defines);
    json_array_append_new(kernels,
                          json_pack("{ss ss ss}", "name", spec->name, "options", flags, "source", source));
    free(flags);
    free(source);
}

int main(int count, char **arguments) {
    Options options = {0};
    Error error;
    for (int i = 1; i < count; i++) {
        char *value = arguments[i];
        const char *name = strsep(&value, "=");
        const Field *flag = fields_find(OPTIONS, name + strspn(name, "-"));
        need(flag ? field_parse(flag, value ? value : "true", &options, &error)
                  : error_set(&error, ERROR_INPUT, "cannot read %s", arguments[i]),
             &error);
    }
    uint32_t features = options.features
                            ? options.features
                            : (options.graphs ? FEATURE_EVERYTHING & ~FEATURE_LARGE_STACK : FEATURE_ALL) &
                                  ~(options.many_pages ? 0 : FEATURE_MANY_PAGES);
    KernelList list = kernel_list(target_shape(TARGET_PORTABLE), options.megakernel, features, UINT32_MAX);
    json_t *kernels = json_array();
    for (const KernelSpec *spec = list.specs; spec < list.specs + KERNEL_COUNT; spec++)
        if (spec->source)
            add_kernel(kernels, spec, &options);
    for (LearnKernel id = 0; id < LEARN_KERNEL_COUNT && !options.megakernel; id++) {
        KernelSpec spec = learn_kernel_spec(id, features, LEARNING_DEFAULT_GRID);
        add_kernel(kernels, &spec, &options);
    }
    json_dumpf(kernels, stdout, 0);
    json_decref(kernels);
    return 0;
}
