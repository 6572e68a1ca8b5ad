/* Turns an image of any format that a client reads into a file that workers read. Any thread may call it. */
#pragma once

#include "common/image/file_format.h"
#include "common/image/picture.h"

/* `use` is USE_TEXTURE or USE_ENVIRONMENT. `converted` is left empty where the format serves as it is, and
 * the file is then not checked. Errors are as decode.h has them. */
bool image_convert(Bytes file, ImageUse use, EncodedImage *converted, Error *error);
