/* Turns OpenCL's status codes into errors. */
#pragma once

#include "worker/device/opencl/opencl.h"

/* Returns false. A scene's size is checked beforehand, so memory that runs out is ERROR_NO_ROOM. A buffer
 * past the device's limit is ERROR_TOO_LARGE, and all else ERROR_DEVICE. */
bool opencl_fail(Error *error, const DeviceInfo *info, const char *doing, cl_int status);

/* For a context or a buffer, where CL_OUT_OF_RESOURCES also means a full device. After a launch it does not.
 */
bool opencl_fail_to_allocate(Error *error, const DeviceInfo *info, const char *doing, cl_int status);
