#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "common/base/address_space.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "worker/device/missing_gpu.h"
#include "worker/device/opencl/opencl.h"
#include "worker/device/opencl/target.h"

#include <CL/cl_ext.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

/* From cl_khr_device_uuid, cl_khr_pci_bus_info and cl_amd_device_attribute_query. */
enum { DEVICE_UUID = 0x106A, DEVICE_PCI_BUS_INFO = 0x410F, DEVICE_TOPOLOGY_AMD = 0x4037, TOPOLOGY_PCIE = 1 };

static struct {
    pthread_once_t once;
    DeviceInfo infos[MOST_DEVICES];
    cl_device_id ids[MOST_DEVICES];
    uint32_t count;
    ShownGpus gpus;
    Error missing_gpu; /* of kind ERROR_NONE unless one is */
} found = {.once = PTHREAD_ONCE_INIT};

/* PoCL builds each kernel for any size of group when asked for a binary, and then again for the size that is
 * launched. This makes it run the first, which halves the wait for up to a tenth of its speed. It must be set
 * before there are threads. */
__attribute__((constructor)) static void build_once_on_pocl(void) {
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);
}

/* PoCL starts a thread for each core as soon as it is listed, even beside a GPU. */
__attribute__((constructor)) static void fit_pocl_to_address_space(void) {
    char count[16];
    snprintf(count, sizeof count, "%u", address_space_max_threads());
    if (address_space_max_threads())
        setenv("POCL_MAX_PTHREAD_COUNT", count, false);
}

static void read_text(cl_device_id id, cl_device_info what, char *text, size_t size) {
    char whole[1024] = "";
    clGetDeviceInfo(id, what, sizeof whole - 1, whole, NULL);
    snprintf(text, size, "%.*s", (int)size - 1, whole);
    text_make_printable(text);
}

static void read_uuid(cl_device_id id, char *text) {
    uint8_t bytes[16];
    if (clGetDeviceInfo(id, DEVICE_UUID, sizeof bytes, bytes, NULL) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < sizeof bytes; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
}

/* ROCm knows only AMD's own query, which leaves the domain out. */
static void read_pci_address(cl_device_id id, char *text, size_t size) {
    struct {
        cl_uint domain, bus, device, function;
    } pci;
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } amd;
    if (clGetDeviceInfo(id, DEVICE_PCI_BUS_INFO, sizeof pci, &pci, NULL) == CL_SUCCESS)
        snprintf(text, size, "%04x:%02x:%02x", pci.domain, (uint8_t)pci.bus, (uint8_t)pci.device);
    else if (clGetDeviceInfo(id, DEVICE_TOPOLOGY_AMD, sizeof amd, &amd, NULL) == CL_SUCCESS &&
             amd.type == TOPOLOGY_PCIE)
        snprintf(text, size, "0000:%02x:%02x", amd.bus, amd.device);
}

static void add_device(cl_platform_id platform, cl_device_id id) {
    DeviceInfo *info = &found.infos[found.count];
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    info->index = found.count;
    found.ids[found.count++] = id;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info->platform - 1, info->platform, NULL);
    text_make_printable(info->platform);
    read_text(id, CL_DEVICE_NAME, info->name, sizeof info->name);
    read_text(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    read_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    read_uuid(id, info->uuid);
    read_pci_address(id, info->pci, sizeof info->pci);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->compute_units, &info->compute_units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory, &info->memory, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof info->largest_buffer, &info->largest_buffer,
                    NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    info->type = type & CL_DEVICE_TYPE_GPU ? DEVICE_GPU : DEVICE_CPU;
    info->shares_host_memory = unified;
    if (opencl_is_nvidia(info))
        clGetDeviceInfo(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof info->nvidia_generation,
                        &info->nvidia_generation, NULL);
    cl_uint vendor = 0;
    clGetDeviceInfo(id, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    if (info->type == DEVICE_GPU)
        ARRAY_PUSH(&found.gpus, vendor);
}

static void add_devices(cl_platform_id platform, Error *failure) {
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    cl_int status =
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU, MOST_DEVICES, ids, &count);
    for (cl_uint i = 0; status == CL_SUCCESS && i < count && found.count < MOST_DEVICES; i++)
        add_device(platform, ids[i]);
    if (status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND)
        return;
    char name[128] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    error_set(
        failure, ERROR_DEVICE,
        "the driver '%s' fails to list its devices (OpenCL error %d); restart the machine, or reinstall it",
        name, status);
}

static void find_devices(void) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    Error failure = {0};
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        add_devices(platforms[i], &failure);
    if (gpus_all_show(&found.gpus, &found.missing_gpu) && !found.gpus.count)
        found.missing_gpu = failure;
}

cl_device_id opencl_device_id(const DeviceInfo *info) {
    return found.ids[info->index];
}

bool opencl_is_nvidia(const DeviceInfo *info) {
    return strcmp(info->platform, "NVIDIA CUDA") == 0;
}

static void add_once(DeviceList *devices, const DeviceInfo *info) {
    for (size_t i = 0; i < devices->count; i++)
        if (devices->items[i] == info)
            return;
    ARRAY_PUSH(devices, info);
}

bool device_matches(const DeviceInfo *info, const char *word) {
    char index[16];
    snprintf(index, sizeof index, "%u", info->index);
    /* nvidia-smi and Slurm write a UUID after "GPU-". */
    const char *uuid = strncasecmp(word, "GPU-", 4) == 0 ? word + 4 : word;
    return strcmp(word, "all") == 0 || strcmp(word, info->type == DEVICE_GPU ? "gpu" : "cpu") == 0 ||
           strcmp(word, index) == 0 || (*uuid && strcasecmp(uuid, info->uuid) == 0);
}

static bool add_matches(DeviceList *devices, const char *word) {
    bool any = false;
    for (uint32_t i = 0; i < found.count; i++) {
        if (device_matches(&found.infos[i], word)) {
            add_once(devices, &found.infos[i]);
            any = true;
        }
    }
    return any;
}

bool devices_fail_to_match(const char *word, Error *error) {
    const char *hint = devices_missing_gpu_hint();
    if (!found.count)
        return error_set(error, ERROR_DEVICE, "no OpenCL device: %s",
                         hint ? hint
                              : "install your GPU's OpenCL driver, or pocl-opencl-icd to render on the CPU");
    if (strcmp(word, "gpu") == 0)
        return error_set(error, ERROR_INPUT, "no GPU shows through OpenCL: %s",
                         hint ? hint : "`sheaf devices` lists what does");
    return error_set(error, ERROR_INPUT,
                     "no device is '%s': give gpu, cpu, all, or indices or UUIDs from `sheaf devices`", word);
}

/* Several drivers may offer the one processor. Using them all would be no faster, and would mix their pixels.
 */
static bool add_cpus_of_one_driver(DeviceList *devices) {
    const DeviceInfo *best = NULL, *end = found.infos + found.count;
    for (const DeviceInfo *info = found.infos; info < end; info++)
        if (info->type == DEVICE_CPU &&
            (!best || (target_of(info) == TARGET_CPU && target_of(best) != TARGET_CPU)))
            best = info;
    for (const DeviceInfo *info = best; info && info < end; info++)
        if (strcmp(info->platform, best->platform) == 0)
            add_once(devices, info);
    return best;
}

static bool select_default(DeviceList *devices, Error *error) {
    if (!add_matches(devices, "gpu") && !add_cpus_of_one_driver(devices))
        return devices_fail_to_match("", error);
    if (found.missing_gpu.kind)
        log_warning("%s: %s", found.gpus.count ? "a GPU is left out" : "rendering on the CPU, not a GPU",
                    found.missing_gpu.message);
    return true;
}

bool devices_select(const char *selection, DeviceList *devices, Error *error) {
    pthread_once(&found.once, find_devices);
    *devices = (DeviceList){0};
    if (!selection)
        return select_default(devices, error);
    char *words = string_copy(selection), *rest = words;
    bool selected = true;
    for (const char *word; selected && (word = strsep(&rest, ","));)
        selected = add_matches(devices, word) || devices_fail_to_match(word, error);
    free(words);
    if (!selected) {
        free(devices->items);
        *devices = (DeviceList){0};
    }
    return selected;
}

const char *devices_missing_gpu_hint(void) {
    pthread_once(&found.once, find_devices);
    return found.missing_gpu.kind ? found.missing_gpu.message : NULL;
}
