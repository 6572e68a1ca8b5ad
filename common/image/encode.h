/* Turns a frame into the bytes of an image file; file_replace puts them on disk. Any thread may call these.
 *
 *   EXR   linear and premultiplied, as R, G, B, A and the picture's extra channels. Of the look, only
 *         the backdrop applies. A crop is the data window inside the full frame.
 *   PNG   through the look, not premultiplied; without an alpha channel where every pixel is opaque.
 *   JPEG  through the look; white stands behind it unless the look has a backdrop. */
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

/* Whether `bits` will do in an Encoding of that format. */
bool image_format_holds(ImageFormat format, uint32_t bits);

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
    uint32_t x, y; /* where a crop lies in the full frame */
    uint32_t full_width, full_height;
    const char *settings; /* JSON, for the "sheaf:settings" attribute of an EXR */
    const char *tag;      /* up to TAG_MAX_LENGTH bytes of ASCII that image_read_tag gives back */
} Picture;

enum { TAG_MAX_LENGTH = 1024 };

/* Free `data` with free(). */
typedef struct EncodedImage {
    uint8_t *data;
    size_t size;
} EncodedImage;

bool image_encode(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);

/* The tag of a file that image_encode made, to be freed. NULL for any other bytes, and for a file that has
 * been cut short. It decodes no pixels. */
char *image_read_tag(Bytes file);
