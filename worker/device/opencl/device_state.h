/* What device.c and memory.c share. Kernels run on one queue, and large copies on a second beside it. */
#pragma once

#include "worker/device/device.h"
#include "worker/device/opencl/status.h"
#include "worker/device/opencl/target.h"

typedef struct TimedLaunch {
    cl_event event;
    double *seconds;
} TimedLaunch;

struct Device {
    const DeviceInfo *info;
    Target target;
    bool timed, precise_maths;
    cl_context context;
    cl_command_queue work, copies;
    Buffer *placeholder; /* stands for a NULL argument */
    ARRAY(Kernel *) kernels;
    ARRAY(TimedLaunch) launches;
    ARRAY(Buffer *) spare_buffers;
    ARRAY(Download *) pins;
    Error error;
};

static inline bool healthy(const Device *device) {
    return device->error.kind == ERROR_NONE;
}

static inline bool note(Device *device, const char *doing, cl_int status) {
    if (status != CL_SUCCESS && healthy(device))
        opencl_fail(&device->error, device->info, doing, status);
    return status == CL_SUCCESS;
}

/* Its pinned memory and its spare buffers. */
void device_free_memory(Device *device);
