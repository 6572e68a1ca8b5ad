/* DirectDraw Surfaces, as Microsoft's "Programming guide for DDS" has them. OpenImageIO decodes those of
 * compressed blocks, and decoders.h those of plain texels. These functions are for file_format.h's table. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

bool dds_matches(Bytes file);
bool dds_matches_plain(Bytes file);

bool dds_inspect_blocks(Bytes file, Image *header, Error *error);

/* The library refuses a "typeless" format, whose blocks are those of its unsigned one. The copy names that.
 */
size_t dds_copy_typed(Bytes file, uint8_t *copy);
