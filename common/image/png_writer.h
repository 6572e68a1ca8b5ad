/* A frame as PNG, as encode.h describes it. The encoding has been checked and has no defaults left in it. */
#pragma once

#include "common/image/picture.h"

bool png_write(const Picture *picture, const Encoding *encoding, EncodedImage *encoded, Error *error);
