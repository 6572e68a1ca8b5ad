/* The devices of this machine, and the choice among them. */
#pragma once

#include "common/base/memory.h"

typedef enum DeviceType { DEVICE_GPU, DEVICE_CPU } DeviceType;

typedef struct DeviceInfo {
    uint32_t index; /* as `sheaf devices` shows it */
    DeviceType type;
    char name[128], vendor[128], platform[128], driver[128];
    char uuid[37]; /* empty where the driver gives none */
    char pci[16];  /* its domain, bus and device, as 0000:3b:00; likewise */
    uint32_t compute_units;
    uint64_t memory, largest_buffer; /* bytes */
    bool shares_host_memory;
    uint32_t nvidia_generation; /* the major number of its compute capability; 0 under any other driver */
} DeviceInfo;

/* The devices live as long as the process; free `items` alone. */
typedef ARRAY(const DeviceInfo *) DeviceList;

/* `selection` is "gpu", "cpu", "all", or indices and UUIDs between commas; NULL takes every GPU, or the CPU
 * where there is none, and warns of a GPU that does not show. Choosing nothing is an error, which says what
 * may be missing. Thread-safe. */
bool devices_select(const char *selection, DeviceList *devices, Error *error);

/* For one word of a selection: whether it names the device, and the error where it names none. */
bool device_matches(const DeviceInfo *info, const char *word);
bool devices_fail_to_match(const char *word, Error *error);

/* Why a GPU that the machine seems to have does not show, and how to mend that; NULL if nothing suggests one.
 */
const char *devices_missing_gpu_hint(void);
