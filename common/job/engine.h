/* What renders a job. */
#pragma once

#include <stdint.h>

/* ENGINE_AUTO can be asked for, but is never a job's: the client replaces it with its choice. */
typedef enum Engine { ENGINE_AUTO, ENGINE_SHEAF, ENGINE_CYCLES, ENGINE_EEVEE } Engine;

typedef struct BlenderVersion {
    uint32_t major, minor; /* 0.0 stands for none, or for any */
} BlenderVersion;
