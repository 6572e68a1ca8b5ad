#include "coordinator/pixels/preview.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/image/float4.h"
#include "common/net/messages.h"

/* The most rows that are read for one of a preview. */
enum { ROWS_SAMPLED = 4 };

/* A pixel in one vector register. It may lie wherever floats do. */
typedef Float4 Rgba __attribute__((aligned(sizeof(float)), may_alias));

typedef struct Cell {
    Rgba sum;
    float samples;
} Cell;

struct Canvas {
    uint32_t scale, width, height; /* a cell is `scale` pixels each way */
    Cell *cells;
    FloatImage picture; /* as of the last look */
    bool *painted;      /* for each row, whether it has changed since */
};

typedef struct Source {
    uint32_t width, height;
    bool (*add_row)(const void *context, uint32_t y, float weight, Rgba *sums);
    const void *context;
    const bool *changed; /* for each row; NULL for all */
} Source;

/* A source column's share in a column of the picture. */
typedef struct Tap {
    uint32_t from, to;
    float weight;
} Tap;

typedef ARRAY(Tap) Taps;

/* How much of source pixel `at` lies between the two edges. */
static float coverage(uint32_t at, double begin, double end) {
    return (float)(MIN(at + 1.0, end) - MAX((double)at, begin));
}

static Taps taps_between(uint32_t wide, uint32_t narrow) {
    Taps taps = {0};
    double step = (double)wide / narrow;
    for (uint32_t x = 0; x < narrow; x++) {
        double begin = x * step, end = MIN(begin + step, wide);
        for (uint32_t at = (uint32_t)begin; at < end; at++)
            ARRAY_PUSH(&taps, (Tap){at, x, coverage(at, begin, end) / (float)step});
    }
    return taps;
}

/* With no pixels yet. */
static FloatImage shape_within(const Source *source, uint32_t side) {
    double scale = fmin((double)side / MAX(source->width, source->height), 1);
    return (FloatImage){MAX(lround(source->width * scale), 1), MAX(lround(source->height * scale), 1), 4,
                        NULL};
}

/* Redraws those rows of the image that a changed row of the source reaches. */
static void shrink(const Source *source, FloatImage image) {
    Rgba *sums = NEW_ARRAY(Rgba, source->width), *row = (Rgba *)image.pixels;
    Taps taps = taps_between(source->width, image.width);
    double step = (double)source->height / image.height;
    uint32_t stride = (uint32_t)ceil(step / ROWS_SAMPLED);
    for (uint32_t y = 0; y < image.height; y++, row += image.width) {
        double begin = y * step, end = MIN(begin + step, source->height);
        size_t first = (size_t)begin;
        if (source->changed && !memchr(source->changed + first, true, (size_t)ceil(end) - first))
            continue;
        float total = 0;
        memset(row, 0, sizeof *row * image.width);
        memset(sums, 0, sizeof *sums * source->width);
        for (uint32_t at = first; at < end; at += stride) {
            float weight = coverage(at, begin, end);
            total += source->add_row(source->context, at, weight, sums) ? weight : 0;
        }
        float share = total > 0 ? 1 / total : 0;
        for (const Tap *tap = taps.items; tap < taps.items + taps.count; tap++)
            row[tap->to] += sums[tap->from] * (tap->weight * share);
    }
    free(taps.items);
    free(sums);
}

static bool add_file_row(const void *context, uint32_t y, float weight, Rgba *sums) {
    const FrameReader *reader = context;
    size_t width = reader->header.width, channels = reader->header.channels;
    float *row = memory_resize(NULL, width, channels * sizeof(float));
    bool read = frame_read_rows(reader, y, 1, row);
    for (size_t x = 0; read && x < width; x++)
        sums[x] += *(const Rgba *)(row + x * channels) * weight;
    free(row);
    return read;
}

FloatImage preview_of_file(const char *folder, FrameName name, uint32_t side) {
    FrameReader reader;
    FloatImage image = {0};
    if (frame_open(folder, name, &reader)) {
        Source source = {reader.header.width, reader.header.height, add_file_row, &reader, NULL};
        image = shape_within(&source, side);
        image.pixels = NEW_ARRAY(float, (size_t)4 * image.width * image.height);
        shrink(&source, image);
    }
    frame_close(&reader);
    return image;
}

static void paint(Canvas *canvas, uint32_t x, uint32_t y, const float *pixel, float samples) {
    Cell *cell = &canvas->cells[(size_t)(y / canvas->scale) * canvas->width + x / canvas->scale];
    cell->sum += *(const Rgba *)pixel * samples;
    cell->samples += samples;
    canvas->painted[y / canvas->scale] = true;
}

static void paint_base(Canvas *canvas, const char *folder, const FrameParts *parts) {
    const FilmLayout *layout = &parts->layout;
    FrameReader reader;
    bool readable = frame_open(folder, (FrameName){parts->job, parts->frame, FRAME_KIND_RAW}, &reader) &&
                    frame_has_shape(&reader, layout);
    float *row = NEW_ARRAY(float, (size_t)layout->region.width * layout->channels);
    for (uint32_t y = 0; readable && y < layout->region.height && frame_read_rows(&reader, y, 1, row); y++)
        for (uint32_t x = 0; x < layout->region.width; x++)
            paint(canvas, x, y, row + (size_t)x * layout->channels, (float)parts->base_samples);
    free(row);
    frame_close(&reader);
}

static void paint_extent(Canvas *canvas, const FilmLayout *layout, ChunkRange range, const float *pixels) {
    const Region *region = &layout->region;
    for (uint32_t block = range.first_block; block < range.first_block + range.block_count; block++) {
        /* What lies left of the region, or above it, wraps round to a large number. */
        uint32_t left = block % layout->columns * BLOCK_SIDE - region->x % BLOCK_SIDE;
        uint32_t top = block / layout->columns * BLOCK_SIDE - region->y % BLOCK_SIDE;
        for (uint32_t i = 0; i < BLOCK_PIXELS; i++, pixels += layout->channels) {
            uint32_t x = left + i % BLOCK_SIDE, y = top + i / BLOCK_SIDE;
            if (x < region->width && y < region->height)
                paint(canvas, x, y, pixels, (float)range.sample_count);
        }
    }
}

static Canvas *canvas_new(const char *folder, const FrameParts *parts) {
    const Region *region = &parts->layout.region;
    Canvas *canvas = NEW(Canvas);
    canvas->scale = howmany(MAX(region->width, region->height), PREVIEW_MAX_SIDE);
    canvas->width = howmany(region->width, canvas->scale);
    canvas->height = howmany(region->height, canvas->scale);
    canvas->cells = NEW_ARRAY(Cell, (size_t)canvas->width * canvas->height);
    canvas->painted = NEW_ARRAY(bool, canvas->height);
    if (parts->base_samples)
        paint_base(canvas, folder, parts);
    return canvas;
}

void canvas_free(Canvas *canvas) {
    if (!canvas)
        return;
    free(canvas->cells);
    free(canvas->picture.pixels);
    free(canvas->painted);
    free(canvas);
}

static bool add_canvas_row(const void *context, uint32_t y, float weight, Rgba *sums) {
    const Canvas *canvas = context;
    const Cell *cells = canvas->cells + (size_t)y * canvas->width;
    for (uint32_t x = 0, width = canvas->width; x < width; x++)
        if (cells[x].samples > 0)
            sums[x] += cells[x].sum * (weight / cells[x].samples);
    return true;
}

static FloatImage canvas_picture(Canvas *canvas, uint32_t side) {
    Source source = {canvas->width, canvas->height, add_canvas_row, canvas, canvas->painted};
    FloatImage image = shape_within(&source, side);
    size_t size = sizeof(Rgba) * image.width * image.height;
    if (image.width != canvas->picture.width || image.height != canvas->picture.height) {
        image.pixels = memory_resize(canvas->picture.pixels, size, 1);
        canvas->picture = image;
        source.changed = NULL;
    }
    shrink(&source, canvas->picture);
    memset(canvas->painted, false, canvas->height);
    image.pixels = memory_copy(canvas->picture.pixels, size);
    return image;
}

FloatImage preview_of_parts(const char *folder, const FrameParts *parts, Canvas **canvas, uint32_t side) {
    if (!*canvas)
        *canvas = canvas_new(folder, parts);
    SpoolReader spool = spool_reader_open(folder, parts->spool);
    for (size_t i = 0; i < parts->extents.count; i++) {
        const float *pixels = spool_read(&spool, &parts->layout, &parts->extents.items[i]);
        if (pixels)
            paint_extent(*canvas, &parts->layout, parts->extents.items[i].range, pixels);
    }
    spool_reader_close(&spool);
    return canvas_picture(*canvas, side);
}
