// KernelGlobals for the host, which reads a scene's pages where they lie and has no pool of paths.
#pragma once

#include "kernels/globals.h"

// The launch may be null for code that reads only the scene.
INLINE KernelGlobals host_globals(const Launch *launch, const SceneData *scene, const void *const *pages) {
    KernelGlobals globals = {launch, scene};
    for (size_t page = 0; page < PAGE_COUNT; page++)
        globals.pages[page] = static_cast<const uint4 *>(pages[page]);
    return globals;
}
