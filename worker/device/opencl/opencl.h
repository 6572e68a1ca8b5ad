/* What the files of the OpenCL back end share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "worker/device/discovery.h"

cl_device_id opencl_device_id(const DeviceInfo *info);
bool opencl_is_nvidia(const DeviceInfo *info);

/* These two give what the process's cache holds, made at the first call and retained for each caller. */
cl_context program_cache_context(const DeviceInfo *info, Error *error);
cl_program program_cache_program(const DeviceInfo *info, const char *path, const char *options, Error *error);

/* An embedded file with all that it includes, each file once. Free it. */
char *kernel_source(const char *path, Error *error);
