/* A frame in a terminal: each character is two pixels, one above the other. */
#pragma once

#include "cli/screen/terminal.h"
#include "client/sheaf.h"
#include "common/image/image.h"

/* The preview, shrunk or enlarged to fit so many characters, on a chequered ground where it is
 * not opaque. Its height is even. Free its pixels.
 * In a frame that will be opaque, what has no samples yet shows as a dim blur of its surroundings. */
ByteImage picture_fit(const SheafPreview *preview, int columns, int rows);

/* One row of characters, without its newline. */
void picture_print_row(const Terminal *terminal, const ByteImage *picture, uint32_t row);
