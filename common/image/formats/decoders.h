/* The formats that OpenImageIO's build lacks, or misreads. Only importers use them.
 *
 * Each takes a file that file_format.h has matched, and gives an Image as image.h has it. After a failure the
 * caller still frees its pixels. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

bool tga_decode(Bytes file, Image *image, Error *error);
bool dds_decode_plain(Bytes file, Image *image, Error *error);
bool ktx2_decode(Bytes file, Image *image, Error *error);
bool avif_decode(Bytes file, Image *image, Error *error);
