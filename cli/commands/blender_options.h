/* For the commands that try a Blender as a worker does, and fill in the BlenderOptions of worker/worker.h. */
#pragma once

#include "cli/interrupt.h"

/* Rows for its members. */
#define BLENDER_OPTION(offset)                                                      \
    {                                                                               \
        "blender", "PROGRAM", &VALUE_TEXTS, offset,                                 \
            .help = "A Blender to offer, or a Python that has bpy. May be repeated" \
    }
#define UNSANDBOXED_OPTION(offset)                                                                                      \
    {                                                                                                                   \
        "allow-unsandboxed", NULL, &VALUE_FLAG, offset,                                                                 \
            .help =                                                                                                     \
                "Where no sandbox can be made, run Blender without one. A job can then read and write all that you can" \
    }

static inline bool is_not_interrupted(void *unused, Error *error) {
    (void)unused;
    return interrupt_check(error);
}

#define UNTIL_INTERRUPTED ((Supervisor){.may_go_on = is_not_interrupted})
