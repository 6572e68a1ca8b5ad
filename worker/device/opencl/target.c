#include "worker/device/opencl/target.h"

#include <stdio.h>
#include <string.h>

/* Two of AMD's wavefronts, or four warps. */
enum { GPU_GROUP_SIZE = 128 };

/* From this generation on, every card has the instructions that the kernels name. */
enum { VOLTA = 7 };

#define FAST_MATHS "-cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero"
#define PRECISE_MATHS "-DPRECISE_MATHS"

/* The CPU's form calls Clang's built-ins and runs long loops, which not every driver for a CPU can. */
static bool takes_cpu_form(const DeviceInfo *info) {
    return strcmp(info->platform, "Portable Computing Language") == 0 ||
           strcmp(info->platform, "Intel(R) OpenCL") == 0;
}

Target target_of(const DeviceInfo *info) {
    const char *portable = getenv("SHEAF_PORTABLE");
    if (portable && strcmp(portable, "1") == 0)
        return TARGET_PORTABLE;
    if (info->type == DEVICE_CPU && takes_cpu_form(info))
        return TARGET_CPU;
    return info->nvidia_generation >= VOLTA ? TARGET_NVIDIA : TARGET_PORTABLE;
}

DeviceShape target_shape(Target target) {
    return (DeviceShape){.serial = target == TARGET_CPU,
                         .group_size = target == TARGET_CPU ? 1 : GPU_GROUP_SIZE};
}

char *target_build_options(Target target, bool precise_maths, const Source *source, const char *defines) {
    char own[64] = "";
    if (target == TARGET_CPU)
        snprintf(own, sizeof own, "-DTARGET_CPU");
    else if (target == TARGET_NVIDIA)
        snprintf(own, sizeof own, "-DTARGET_NVIDIA -cl-nv-maxrregcount=%u", source->registers);
    /* Specialising makes conditions constant, of which compilers warn, and PoCL does so on standard error. */
    return string_format("-cl-std=CL1.2 -w %s %s -DGROUP_SIZE=%u %s",
                         precise_maths ? PRECISE_MATHS : FAST_MATHS, own, target_shape(target).group_size,
                         defines);
}
