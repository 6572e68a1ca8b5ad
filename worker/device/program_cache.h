/* The process's one cache of device contexts and compiled programs, and the folder beneath it.
 * It is made on first use, and any thread may call. */
#pragma once

#include "worker/device/discovery.h"

typedef struct CacheCounters {
    uint32_t contexts;  /* made */
    uint32_t compiled;  /* programs built from source */
    uint32_t from_disk; /* programs loaded from the folder */
} CacheCounters;

/* Where program binaries are kept. Processes may share it. Until this is called, none are kept. */
void program_cache_set_folder(const char *folder);

CacheCounters program_cache_counters(void);

/* Lets go of the device's context and programs, which themselves hold some of its memory. */
void program_cache_release(const DeviceInfo *info);

/* The folder also remembers which checks a device has passed. `check` is any text that names one. A pass
 * holds for that device, with that driver and those compiler options. */
bool program_cache_has_pass(const DeviceInfo *info, const char *check);
void program_cache_set_pass(const DeviceInfo *info, const char *check, bool passed);
