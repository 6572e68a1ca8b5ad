/* What KHR_meshopt_compression has that EXT_meshopt_compression lacks, and so Debian's meshoptimizer too:
 * version 1 of the attribute bitstream, and the colour filter. Both take arguments as that library does. */
#pragma once

#include <stddef.h>

/* Of either version. `stride` is a multiple of 4, up to 256. Gives 0, unless the data is damaged. */
int meshopt_decode_attributes(void *elements, size_t count, size_t stride, const unsigned char *data,
                              size_t size);

/* In place. `stride` is 4 or 8. */
void meshopt_unfilter_colours(void *elements, size_t count, size_t stride);
