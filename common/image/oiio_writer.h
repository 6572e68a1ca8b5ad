/* OpenImageIO's writers, for C. encode.h describes the files. An encoding has been checked and has no
 * defaults left in it. No exception leaves a writer. */
#pragma once

#include "common/image/picture.h"

bool exr_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);
bool jpeg_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);
bool texture_write(const Image *image, EncodedImage *encoded, Error *error);
