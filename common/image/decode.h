/* Image files to pixels. The format is told by the content. Any thread may call these.
 * Errors are of kind ERROR_INPUT and do not name the file: the caller does. Decoding has cancel points, and
 * that of a float image claims its memory, so it can also fail as cancel_point.h and memory_budget.h say. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

/* PNG, JPEG and WebP. A check is quick: it finds a wrong format, a size past the limits and a cut-off file,
 * and fills in all of `image` but its pixels. */
bool byte_image_check(Bytes file, ByteImage *image, Error *error);
bool byte_image_decode(Bytes file, ByteImage *image, Error *error);

/* Radiance .hdr and OpenEXR, to three channels. Texels are as stored: they may be negative or not finite. */
bool float_image_check(Bytes file, FloatImage *image, Error *error);
bool float_image_decode(Bytes file, FloatImage *image, Error *error);
