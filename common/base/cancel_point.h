/* Lets slow work be called off from another thread, however deep it lies in a decoder or a tree's builder.
 * Whoever starts the work names a flag for its thread, which parallel_for hands on to its helpers, and loops
 * that can run long look at it. A thread that has named none is never cancelled. */
#pragma once

#include "common/base/error.h"

#ifndef __cplusplus /* which has no _Atomic */
/* For the calling thread; NULL for none. */
void cancel_flag_set(const _Atomic bool *flag);
const _Atomic bool *cancel_flag(void);
#endif

/* Once this is true, work may give any answer: whoever named the flag throws it away. */
bool cancel_requested(void);

/* Fails with ERROR_CANCELLED once the flag is up. */
bool cancel_point(Error *error);
