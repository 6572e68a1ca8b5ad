#include "worker/device/opencl/status.h"

static bool lacks_room(Error *error, const DeviceInfo *info, const char *doing, cl_int status) {
    return error_set(error, ERROR_NO_ROOM,
                     "%s ran out of memory %s (OpenCL error %d); another program may hold it", info->name,
                     doing, status);
}

bool opencl_fail(Error *error, const DeviceInfo *info, const char *doing, cl_int status) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        return lacks_room(error, info, doing, status);
    return error_set(error, status == CL_INVALID_BUFFER_SIZE ? ERROR_TOO_LARGE : ERROR_DEVICE,
                     "%s failed %s (OpenCL error %d)", info->name, doing, status);
}

bool opencl_fail_to_allocate(Error *error, const DeviceInfo *info, const char *doing, cl_int status) {
    return status == CL_OUT_OF_RESOURCES || status == CL_DEVICE_NOT_AVAILABLE
               ? lacks_room(error, info, doing, status)
               : opencl_fail(error, info, doing, status);
}
