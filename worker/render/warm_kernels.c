#include "worker/render/warm_kernels.h"

Kernel *warm_kernel(WarmKernels *warm, const KernelSpec *spec, size_t groups, bool many_pages, Error *error) {
    Kernel *kernel = device_kernel(warm->device, spec->source, spec->defines, spec->name, error);
    if (!kernel)
        return NULL;
    for (size_t i = 0; i < warm->launched.count; i++)
        if (warm->launched.items[i] == kernel)
            return kernel;
    ARRAY_PUSH(&warm->launched, kernel);
    Buffer *control = warm->buffers[BUFFER_CONTROL];
    Buffer *buffers[BUFFER_COUNT] = {
        [BUFFER_STATE] = warm->buffers[BUFFER_STATE], [BUFFER_CONTROL] = control};
    Arguments arguments = {&(Launch){.pool_size = 0}, sizeof(Launch), buffers,
                           kernel_buffer_count(many_pages)};
    uint32_t word;
    device_launch(warm->device, kernel, groups, &arguments, NULL);
    device_wait(warm->device, device_peek(warm->device, control, &word, sizeof word));
    return kernel;
}
