/* Tells what the host would hand the driver of a GPU that is not NVIDIA's, for a frame that uses every
 * feature, and with --graphs every shader node too:
 *
 *     programs [--precise-maths] [--megakernel] [--many-pages] [--graphs]
 *
 * It prints a JSON array with the `name`, `options` and `source` of each kernel. */
#include <jansson.h>
#include <string.h>

#include "tests/bench/support/bare_scene.h"
#include "worker/device/opencl/opencl.h"
#include "worker/device/opencl/target.h"
#include "worker/render/learning_pass.h"

typedef struct Options {
    bool precise_maths, megakernel, many_pages, graphs;
} Options;

static const Field OPTIONS[] = {
    {.name = "precise-maths", .type = &VALUE_FLAG, .offset = offsetof(Options, precise_maths)},
    {.name = "megakernel", .type = &VALUE_FLAG, .offset = offsetof(Options, megakernel)},
    {.name = "many-pages", .type = &VALUE_FLAG, .offset = offsetof(Options, many_pages)},
    {.name = "graphs", .type = &VALUE_FLAG, .offset = offsetof(Options, graphs)},
    {0},
};

static void add_kernel(json_t *kernels, const KernelSpec *spec, bool precise_maths) {
    Error error;
    char *source = kernel_source(spec->source->path, &error);
    need(source, &error);
    char *flags = target_build_options(TARGET_PORTABLE, precise_maths, spec->source, spec->defines);
    json_array_append_new(kernels,
                          json_pack("{ss ss ss}", "name", spec->name, "options", flags, "source", source));
    free(flags);
    free(source);
}

int main(int count, char **arguments) {
    Options options = {0};
    Error error;
    for (int i = 1; i < count; i++) {
        const Field *flag = fields_find(OPTIONS, arguments[i] + strspn(arguments[i], "-"));
        need(flag ? field_parse(flag, "true", &options, &error)
                  : error_set(&error, ERROR_INPUT, "cannot read %s", arguments[i]),
             &error);
    }
    uint32_t features =
        (options.graphs ? FEATURE_EVERYTHING : FEATURE_ALL) & ~(options.many_pages ? 0 : FEATURE_MANY_PAGES);
    KernelList list = kernel_list(target_shape(TARGET_PORTABLE), options.megakernel, features, UINT32_MAX);
    json_t *kernels = json_array();
    for (const KernelSpec *spec = list.specs; spec < list.specs + KERNEL_COUNT; spec++)
        if (spec->source)
            add_kernel(kernels, spec, options.precise_maths);
    for (LearnKernel id = 0; id < LEARN_KERNEL_COUNT && !options.megakernel; id++) {
        KernelSpec spec = learn_kernel_spec(id, features, LEARNING_DEFAULT_GRID);
        add_kernel(kernels, &spec, options.precise_maths);
    }
    json_dumpf(kernels, stdout, 0);
    json_decref(kernels);
    return 0;
}
