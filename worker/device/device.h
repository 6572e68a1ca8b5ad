/* All that the renderer knows of a device: allocate, copy, launch, and wait for an event.
 *
 * A Device belongs to one thread. Its work runs in the order given, and no call waits for it but
 * device_wait. A device keeps its first error, after which every call does nothing: check now and then. */
#pragma once

#include "worker/device/discovery.h"

typedef struct Device Device;
typedef struct Buffer Buffer;
typedef struct Kernel Kernel;
typedef struct Event Event;
typedef struct Download Download;

/* How kernels should be launched there. */
typedef struct DeviceShape {
    bool serial; /* a thread runs alone to its end, as on a CPU, rather than in step with others */
    uint32_t group_size;
} DeviceShape;

/* With `timed`, launches can report their time. */
Device *device_open(const DeviceInfo *info, bool timed, Error *error);

/* Waits for its work. Free its buffers and downloads first. */
void device_close(Device *device);

bool device_check(const Device *device, Error *error);
DeviceShape device_shape(const Device *device);

/* Builds kernels without the fast maths. Call it before the first is asked for. */
void device_use_precise_maths(Device *device);

/* Of undefined content. A buffer may be freed while work that uses it is queued. */
Buffer *device_allocate(Device *device, size_t size);
void buffer_free(Buffer *buffer);

/* The same, but where there is no room it gives NULL and leaves the device unharmed. */
Buffer *device_try_allocate(Device *device, size_t size);

/* A read-only buffer of these bytes, which are aligned to a page. A device that shares the host's memory uses
 * them in place, so they must outlive all work on the buffer. Any other has copied them on return, without
 * waiting for its kernels. */
Buffer *device_share(Device *device, const void *data, size_t size);

/* The same, but it stays in the host's memory, and a graphics card reads it over its bus. */
Buffer *device_share_on_host(Device *device, const void *data, size_t size);

/* Frees either kind of buffer, which no queued work may still read. */
void device_unshare(Device *device, Buffer *buffer);

/* Offset and size are multiples of 4. */
void device_zero(Device *device, Buffer *buffer, size_t offset, size_t size);

typedef struct Source {
    const char *path;    /* of an embedded file */
    uint32_t registers;  /* the most that a thread should take, where a driver can be told */
    uint32_t group_size; /* there too, in place of the device's; 0 for that */
} Source;

/* From its source, through the process's cache. `defines` are compiler options. The kernel lives
 * as long as the device. Failing to build one does not harm the device. */
Kernel *device_kernel(Device *device, const Source *source, const char *defines, const char *name,
                      Error *error);

/* Every kernel takes one struct and then buffers, any of which may be NULL if the kernel does not use it. */
typedef struct Arguments {
    const void *value;
    size_t value_size;
    Buffer *const *buffers;
    size_t buffer_count;
} Arguments;

/* On a timed device, `seconds` (which may be NULL) grows by the launch's time during some later wait. */
void device_launch(Device *device, Kernel *kernel, size_t groups, const Arguments *arguments,
                   double *seconds);

/* Host memory that the device writes without help from the host. It lasts as long as the device. */
void *device_pin(Device *device, size_t size);

/* Copies a few bytes, in turn with the kernels, to memory that stays valid until the event is waited for, and
 * sends off all work given so far. Unless the memory is pinned, the kernels behind it may wait for the host.
 */
Event *device_peek(Device *device, Buffer *buffer, void *bytes, size_t size);

/* A buffer for the host to read: its own pinned memory, or the buffer itself where the two share memory. */
Download *download_new(Device *device, size_t capacity);
void download_free(Download *download);
size_t download_capacity(const Download *download);

/* For a kernel to write. The bytes of the last download are then no longer valid. */
Buffer *download_buffer(Download *download);

/* Starts once the work given so far is done, and does not hold up what is given next. `*bytes` may be read
 * after the event. */
Event *download_start(Download *download, size_t size, const void **bytes);

/* Sends off all work given so far, sleeps until the event, and frees it. */
void device_wait(Device *device, Event *event);
