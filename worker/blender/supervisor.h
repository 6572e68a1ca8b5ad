/* Whoever waits for Blender asks this, several times a second, whether to go on waiting. */
#pragma once

#include "common/base/error.h"

typedef struct Supervisor {
    bool (*may_go_on)(void *context, Error *error);
    void *context;
} Supervisor;
