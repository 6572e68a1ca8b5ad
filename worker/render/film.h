/* A film on a device: the sums that a chunk's paths add to, and the means that the host reads back. Its
 * memory is kept from chunk to chunk. */
#pragma once

#include "worker/device/device.h"
#include "worker/render/frame_data.h"

typedef struct Film {
    bool held; /* by a chunk */
    Buffer *sums;
    size_t min_capacity, sums_capacity; /* bytes */
    Download *means;
    size_t means_size; /* the bytes of those that the chunk fills */
} Film;

Film film_open(Device *device, const DeviceInfo *info);
void film_close(Film *film);

/* Makes room for a chunk's blocks and zeroes their sums, behind the work that the device has been given. */
void film_clear(Film *film, Device *device, const FilmData *data, uint32_t block_count);

/* How the kernels lay out a frame's films. */
FilmData film_data(const RenderFrame *frame);

/* The pixels of a run of blocks that lie within the region. */
uint64_t film_pixels_in(const FilmLayout *layout, ChunkRange range);
