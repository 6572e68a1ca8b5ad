#include "common/base/cancel_point.h"

#include <stdatomic.h>

static _Thread_local const atomic_bool *own_flag;

void cancel_flag_set(const atomic_bool *flag) {
    own_flag = flag;
}

const atomic_bool *cancel_flag(void) {
    return own_flag;
}

bool cancel_requested(void) {
    return own_flag && atomic_load_explicit(own_flag, memory_order_relaxed);
}

bool cancel_point(Error *error) {
    return !cancel_requested() || error_set(error, ERROR_CANCELLED, "no longer wanted");
}
