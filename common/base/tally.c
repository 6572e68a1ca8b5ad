#include "common/base/tally.h"

#include <stdatomic.h>

static _Atomic uint64_t totals[TALLY_COUNT];

void tally_add(Tally tally, uint64_t amount) {
    atomic_fetch_add(&totals[tally], amount);
}

uint64_t tally_total(Tally tally) {
    return atomic_load(&totals[tally]);
}
