/* Keeps the kernels that a GPU's driver compiles for Cycles, which under OptiX takes minutes.
 *
 * They are code that later jobs run, so no job may have a hand in them. A run of Blender that sees no job's
 * files renders a built-in scene, and what the driver wrote meanwhile is kept. Each job gets a copy, which
 * goes with its sandbox, as does whatever more it has had compiled. */
#pragma once

#include "worker/blender/offer.h"
#include "worker/device/discovery.h"

/* The folder for a sandboxed Blender's GPU, which is filled first if need be. Free it. Without one, Blender
 * only takes longer to start. `folder` is as blender_cache_folder gives it. */
char *kernel_cache_get(const char *folder, const Blender *blender, const CyclesDevice *device,
                       const DeviceInfo *info, Supervisor supervisor, Error *error);
