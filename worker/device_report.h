/* What the coordinator is told of a device: its offer, and its counters as `status --json` shows them. Those
 * of the whole process stand with each device. */
#pragma once

#include "common/net/message.h"
#include "worker/blender/blender_thread.h"
#include "worker/device_set.h"
#include "worker/device_thread.h"
#include "worker/loader.h"

/* Those of the process and the device, and then each stage's seconds, launches and items. */
enum { MEMORY_COUNTERS = MEMORY_USE_COUNT + 2, REPORT_MAX_COUNTERS = 21 + MEMORY_COUNTERS + 3 * STAGE_COUNT };

typedef struct CounterList {
    Counter items[REPORT_MAX_COUNTERS];
    char names[REPORT_MAX_COUNTERS][48];
    size_t count;
} CounterList;

/* The offer points into `device` and `blenders`. */
DeviceOffer device_offer(const WorkerDevice *device, bool allow_scripts,
                         BlenderOffer blenders[DEVICE_MAX_BLENDERS]);

/* The report points into `status` and `counters`. */
DeviceReport device_report(Activity activity, const DeviceStatus *status, const BlenderStatus *blender,
                           const LoaderCounters *loaded, CounterList *counters);
