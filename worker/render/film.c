#include "worker/render/film.h"

#include <string.h>
#include <sys/param.h>

_Static_assert((int)FILM_BLOCK_SIDE == (int)BLOCK_SIDE, "the kernels and the protocol cut a frame alike");

/* A GPU stalls to allocate, so a buffer grows by powers of two, from a size that holds most chunks. */
enum { MIN_CAPACITY = 4 << 20 };

/* No buffer takes more than one part in this of a device's memory before a chunk needs it. That binds only
 * below a gigabyte, as under Oclgrind, whose search for races visits every byte after every launch. */
enum { AHEAD_OF_NEED_DIVISOR = 64 };

/* Pinning memory takes long enough to leave a GPU idle, so there is room for any RGBA chunk from the start.
 */
Film film_open(Device *device, const DeviceInfo *info) {
    size_t ahead = MIN(CHUNK_MAX_BLOCKS * block_size(4), info->memory / AHEAD_OF_NEED_DIVISOR);
    return (Film){.min_capacity = MIN(MIN_CAPACITY, ahead),
                  .means = info->shares_host_memory ? NULL : download_new(device, ahead)};
}

void film_close(Film *film) {
    buffer_free(film->sums);
    download_free(film->means);
}

static size_t capacity_for(const Film *film, size_t size) {
    return (size_t)1 << (64 - __builtin_clzll(MAX(size, film->min_capacity) - 1));
}

void film_clear(Film *film, Device *device, const FilmData *data, uint32_t block_count) {
    size_t sums_size =
        block_count * (sizeof(BlockState) + (size_t)BLOCK_PIXELS * data->sums * sizeof(int64_t));
    if (sums_size > film->sums_capacity) {
        buffer_free(film->sums);
        film->sums_capacity = capacity_for(film, sums_size);
        film->sums = device_allocate(device, film->sums_capacity);
    }
    film->means_size = block_count * block_size(data->channels);
    if (film->means_size > download_capacity(film->means)) {
        download_free(film->means);
        film->means = download_new(device, capacity_for(film, film->means_size));
    }
    device_zero(device, film->sums, 0, sums_size);
}

FilmData film_data(const RenderFrame *frame) {
    const FilmLayout *layout = &frame->layout;
    const Region *region = &layout->region;
    FilmData film = {region->x,
                     region->y,
                     region->x + region->width,
                     region->y + region->height,
                     layout->block_x,
                     layout->block_y,
                     layout->columns,
                     layout->channels,
                     .sums = layout->channels};
    memcpy(film.aovs, layout->aovs, sizeof film.aovs);
    film.noise = frame->noise_threshold > 0 ? film.sums++ : 0;
    film.shadow = frame->scene.has_ground && frame->scene.transparent ? film.sums : 0;
    film.sums += film.shadow ? 2 : 0;
    film.catcher = frame->catches_shadows ? film.sums : 0;
    film.sums += film.catcher ? 2 * FILM_CATCHER_SUMS : 0;
    film.bright = film.sums;
    film.sums += 3 * FILM_BRIGHT_TIERS;
    return film;
}

uint64_t film_pixels_in(const FilmLayout *layout, ChunkRange range) {
    const Region *region = &layout->region;
    uint64_t count = 0;
    for (uint32_t block = range.first_block; block < range.first_block + range.block_count; block++) {
        int64_t left = (layout->block_x + block % layout->columns) * BLOCK_SIDE,
                top = (layout->block_y + block / layout->columns) * BLOCK_SIDE;
        count += (uint64_t)((MIN(left + BLOCK_SIDE, region->x + region->width) - MAX(left, region->x)) *
                            (MIN(top + BLOCK_SIDE, region->y + region->height) - MAX(top, region->y)));
    }
    return count;
}
