/* Turns a frame into the bytes of an image file; file_replace puts them on disk. Any thread may call these.
 *
 *   EXR   linear and premultiplied, as R, G, B, A and the picture's extra channels. Of the look, only
 *         the backdrop applies. A crop is the data window inside the full frame.
 *   PNG   through the look, not premultiplied; without an alpha channel where every pixel is opaque.
 *   JPEG  through the look; white stands behind it unless the look has a backdrop. */
#pragma once

#include "common/image/picture.h"

/* Whether `bits` will do in an Encoding of that format. */
bool image_format_holds(ImageFormat format, uint32_t bits);

bool image_encode(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);

/* The tag of a file that image_encode made, to be freed. NULL for any other bytes, and for a file that has
 * been cut short. */
char *image_read_tag(Bytes file);

/* A file from which image_decode gets the same values: an EXR of a linear image, else a PNG at its depth. */
bool image_encode_texture(const Image *image, EncodedImage *encoded, Error *error);
