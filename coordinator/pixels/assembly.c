#include "coordinator/pixels/assembly.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "coordinator/disk.h"

/* A frame is combined a band at a time, so that its size does not matter. The sums of this many blocks of
 * RGBA take a megabyte, which stays in a cache. */
enum { BAND_BLOCKS = 512 };

/* Some whole rows of blocks. */
typedef struct Band {
    const FilmLayout *layout;
    uint32_t first_block, block_count;
    uint32_t first_row, row_count;     /* of the region */
    double *sums;                      /* as a result lies */
    uint32_t *samples;                 /* for each block */
    float *rows;                       /* as a file lies */
    bool unblended[FILM_MAX_CHANNELS]; /* the channels that keep their first sample */
    bool has_unblended;
} Band;

typedef struct Assembly {
    const FrameParts *parts;
    SpoolReader spool;
    FrameReader base;
    Damage *damage;
    bool reread_failed; /* of an extent that reaches into a second band */
    Error failure;
} Assembly;

static size_t block_floats(const FilmLayout *layout) {
    return (size_t)BLOCK_PIXELS * layout->channels;
}

static void begin_band(Band *band, uint32_t first_block_row, uint32_t block_rows) {
    const FilmLayout *layout = band->layout;
    uint32_t above = layout->region.y % BLOCK_SIDE, end = MIN(first_block_row + block_rows, layout->rows);
    band->first_block = first_block_row * layout->columns;
    band->block_count = (end - first_block_row) * layout->columns;
    band->first_row = MAX(first_block_row * BLOCK_SIDE, above) - above;
    band->row_count = MIN(end * BLOCK_SIDE - above, layout->region.height) - band->first_row;
    memset(band->sums, 0, sizeof(double) * band->block_count * block_floats(layout));
    memset(band->samples, 0, sizeof(uint32_t) * band->block_count);
}

/* Pixels that lie side by side both in the band's rows and in one of its blocks. */
typedef struct Span {
    float *pixels;
    double *sums;
    uint32_t samples, floats;
} Span;

static Span span_at(const Band *band, uint32_t row, uint32_t column) {
    const FilmLayout *layout = band->layout;
    uint32_t left = layout->region.x % BLOCK_SIDE, y = band->first_row + row + layout->region.y % BLOCK_SIDE;
    uint32_t first = MAX(column * BLOCK_SIDE, left),
             end = MIN((column + 1) * BLOCK_SIDE, left + layout->region.width);
    size_t block = y / BLOCK_SIDE * layout->columns + column - band->first_block;
    size_t pixel = y % BLOCK_SIDE * BLOCK_SIDE + first % BLOCK_SIDE;
    return (Span){band->rows + ((size_t)row * layout->region.width + first - left) * layout->channels,
                  band->sums + (block * BLOCK_PIXELS + pixel) * layout->channels, band->samples[block],
                  (end - first) * layout->channels};
}

/* An unblended channel is 0 in every pass but the first. Its sum is not weighed, so it is never rounded. */
static void add_pixels(const Band *band, double *restrict sums, const float *restrict pixels, size_t floats,
                       double samples) {
    const FilmLayout *layout = band->layout;
    if (!band->has_unblended) {
#pragma omp simd
        for (size_t i = 0; i < floats; i++)
            sums[i] += pixels[i] * samples;
        return;
    }
    for (size_t i = 0; i < floats; i += layout->channels)
        for (uint32_t channel = 0; channel < layout->channels; channel++)
            sums[i + channel] += pixels[i + channel] * (band->unblended[channel] ? 1 : samples);
}

static void resolve_band(const Band *band) {
    const FilmLayout *layout = band->layout;
    for (uint32_t row = 0; row < band->row_count; row++) {
        for (uint32_t column = 0; column < layout->columns; column++) {
            Span span = span_at(band, row, column);
            double share = span.samples ? 1.0 / span.samples : 0;
#pragma omp simd
            for (size_t i = 0; i < span.floats; i++)
                span.pixels[i] = (float)(span.sums[i] * share);
            for (uint32_t channel = 0; channel < layout->channels; channel++)
                for (uint32_t i = channel; band->unblended[channel] && i < span.floats; i += layout->channels)
                    span.pixels[i] = (float)span.sums[i];
        }
    }
}

/* After a failed read of the raw file. */
static void blame_raw_file(Assembly *self) {
    if (disk_is_loss(errno))
        self->damage->raw_file = true;
    else
        error_from_errno(&self->failure, ERROR_DISK, "cannot read a frame's file");
    frame_close(&self->base);
}

static void open_raw_file(Assembly *self, const char *folder) {
    const FrameParts *parts = self->parts;
    if (!frame_open(folder, (FrameName){parts->job, parts->frame, FRAME_KIND_RAW}, &self->base) ||
        !frame_has_shape(&self->base, &parts->layout) || !frame_verify(&self->base))
        blame_raw_file(self);
}

/* A frame that is not known to have a file may still have one, which a crash or a restored store has lost
 * sight of. If that is sound and has samples enough, it stands. */
static void open_unknown_file(Assembly *self, const char *folder) {
    const FrameParts *parts = self->parts;
    if (!frame_open(folder, (FrameName){parts->job, parts->frame, FRAME_KIND_RAW}, &self->base) ||
        self->base.header.samples < parts->samples || !frame_has_shape(&self->base, &parts->layout) ||
        !frame_verify(&self->base))
        frame_close(&self->base);
}

static void add_base(Assembly *self, Band *band) {
    uint32_t samples = self->base.header.samples;
    if (!frame_read_rows(&self->base, band->first_row, band->row_count, band->rows)) {
        blame_raw_file(self);
        return;
    }
    for (uint32_t row = 0; row < band->row_count; row++) {
        for (uint32_t column = 0; column < band->layout->columns; column++) {
            Span span = span_at(band, row, column);
            add_pixels(band, span.sums, span.pixels, span.floats, samples);
        }
    }
    for (uint32_t block = 0; block < band->block_count; block++)
        band->samples[block] = samples;
}

static void add_extent(Assembly *self, Band *band, const Extent *extent) {
    const ChunkRange *range = &extent->range;
    uint32_t first = MAX(range->first_block, band->first_block),
             end = MIN(range->first_block + range->block_count, band->first_block + band->block_count);
    if (first >= end)
        return;
    const float *pixels = spool_read(&self->spool, band->layout, extent);
    if (!pixels) {
        if (!disk_is_loss(errno))
            error_from_errno(&self->failure, ERROR_DISK, "%s", self->spool.path);
        else if (first == range->first_block)
            ARRAY_PUSH(&self->damage->extents, *extent);
        else
            self->reread_failed = true;
        return;
    }
    size_t floats = block_floats(band->layout);
    add_pixels(band, band->sums + (first - band->first_block) * floats,
               pixels + (first - range->first_block) * floats, (end - first) * floats, range->sample_count);
    for (uint32_t block = first; block < end; block++)
        band->samples[block - band->first_block] += range->sample_count;
}

static int compare_passes(const void *a, const void *b) {
    uint32_t first = ((const Extent *)a)->range.first_sample,
             second = ((const Extent *)b)->range.first_sample;
    return (first > second) - (first < second);
}

static void combine(Assembly *self, FrameWriter *writer, size_t extent_count) {
    const FilmLayout *layout = &self->parts->layout;
    uint32_t block_rows = MIN(MAX(BAND_BLOCKS / layout->columns, 1), layout->rows);
    size_t blocks = (size_t)block_rows * layout->columns;
    Band band = {layout, .sums = memory_resize(NULL, blocks * block_floats(layout), sizeof(double)),
                 .samples = NEW_ARRAY(uint32_t, blocks),
                 .rows = memory_resize(NULL, blocks * block_floats(layout), sizeof(float))};
    for (uint32_t channel = 0; channel < layout->channels; channel++) {
        band.unblended[channel] = film_combination(layout, channel) == COMBINE_FIRST_SAMPLE;
        band.has_unblended |= band.unblended[channel];
    }
    for (uint32_t row = 0; row < layout->rows && !self->failure.kind; row += block_rows) {
        begin_band(&band, row, block_rows);
        if (self->base.descriptor >= 0)
            add_base(self, &band);
        for (size_t i = 0; i < extent_count; i++)
            add_extent(self, &band, &self->parts->extents.items[i]);
        resolve_band(&band);
        frame_writer_add_rows(writer, band.rows, band.row_count);
    }
    free(band.sums);
    free(band.samples);
    free(band.rows);
}

static bool finish(Assembly *self, FrameWriter *writer, FrameKind kind, Error *error) {
    const FrameParts *parts = self->parts;
    bool damaged = self->damage->raw_file || self->damage->extents.count;
    if (!self->failure.kind && self->reread_failed && !damaged && kind != FRAME_KIND_PARTIAL)
        error_set(&self->failure, ERROR_DISK, "%s reads differently each time", self->spool.path);
    if (!self->failure.kind && (!damaged || kind == FRAME_KIND_PARTIAL))
        frame_writer_finish(writer, (FrameName){parts->job, parts->frame, kind}, parts->samples,
                            parts->folder_is_synced, &self->failure);
    frame_writer_free(writer);
    frame_close(&self->base);
    spool_reader_close(&self->spool);
    *error = self->failure;
    return !error->kind;
}

static Assembly begin(const char *folder, const FrameParts *parts, Damage *damage) {
    damage->raw_file = false;
    damage->raw_samples = 0;
    damage->extents.count = 0;
    return (Assembly){parts, spool_reader_open(folder, parts->spool), {.descriptor = -1}, .damage = damage};
}

bool assemble_frame(const char *folder, FrameParts *parts, FrameKind kind, Damage *damage, Error *error) {
    Assembly self = begin(folder, parts, damage);
    if (parts->extents.count)
        qsort(parts->extents.items, parts->extents.count, sizeof(Extent), compare_passes);
    if (parts->base_samples)
        open_raw_file(&self, folder);
    else if (kind == FRAME_KIND_RAW && !parts->has_attachments)
        open_unknown_file(&self, folder);
    /* An earlier attempt may have got as far as the rename. */
    uint32_t samples = self.base.descriptor >= 0 ? self.base.header.samples : parts->base_samples;
    bool is_merged = samples == parts->samples;
    damage->raw_file |= !is_merged && samples != parts->base_samples;
    damage->raw_samples = !is_merged && samples > parts->base_samples ? samples : 0;
    FrameWriter *writer = frame_writer_new(folder, &parts->layout);
    combine(&self, writer, is_merged ? 0 : parts->extents.count);
    return finish(&self, writer, kind, error);
}

bool assemble_denoised(const char *folder, const FrameParts *parts, const float *colours, Damage *damage,
                       Error *error) {
    Assembly self = begin(folder, parts, damage);
    const FilmLayout *layout = &parts->layout;
    open_raw_file(&self, folder);
    FrameWriter *writer = frame_writer_new(folder, layout);
    float *rows = NEW_ARRAY(float, (size_t)BLOCK_SIDE * layout->region.width * layout->channels);
    for (uint32_t y = 0; y < layout->region.height && self.base.descriptor >= 0; y += BLOCK_SIDE) {
        uint32_t count = MIN(layout->region.height - y, BLOCK_SIDE);
        if (!frame_read_rows(&self.base, y, count, rows))
            blame_raw_file(&self);
        for (size_t i = 0; i < (size_t)count * layout->region.width; i++, colours += RGBA_CHANNELS)
            memcpy(rows + i * layout->channels, colours, DENOISED_PIXEL_SIZE);
        frame_writer_add_rows(writer, rows, count);
    }
    free(rows);
    return finish(&self, writer, FRAME_KIND_DENOISED, error);
}
