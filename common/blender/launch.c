#include "common/blender/launch.h"

const char *blender_local_program(void) {
    const char *program = getenv("SHEAF_BLENDER");
    return program && *program ? program : "blender";
}
