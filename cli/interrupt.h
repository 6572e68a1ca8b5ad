/* Ctrl-C, SIGTERM and deadlines. They do not end the process: they raise a flag for good, which
 * ends whatever the library is doing, and the command then unwinds. A second signal does end it. */
#pragma once

#include "client/sheaf.h"
#include "common/base/error.h"

void interrupt_catch_signals(void);

/* Calls `stop(target)` too, from the handler; at once if the interruption has come. NULL undoes that. */
void interrupt_forward(void (*stop)(void *target), void *target);

void interrupt_after(double seconds);

/* The flag, for the library's calls. */
const SheafCancel *interrupt_flag(void);

/* False once interrupted, with ERROR_TIMEOUT for the deadline and else ERROR_CANCELLED. */
bool interrupt_check(Error *error);
bool interrupt_sleep(double seconds, Error *error);

/* The signal that interrupted, or 0. */
int interrupt_signal(void);
