/* The inside of a SheafCancel: a flag for code that computes, and a descriptor for code that waits.
 * Every function that takes a const one also takes NULL. */
#pragma once

#include "client/sheaf.h"
#include "common/base/error.h"

/* One that is also raised while `parent` is. Raising it leaves the parent alone. */
SheafCancel *cancel_new_within(const SheafCancel *parent);

/* Raises the flag for a failure on another thread, which cancel_check then gives. Call it once at most. */
void cancel_with_cause(SheafCancel *self, const Error *cause);

/* Fails once the flag is raised, and otherwise leaves `error` as it is. */
bool cancel_check(const SheafCancel *self, Error *error);

/* Readable while the flag is raised; -1 for NULL. */
int cancel_descriptor(const SheafCancel *self);

/* For cancel_flag_set of common/base/cancel_point.h. It does not follow a parent. */
const _Atomic bool *cancel_own_flag(const SheafCancel *self);
