/* Spares the library's insides the cases that a caller's SheafObserver may leave open. */
#pragma once

#include "client/sheaf.h"

/* A copy that has an interval. Its callbacks may still be NULL. */
static inline SheafObserver observer_or_default(const SheafObserver *given) {
    SheafObserver observer = given ? *given : (SheafObserver){0};
    observer.interval = observer.interval > 0 ? observer.interval : 1; /* as sheaf.h promises */
    return observer;
}
