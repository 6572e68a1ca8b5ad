/* Images in memory, top row first, with their channels interleaved. Free `pixels` with free(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

/* Of one channel. The integers stand for 0 to 1. */
typedef enum PixelType { PIXEL_UINT8, PIXEL_UINT16, PIXEL_HALF, PIXEL_FLOAT } PixelType;

#define LARGEST_HALF 65504.0f

/* RGBA at the depth of its file: no colour conversion, alpha not premultiplied. */
typedef struct Image {
    uint32_t width, height;
    PixelType type;
    bool linear; /* else its values are sRGB-encoded, where they are colours */
    void *pixels;
} Image;

/* Refuses an empty image, and one past the limits. */
bool image_size_check(int64_t width, int64_t height, Error *error);

/* In bytes. */
size_t pixel_type_size(PixelType type);
uint64_t image_bytes(const Image *image);

/* The bits of a channel that stand for 1. */
uint32_t pixel_type_one(PixelType type);

/* `pixel` counts along the rows. A value from a file of floats may be negative or not finite. */
double image_value(const Image *image, size_t pixel, int channel);

/* Not for half floats. For an integer type, the value is clamped and rounded. */
void image_set_value(Image *image, size_t pixel, int channel, double value);

/* RGBA for a screen: sRGB-encoded, alpha not premultiplied. */
typedef struct ByteImage {
    uint32_t width, height;
    uint8_t *pixels;
} ByteImage;

/* Linear light, in any number of channels. */
typedef struct FloatImage {
    uint32_t width, height, channels;
    float *pixels;
} FloatImage;
