/* What the bytes of a frame on a device are for. */
#pragma once

#include <stdint.h>

/* Geometry includes instances, materials and graphs. */
typedef enum MemoryUse {
    MEMORY_GEOMETRY,
    MEMORY_TEXTURES,
    MEMORY_GRIDS,
    MEMORY_ENVIRONMENT,
    MEMORY_LIGHTS,
    MEMORY_USE_COUNT
} MemoryUse;

static const char *const MEMORY_USE_NAMES[MEMORY_USE_COUNT] = {"geometry", "textures", "grids", "environment",
                                                               "lights"};

/* In bytes. */
typedef struct FrameMemory {
    uint64_t uses[MEMORY_USE_COUNT];
    uint64_t on_host; /* of all those */
} FrameMemory;
