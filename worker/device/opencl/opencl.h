/* What the files of the OpenCL back end share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "worker/device/discovery.h"

cl_device_id opencl_device_id(const DeviceInfo *info);
bool opencl_is_nvidia(const DeviceInfo *info);
bool opencl_takes_ptx(const DeviceInfo *info);

/* Returns false. A scene's size is checked beforehand, so memory that runs out is ERROR_NO_ROOM. A buffer
 * past the device's limit is ERROR_TOO_LARGE, and all else ERROR_DEVICE. */
bool opencl_fail(Error *error, const DeviceInfo *info, const char *doing, cl_int status);

/* For a context or a buffer, where CL_OUT_OF_RESOURCES also means a full device. After a launch it does not.
 */
bool opencl_fail_to_allocate(Error *error, const DeviceInfo *info, const char *doing, cl_int status);

/* These two give what the process's cache holds, made at the first call and retained for each caller. */
cl_context program_cache_context(const DeviceInfo *info, Error *error);
cl_program program_cache_program(const DeviceInfo *info, const char *path, const char *options, Error *error);

/* An embedded file with all that it includes, each file once. Free it. */
char *kernel_source(const char *path, Error *error);
