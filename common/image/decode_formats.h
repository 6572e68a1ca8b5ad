/* The readers behind decode.h, one for each format. Without `pixels` a reader only checks. */
#pragma once

#include "common/image/decode.h"

bool png_decode(Bytes file, bool pixels, ByteImage *image, Error *error);
bool jpeg_decode(Bytes file, bool pixels, ByteImage *image, Error *error);
bool exr_decode(Bytes file, bool pixels, FloatImage *image, Error *error);

/* Refuses an empty image, and one past the limits. */
bool image_size_check(int64_t width, int64_t height, Error *error);

bool float_image_claim(int64_t width, int64_t height, Error *error);

bool image_cut_off(Error *error);
