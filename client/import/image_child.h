/* Decodes an image of any format that a client reads. Any thread may call it.
 *
 * The libraries for the formats that workers do not read are the less hardened, and libtiff prints its
 * warnings. So those run in a child process, which is this program started afresh, and a crash in one costs
 * only a message. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

/* As image_decode_for_import. */
bool image_decode_apart(Bytes file, Image *image, Error *error);
