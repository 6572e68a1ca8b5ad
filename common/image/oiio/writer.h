/* OpenImageIO's writers, for C. encode.h describes the files. An encoding has been checked and has no
 * defaults left in it. No exception leaves a writer. */
#pragma once

#include "common/image/picture.h"

bool oiio_write_exr(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);
bool oiio_write_jpeg(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);
bool oiio_write_texture(const Image *image, EncodedImage *encoded, Error *error);
