/* BasisLZ's Huffman codes: canonical as in RFC 1951, section 3.2.2, with their lengths coded much as there.
 */
#pragma once

#include "common/image/formats/cursor.h"

enum { HUFFMAN_MAX_BITS = 16 };

typedef struct Huffman {
    uint32_t counts[HUFFMAN_MAX_BITS + 1]; /* of the codes of each length */
    uint16_t *symbols;                     /* in the order of their codes; to be freed */
} Huffman;

/* Both report damage as the cursor's overrun. */
Huffman huffman_read(Cursor *bits);
uint32_t huffman_take(Cursor *bits, const Huffman *table);
