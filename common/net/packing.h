/* Packs blocks of pixels for the wire, without loss, since encrypting them is what limits a connection.
 *
 * Within a block the values of a channel are close, and so are their bits read as integers. Each channel of
 * each block becomes the least of those integers (4 bytes), a width W from 0 to 32 (1 byte), and 64
 * differences from the least, of W bits each, lowest bit first. Opaque alpha or a plain backdrop has width 0.
 */
#pragma once

#include "common/base/memory.h"

/* The room that packing_pack needs. */
size_t packing_bound(size_t blocks, uint32_t channels);

/* `pixels` are whole blocks, as film_layout.h has them. Returns the size of what it wrote. */
size_t packing_pack(Bytes pixels, uint32_t channels, uint8_t *packed);

/* Returns the size of the pixels; 0 unless `packed` is whole blocks that fit in `room` bytes. */
size_t packing_unpack(Bytes packed, uint32_t channels, uint8_t *pixels, size_t room);
