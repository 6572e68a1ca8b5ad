/* The OpenCL drivers that are registered on this machine, and getting them to load. */
#pragma once

#include <limits.h>

#include "common/base/memory.h"

typedef struct Driver {
    char file[PATH_MAX];    /* the .icd file that registers it */
    char library[PATH_MAX]; /* a name or a path; empty where the file gives none */
} Driver;

/* Free `items`. */
typedef ARRAY(Driver) Drivers;

/* Where OpenCL's loader looks: a folder of .icd files, one such file, or a library. */
const char *drivers_place(void);

Drivers drivers_registered(void);

/* The library stays loaded, as OpenCL will load it too. The error gives the cause and the cure. */
bool driver_load(const Driver *driver, Error *error);

/* A process holds one library of each name, so a driver that ships with a newer TBB or C++ library than the
 * one that this program has loaded cannot load beside it. Where the driver's copies would serve both, this
 * starts the process afresh with those, and does not return.
 *
 * Call it before there are threads and before any input is read. `command` is the process's arguments. */
void drivers_make_loadable(char *const *command);
