#include "worker/device/missing_gpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "worker/device/drivers.h"

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

typedef struct Maker {
    uint32_t id; /* on the PCI bus */
    const char *name;
    const char *modules;  /* the kernel's drivers through which OpenCL can work */
    const char *own_node; /* a device file that it needs beside the card's render node */
    const char *library;  /* part of the name of its OpenCL driver */
    const char *masks[4]; /* variables that hide cards from that */
    const char *install;
    bool makes_integrated;
} Maker;

enum { MAKER_NVIDIA, MAKER_AMD, MAKER_INTEL, MAKER_COUNT };

static const Maker MAKERS[MAKER_COUNT] = {
    {0x10de,
     "NVIDIA",
     "nvidia",
     "/dev/nvidiactl",
     "nvidia",
     {"CUDA_VISIBLE_DEVICES"},
     "install nvidia-opencl-icd, or in a container set NVIDIA_DRIVER_CAPABILITIES=compute",
     false},
    {0x1002,
     "AMD",
     "amdgpu",
     "/dev/kfd",
     "amdocl",
     {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
     "install ROCm's OpenCL runtime, or mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi",
     true},
    {0x8086,
     "Intel",
     "i915 or xe",
     NULL,
     "igdrcl",
     {"ZE_AFFINITY_MASK"},
     "install intel-opencl-icd, or mesa-opencl-icd and set RUSTICL_ENABLE=iris",
     true},
};

/* From the PCI code specification. Cards with no display, such as AMD's Instinct, may be accelerators. */
enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };

/* Display chips on servers' boards that carry AMD's id. */
enum { ATI_RAGE_XL = 0x4752, ATI_ES1000 = 0x515e };

/* Kernel drivers that make a render node with no GPU to compute on. */
static const char *const VIRTUAL_MODULES[] = {"virtio-pci", "virtio_gpu", "vmwgfx",   "vgem",
                                              "vkms",       "qxl",        "vboxvideo"};

typedef struct Word {
    char text[64];
} Word;

typedef struct Gpu {
    const Maker *maker;
    Word place;       /* its PCI address, or the device file that gave it away */
    bool on_bus;      /* and so the next two are known */
    Word module;      /* empty where no kernel driver has it */
    Word render_node; /* empty where it has none */
} Gpu;

static Word last_part(const char *path) {
    Word word;
    const char *slash = strrchr(path, '/');
    snprintf(word.text, sizeof word.text, "%.63s", slash ? slash + 1 : path);
    return word;
}

/* Of a device's folder in sysfs; 0 if it has none. */
static uint32_t read_attribute(const char *device, const char *name) {
    char *path = string_format("%s/%s", device, name), text[16] = "";
    FILE *file = fopen(path, "re");
    bool read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    free(path);
    return read ? (uint32_t)strtoul(text, NULL, 16) : 0;
}

static Word module_of(const char *device) {
    char *path = string_format("%s/driver", device), target[PATH_MAX] = "";
    bool bound = readlink(path, target, sizeof target - 1) > 0;
    free(path);
    return last_part(bound ? target : "");
}

static Word render_node_of(const char *device) {
    char *pattern = string_format("%s/drm/renderD*", device);
    glob_t found = {0};
    Word node = {""};
    if (glob(pattern, 0, NULL, &found) == 0)
        snprintf(node.text, sizeof node.text, "/dev/dri/%.50s", last_part(found.gl_pathv[0]).text);
    globfree(&found);
    free(pattern);
    return node;
}

static bool is_gpu_of(const Maker *maker, const char *device) {
    if (read_attribute(device, "vendor") != maker->id)
        return false;
    uint32_t class = read_attribute(device, "class") >> 16, model = read_attribute(device, "device");
    if (strcmp(module_of(device).text, "vfio-pci") == 0) /* it is lent to a virtual machine */
        return false;
    if (maker == &MAKERS[MAKER_AMD])
        return (class == CLASS_DISPLAY || class == CLASS_ACCELERATOR) && model != ATI_RAGE_XL &&
               model != ATI_ES1000;
    return class == CLASS_DISPLAY;
}

/* A sandbox may hide the bus and still pass the maker's device file through. */
static bool find_gpu(const Maker *maker, Gpu *gpu) {
    glob_t found = {0};
    glob("/sys/bus/pci/devices/*", 0, NULL, &found);
    *gpu = (Gpu){0};
    for (size_t i = 0; i < found.gl_pathc && !gpu->maker; i++) {
        const char *device = found.gl_pathv[i];
        if (is_gpu_of(maker, device))
            *gpu = (Gpu){maker, last_part(device), true, module_of(device), render_node_of(device)};
    }
    globfree(&found);
    if (!gpu->maker && maker->own_node && access(maker->own_node, F_OK) == 0) {
        gpu->maker = maker;
        snprintf(gpu->place.text, sizeof gpu->place.text, "%s", maker->own_node);
    }
    return gpu->maker;
}

static bool check_node(const char *path, Error *error) {
    struct stat status;
    if (!path || !*path || access(path, R_OK | W_OK) == 0)
        return true;
    if (errno == EPERM)
        return error_set(error, ERROR_DEVICE,
                         "%s is closed to this job or service; ask its scheduler for the GPU", path);
    if (stat(path, &status) != 0)
        return error_set(
            error, ERROR_DEVICE,
            "%s is missing; in a container pass it in (--device or --gpus), and elsewhere reload the "
            "kernel's driver",
            path);
    const struct group *group = getgrgid(status.st_gid);
    return error_set(error, ERROR_DEVICE,
                     "this user may not open %s; add it to the group '%s' and log in again", path,
                     group && status.st_gid ? group->gr_name : "render");
}

static bool check_kernel_side(const Gpu *gpu, Error *error) {
    const Maker *maker = gpu->maker;
    const char *module = gpu->module.text;
    if (gpu->on_bus && !(*module && strstr(maker->modules, module)))
        return error_set(
            error, ERROR_DEVICE,
            "its kernel driver is %s, not %s; install or load that (dmesg says why it failed), and %s",
            *module ? module : "missing", maker->modules, maker->install);
    return check_node(maker->own_node, error) &&
           (maker == &MAKERS[MAKER_NVIDIA] || check_node(gpu->render_node.text, error));
}

static void explain_loaded_driver(const Maker *maker, const Driver *driver, Error *error) {
    for (const char *const *mask = maker->masks; *mask; mask++) {
        if (getenv(*mask)) {
            error_set(error, ERROR_DEVICE, "%s is '%.60s', which may hide it; unset that", *mask,
                      getenv(*mask));
            return;
        }
    }
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
        error_set(
            error, ERROR_DEVICE,
            "`ulimit -v` is %.3g GiB, and a GPU's driver reserves far more addresses than memory; lift that limit, and bound memory by a cgroup",
            (double)addresses.rlim_cur / (1 << 30));
        return;
    }
    error_set(
        error, ERROR_DEVICE,
        "its driver, %s, loads but offers no device; restart the machine if the driver was updated, or else "
        "install one that supports the card and matches the kernel's",
        driver->library);
}

static void explain_opencl_side(const Maker *maker, const Drivers *drivers, Error *error) {
    const Driver *driver = drivers->items, *end = driver + drivers->count;
    while (driver < end && !strstr(driver->library, maker->library) &&
           !strcasestr(last_part(driver->file).text, maker->library))
        driver++;
    if (driver < end) {
        if (driver_load(driver, error))
            explain_loaded_driver(maker, driver, error);
    } else if (maker == &MAKERS[MAKER_NVIDIA] && dlopen(NVIDIA_LIBRARY, RTLD_LAZY)) {
        error_set(error, ERROR_DEVICE,
                  "its driver is here but not registered; run `echo " NVIDIA_LIBRARY " | sudo tee "
                  "/etc/OpenCL/vendors/nvidia.icd`, or put that file in a folder that OCL_ICD_VENDORS names");
    } else {
        error_set(error, ERROR_DEVICE, "it has no OpenCL driver; %s", maker->install);
    }
}

static bool check_maker(const Maker *maker, const ShownGpus *shown, const Drivers *drivers, Error *error) {
    for (size_t i = 0; i < shown->count; i++)
        if (shown->items[i] == maker->id || maker->makes_integrated)
            return true;
    Gpu gpu;
    if (!find_gpu(maker, &gpu))
        return true;
    if (check_kernel_side(&gpu, error))
        explain_opencl_side(maker, drivers, error);
    return error_prefix(error, "there is an %s GPU (%s) that does not show", maker->name, gpu.place.text);
}

static bool is_virtual(const char *render_node) {
    char *device = string_format("/sys/class/drm/%s/device", last_part(render_node).text);
    Word module = module_of(device);
    /* The kernel's stand-ins for a GPU have a folder but no driver. */
    bool is = !*module.text && access(device, F_OK) == 0;
    free(device);
    for (size_t i = 0; i < COUNT_OF(VIRTUAL_MODULES); i++)
        is |= strcmp(module.text, VIRTUAL_MODULES[i]) == 0;
    return is;
}

/* For a GPU of another make, or one that is not on the bus. */
static bool check_render_nodes(Error *error) {
    glob_t found = {0};
    glob("/dev/dri/renderD*", 0, NULL, &found);
    bool none = true;
    for (size_t i = 0; i < found.gl_pathc && none; i++) {
        const char *node = found.gl_pathv[i];
        if (is_virtual(node))
            continue;
        if (check_node(node, error))
            error_set(
                error, ERROR_DEVICE,
                "install its maker's OpenCL driver (ROCm's, or intel-opencl-icd), or mesa-opencl-icd and set "
                "RUSTICL_ENABLE");
        none = error_prefix(error, "there is a GPU (%s) that does not show", node);
    }
    globfree(&found);
    return none;
}

bool gpus_all_show(const ShownGpus *shown, Error *error) {
    Drivers drivers = drivers_registered();
    bool all = true;
    for (const Maker *maker = MAKERS; maker < MAKERS + MAKER_COUNT && all; maker++)
        all = check_maker(maker, shown, &drivers, error);
    if (!shown->count) {
        all = all && check_render_nodes(error);
        /* Where nothing else gives a GPU away, a driver that was installed for one does. */
        for (size_t i = 0; i < drivers.count && all; i++)
            all = driver_load(&drivers.items[i], error);
    }
    free(drivers.items);
    return all;
}
