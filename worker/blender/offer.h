/* What a Blender can do on this machine, as python/sheaf/blender/offer.py finds it. That runs just as a job
 * would, so whatever is offered has been seen to start, and to find its devices, in the sandbox. */
#pragma once

#include "common/job/engine.h"
#include "common/net/messages.h"
#include "worker/blender/installation.h"
#include "worker/blender/supervisor.h"

/* What these point to must outlive the worker. */
typedef struct BlenderOptions {
    Strings programs;
    bool allow_scripts;
    bool allow_unsandboxed; /* a Blender that does not start in a sandbox then runs without one */
    Supervisor supervisor;  /* while the programs are being tried */
} BlenderOptions;

typedef struct CyclesDevice {
    char id[256], name[128], backend[16];
    char pci[16]; /* as DeviceInfo has it */
} CyclesDevice;

typedef struct Blender {
    Installation installation;
    char version[BLENDER_VERSION_SIZE];
    bool sandboxed, eevee;
    ARRAY(CyclesDevice) devices; /* the CPU is first */
    Error sandbox_error;         /* why it is not sandboxed */
} Blender;

typedef ARRAY(Blender *) Blenders;

typedef struct Probe {
    const BlenderOptions *options;
    const char *cache_folder; /* the worker's */
    bool gpus, eevee;         /* whether to look for these, which takes time */
} Probe;

/* Looks for all that a worker with this selection of devices could offer. */
Probe probe_for(const BlenderOptions *options, const char *cache_folder, const char *selection);

/* Fails with ERROR_INPUT where there is no such program or it is too old, and else says why it does not run.
 */
Blender *blender_probe(const char *program, const Probe *probe, Error *error);
void blender_free(Blender *blender);

/* Where, within a worker's cache, runs of Blender have their workspaces and kernels. Free it. */
char *blender_cache_folder(const char *cache_folder);

static inline bool cycles_device_is_gpu(const Blender *blender, const CyclesDevice *device) {
    return device != blender->devices.items;
}
