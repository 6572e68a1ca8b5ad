/* The device interface on OpenCL 1.2: queues, kernels and events. memory.c has the rest. */
#include <string.h>
#include <time.h>

#include "worker/device/opencl/device_state.h"

/* NVIDIA's blocking waits spin a core, so a GPU's events are polled, this far apart. */
enum { POLL_NANOSECONDS = 100000 };

/* A compiler may move a load above the test that guards it, as Intel's for CPUs does, so no kernel is handed
 * a null pointer. Such a load is from near the start of its buffer. */
enum { PLACEHOLDER_SIZE = 4096 };

struct Kernel {
    cl_kernel kernel;
    size_t group_size;
    char *key;
};

bool device_check(const Device *device, Error *error) {
    if (!healthy(device))
        *error = device->error;
    return healthy(device);
}

Device *device_open(const DeviceInfo *info, bool timed, Error *error) {
    cl_context context = program_cache_context(info, error);
    if (!context)
        return NULL;
    Device *device = NEW(Device);
    *device = (Device){.info = info, .target = target_of(info), .timed = timed, .context = context};
    cl_int status;
    device->work =
        clCreateCommandQueue(context, opencl_device_id(info), timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (device->work)
        device->copies = clCreateCommandQueue(context, opencl_device_id(info), 0, &status);
    note(device, "making a queue", status);
    device->placeholder = device_allocate(device, PLACEHOLDER_SIZE);
    if (device_check(device, error))
        return device;
    device_close(device);
    return NULL;
}

void device_close(Device *device) {
    buffer_free(device->placeholder);
    device_free_memory(device);
    cl_command_queue queues[] = {device->work, device->copies};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        if (queues[i]) {
            clFinish(queues[i]);
            clReleaseCommandQueue(queues[i]);
        }
    }
    for (size_t i = 0; i < device->launches.count; i++)
        clReleaseEvent(device->launches.items[i].event);
    for (size_t i = 0; i < device->kernels.count; i++) {
        clReleaseKernel(device->kernels.items[i]->kernel);
        free(device->kernels.items[i]->key);
        free(device->kernels.items[i]);
    }
    clReleaseContext(device->context);
    free(device->launches.items);
    free(device->kernels.items);
    free(device);
}

DeviceShape device_shape(const Device *device) {
    return target_shape(device->target);
}

void device_use_precise_maths(Device *device) {
    device->precise_maths = true;
}

static Kernel *make_kernel(Device *device, const Source *source, const char *defines, const char *name,
                           Error *error) {
    char *options = target_build_options(device->target, device->precise_maths, source, defines);
    cl_program program = program_cache_program(device->info, source->path, options, error);
    free(options);
    if (!program)
        return NULL;
    cl_int status;
    cl_kernel made = clCreateKernel(program, name, &status);
    clReleaseProgram(program);
    if (!made) {
        opencl_fail(error, device->info, "making a kernel", status);
        return NULL;
    }
    size_t sizes[3] = {0};
    clGetKernelWorkGroupInfo(made, opencl_device_id(device->info), CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof sizes, sizes, NULL);
    Kernel *kernel = NEW(Kernel);
    size_t undeclared = source->group_size ? source->group_size : device_shape(device).group_size;
    *kernel = (Kernel){.kernel = made, .group_size = sizes[0] ? sizes[0] : undeclared};
    return kernel;
}

Kernel *device_kernel(Device *device, const Source *source, const char *defines, const char *name,
                      Error *error) {
    char *key = string_format("%s %s %s", source->path, name, defines);
    for (size_t i = 0; i < device->kernels.count; i++) {
        if (strcmp(device->kernels.items[i]->key, key) == 0) {
            free(key);
            return device->kernels.items[i];
        }
    }
    Kernel *kernel = make_kernel(device, source, defines, name, error);
    if (!kernel) {
        free(key);
        return NULL;
    }
    kernel->key = key;
    ARRAY_PUSH(&device->kernels, kernel);
    return kernel;
}

void device_launch(Device *device, Kernel *kernel, size_t groups, const Arguments *arguments,
                   double *seconds) {
    if (!healthy(device))
        return;
    cl_int status = clSetKernelArg(kernel->kernel, 0, arguments->value_size, arguments->value);
    for (cl_uint i = 0; i < arguments->buffer_count && status == CL_SUCCESS; i++)
        status = clSetKernelArg(kernel->kernel, i + 1, sizeof(cl_mem),
                                arguments->buffers[i] ? &arguments->buffers[i] : &device->placeholder);
    size_t threads = groups * kernel->group_size;
    cl_event event = NULL;
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(device->work, kernel->kernel, 1, NULL, &threads, &kernel->group_size,
                                        0, NULL, device->timed && seconds ? &event : NULL);
    if (note(device, "launching a kernel", status) && event)
        ARRAY_PUSH(&device->launches, (TimedLaunch){event, seconds});
}

/* CL_COMPLETE, a state before it, or a negative error. */
static cl_int event_state(cl_event event) {
    cl_int state,
        status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

static void collect_times(Device *device) {
    size_t done = 0;
    for (; done < device->launches.count && event_state(device->launches.items[done].event) <= CL_COMPLETE;
         done++) {
        TimedLaunch *launch = &device->launches.items[done];
        cl_ulong start = 0, end = 0;
        clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        *launch->seconds += (double)(end - start) * 1e-9;
        clReleaseEvent(launch->event);
    }
    if (!done)
        return;
    device->launches.count -= done;
    memmove(device->launches.items, device->launches.items + done,
            device->launches.count * sizeof(TimedLaunch));
}

void device_wait(Device *device, Event *event) {
    cl_event waited = (cl_event)event;
    if (!waited)
        return;
    clFlush(device->work);
    clFlush(device->copies);
    if (!opencl_is_nvidia(device->info))
        clWaitForEvents(1, &waited);
    cl_int state;
    while ((state = event_state(waited)) > CL_COMPLETE)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    note(device, "running a kernel", state);
    clReleaseEvent(waited);
    collect_times(device);
}
