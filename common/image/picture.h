/* What goes into an image file, and how it is to be written. encode.h does the writing. */
#pragma once

#include "common/base/memory.h"
#include "common/image/look.h"

typedef enum ImageFormat { IMAGE_FORMAT_EXR, IMAGE_FORMAT_PNG, IMAGE_FORMAT_JPEG } ImageFormat;

typedef struct Encoding {
    ImageFormat format;
    uint32_t bits;    /* a channel. EXR: 32 or 16. PNG: 8 or 16. JPEG: 8. 0 takes the first. */
    uint32_t quality; /* JPEG: 1 to 100; 0 takes 92 */
    Look look;
} Encoding;

/* A channel beyond RGBA, which only an EXR holds. */
typedef struct ExtraChannel {
    const char *name;
    uint32_t source; /* among the image's channels */
    bool always_32_bits;
} ExtraChannel;

/* All but `image` may be left 0. */
typedef struct Picture {
    FloatImage image;           /* premultiplied RGBA, then any other channels */
    const ExtraChannel *extras; /* those of the other channels to write */
    size_t extra_count;
    Bytes layers;  /* a file as in layers.h, of the image's size: an EXR takes its channels and stamps too */
    uint32_t x, y; /* where a crop lies in the full frame */
    uint32_t full_width, full_height;
    const char *settings; /* JSON, for the "sheaf:settings" attribute of an EXR */
    const char *tag;      /* up to TAG_MAX_LENGTH bytes of ASCII that image_read_tag gives back */
} Picture;

/* The attribute that holds a tag. A JPEG has a comment instead: the prefix, then the tag. */
#define TAG_NAME "sheaf:tag"
#define TAG_PREFIX TAG_NAME "="
enum { TAG_MAX_LENGTH = 1024 };

/* Free `data` with free(). */
typedef struct EncodedImage {
    uint8_t *data;
    size_t size;
} EncodedImage;
