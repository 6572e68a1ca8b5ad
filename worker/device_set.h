/* A worker's devices, and what can render on each: Sheaf's kernels, some of its Blenders, or both.
 *
 * A device that Cycles finds is the OpenCL device with the same PCI address or, where either has none, the
 * next with the same name. Any other is a device of its own, whose index follows OpenCL's. */
#pragma once

#include "worker/blender/offer.h"
#include "worker/device/discovery.h"

typedef struct BlenderUse {
    const Blender *blender;
    const CyclesDevice *cycles; /* NULL where Cycles is not to use the device */
    bool eevee;
} BlenderUse;

typedef struct WorkerDevice {
    const DeviceInfo *info;
    bool kernels;
    struct {
        BlenderUse items[DEVICE_MAX_BLENDERS];
        size_t count;
    } uses;
} WorkerDevice;

/* Starts as {0}. */
typedef struct DeviceSet {
    WorkerDevice *items;
    size_t count, capacity;
    Blenders blenders;
    ARRAY(DeviceInfo *) own_infos; /* of the devices that only Cycles finds */
} DeviceSet;

/* Takes the Blender. One whose version the set has already, or one too many, is left out with a warning. */
void device_set_add_blender(DeviceSet *set, Blender *blender);

/* Tries each program. One that is missing or too old is an error. Where one does not run, the error is a
 * warning unless `required`, and the Blender is left out. */
bool device_set_add_blenders(DeviceSet *set, const Probe *probe, bool required, Error *error);

/* Call it once, after the Blenders are added. `selection` is as devices_select takes it, and with NULL each
 * engine has every GPU that it can use, or else the CPU. Without `kernels`, only Blender's devices count. */
bool device_set_select(DeviceSet *set, const char *selection, bool kernels, Error *error);

void device_set_clear(DeviceSet *set);

/* NULL unless the device is offered with the Blender of that full version. */
const BlenderUse *worker_device_use(const WorkerDevice *device, const char *version);
