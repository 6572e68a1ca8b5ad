/* How much of the slow work of loading scenes this process has done, which shows what was shared and not done
 * again. Any thread may call. */
#pragma once

#include <stdint.h>

typedef enum Tally {
    TALLY_ASSET_BYTES_READ, /* and checked against their hashes */
    TALLY_IMAGES_DECODED,
    TALLY_TRIANGLES_DECODED,
    TALLY_TRIANGLES_BUILT, /* into trees */
    TALLY_COUNT,
} Tally;

void tally_add(Tally tally, uint64_t amount);
uint64_t tally_total(Tally tally);
