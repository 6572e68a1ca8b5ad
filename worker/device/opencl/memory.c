/* A device's buffers, and the copies to and from them. */
#include <sys/param.h>

#include "worker/device/opencl/device_state.h"

/* NVIDIA may wait for every queued kernel to free a buffer. Each view brings a small page of its own, so
 * those are all of one size, and are kept for the next. */
enum { SMALL_BUFFER_SIZE = 256 << 10, MOST_SPARE_BUFFERS = 32 };

struct Download {
    Device *device;
    size_t capacity;
    cl_mem buffer, pinned; /* no pinned one where the host's memory is shared */
    void *mapped;
};

static cl_mem make_buffer(Device *device, cl_mem_flags flags, size_t size, const void *data) {
    if (!healthy(device))
        return NULL;
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, flags, size, (void *)data, &status);
    if (!buffer)
        opencl_fail_to_allocate(&device->error, device->info, "making a buffer", status);
    return buffer;
}

Buffer *device_allocate(Device *device, size_t size) {
    return (Buffer *)make_buffer(device, CL_MEM_READ_WRITE, size, NULL);
}

/* Drivers find a buffer's memory at its first use, so it is used at once. */
Buffer *device_try_allocate(Device *device, size_t size) {
    static const cl_uint zero = 0;
    cl_mem buffer =
        healthy(device) ? clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, NULL) : NULL;
    if (buffer && clEnqueueFillBuffer(device->work, buffer, &zero, sizeof zero, 0, sizeof zero, 0, NULL,
                                      NULL) != CL_SUCCESS) {
        clReleaseMemObject(buffer);
        return NULL;
    }
    return (Buffer *)buffer;
}

void buffer_free(Buffer *buffer) {
    if (buffer)
        clReleaseMemObject((cl_mem)buffer);
}

/* The buffer may be NULL. */
static Buffer *fill(Device *device, cl_mem buffer, const void *data, size_t size) {
    if (buffer)
        note(device, "uploading the scene",
             clEnqueueWriteBuffer(device->copies, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL));
    return (Buffer *)buffer;
}

Buffer *device_share(Device *device, const void *data, size_t size) {
    if (device->info->shares_host_memory)
        return (Buffer *)make_buffer(device, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size, data);
    cl_mem buffer = size <= SMALL_BUFFER_SIZE && device->spare_buffers.count
                        ? (cl_mem)device->spare_buffers.items[--device->spare_buffers.count]
                        : make_buffer(device, CL_MEM_READ_ONLY, MAX(size, SMALL_BUFFER_SIZE), NULL);
    return fill(device, buffer, data, size);
}

/* NVIDIA's driver moves any buffer that a kernel uses onto the card, but for one of its own extension. */
static cl_mem make_host_buffer(Device *device, size_t size) {
    typedef cl_mem Create(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);
    enum { LOCATION_HOST_NV = 1 << 0 }; /* of cl_nv_create_buffer */
    cl_platform_id platform = NULL;
    clGetDeviceInfo(opencl_device_id(device->info), CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                    (void *)&platform, NULL);
    Create *create = (Create *)clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
    if (!create || !healthy(device))
        return make_buffer(device, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, size, NULL);
    cl_int status;
    cl_mem buffer = create(device->context, CL_MEM_READ_ONLY, LOCATION_HOST_NV, size, NULL, &status);
    if (!buffer)
        opencl_fail_to_allocate(&device->error, device->info, "making a buffer on the host", status);
    return buffer;
}

/* It is larger than a small buffer, so that it is never kept as one. */
Buffer *device_share_on_host(Device *device, const void *data, size_t size) {
    if (device->info->shares_host_memory)
        return device_share(device, data, size);
    return fill(device, make_host_buffer(device, MAX(size, SMALL_BUFFER_SIZE + 1)), data, size);
}

void device_unshare(Device *device, Buffer *buffer) {
    size_t size = 0;
    if (buffer && !device->info->shares_host_memory)
        clGetMemObjectInfo((cl_mem)buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (size == SMALL_BUFFER_SIZE && device->spare_buffers.count < MOST_SPARE_BUFFERS)
        ARRAY_PUSH(&device->spare_buffers, buffer);
    else
        buffer_free(buffer);
}

void device_zero(Device *device, Buffer *buffer, size_t offset, size_t size) {
    static const cl_uint zero = 0;
    if (healthy(device))
        note(device, "clearing a buffer",
             clEnqueueFillBuffer(device->work, (cl_mem)buffer, &zero, sizeof zero, offset, size, 0, NULL,
                                 NULL));
}

/* NULL on failure. */
static void *map_pinned(Device *device, size_t size, cl_mem *buffer) {
    if (!(*buffer = make_buffer(device, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL)))
        return NULL;
    cl_int status;
    void *mapped = clEnqueueMapBuffer(device->copies, *buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size,
                                      0, NULL, NULL, &status);
    note(device, "pinning memory", status);
    return mapped;
}

void *device_pin(Device *device, size_t size) {
    Download *pin = NEW(Download);
    *pin = (Download){.device = device, .capacity = size};
    pin->mapped = map_pinned(device, size, &pin->pinned);
    ARRAY_PUSH(&device->pins, pin);
    return pin->mapped;
}

Event *device_peek(Device *device, Buffer *buffer, void *bytes, size_t size) {
    cl_event event = NULL;
    if (healthy(device))
        note(device, "reading counters",
             clEnqueueReadBuffer(device->work, (cl_mem)buffer, CL_FALSE, 0, size, bytes, 0, NULL, &event));
    clFlush(device->work);
    return (Event *)event;
}

Download *download_new(Device *device, size_t capacity) {
    Download *download = NEW(Download);
    *download = (Download){.device = device, .capacity = capacity};
    bool shared = device->info->shares_host_memory;
    download->buffer =
        make_buffer(device, CL_MEM_WRITE_ONLY | (shared ? CL_MEM_ALLOC_HOST_PTR : 0), capacity, NULL);
    if (!shared)
        download->mapped = map_pinned(device, capacity, &download->pinned);
    return download;
}

static void unmap(Download *download, cl_mem buffer) {
    if (download->mapped)
        clEnqueueUnmapMemObject(download->device->work, buffer, download->mapped, 0, NULL, NULL);
    download->mapped = NULL;
}

void download_free(Download *download) {
    if (!download)
        return;
    unmap(download, download->pinned ? download->pinned : download->buffer);
    buffer_free((Buffer *)download->pinned);
    buffer_free((Buffer *)download->buffer);
    free(download);
}

size_t download_capacity(const Download *download) {
    return download ? download->capacity : 0;
}

Buffer *download_buffer(Download *download) {
    if (!download->pinned)
        unmap(download, download->buffer);
    return (Buffer *)download->buffer;
}

Event *download_start(Download *download, size_t size, const void **bytes) {
    Device *device = download->device;
    cl_event ready = NULL, event = NULL;
    cl_int status = CL_SUCCESS;
    if (!healthy(device))
        return NULL;
    if (!download->pinned) {
        download->mapped = clEnqueueMapBuffer(device->work, download->buffer, CL_FALSE, CL_MAP_READ, 0, size,
                                              0, NULL, &event, &status);
    } else if ((status = clEnqueueMarkerWithWaitList(device->work, 0, NULL, &ready)) == CL_SUCCESS) {
        clFlush(device->work);
        status = clEnqueueReadBuffer(device->copies, download->buffer, CL_FALSE, 0, size, download->mapped, 1,
                                     &ready, &event);
        clReleaseEvent(ready);
    }
    note(device, "reading a film", status);
    *bytes = download->mapped;
    return (Event *)event;
}

void device_free_memory(Device *device) {
    for (size_t i = 0; i < device->pins.count; i++)
        download_free(device->pins.items[i]);
    for (size_t i = 0; i < device->spare_buffers.count; i++)
        buffer_free(device->spare_buffers.items[i]);
    free(device->pins.items);
    free(device->spare_buffers.items);
}
