#include "common/base/host_memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "common/base/memory.h"

/* Where one version of cgroups keeps its figures, as the kernel's admin-guide/cgroup-v2 and cgroup-v1/memory
 * have them. */
typedef struct CgroupLayout {
    const char *controller; /* as /proc/self/cgroup lists it */
    const char *root, *limit, *usage;
    const char *active_files, *inactive_files; /* keys of memory.stat */
} CgroupLayout;

static const CgroupLayout LAYOUTS[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "},
};

/* The number after `key` on the first line that begins with it; 0 where there is none, as for "max". */
static uint64_t read_number(const char *folder, const char *name, const char *key) {
    char *path = string_format("%s/%s", folder, name), line[256];
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return 0;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    return found ? strtoull(line + strlen(key), NULL, 10) : 0;
}

static uint64_t read_proc_bytes(const char *name, const char *key) {
    return read_number("/proc", name, key) * 1024;
}

static void tighten(HostMemory *memory, const char *name, uint64_t total, uint64_t used) {
    uint64_t available = total - MIN(used, total);
    if (total < memory->total.bytes)
        memory->total = (MemoryBound){total, name};
    if (available < memory->available.bytes)
        memory->available = (MemoryBound){available, name};
}

static void add_machine(HostMemory *memory) {
    uint64_t total = read_proc_bytes("meminfo", "MemTotal:") + read_proc_bytes("meminfo", "SwapTotal:");
    uint64_t available =
        read_proc_bytes("meminfo", "MemAvailable:") + read_proc_bytes("meminfo", "SwapFree:");
    if (total)
        tighten(memory, "this machine's memory", total, total - MIN(available, total));
}

static void add_rlimit(HostMemory *memory, int resource, const char *name, const char *status_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        tighten(memory, name, limit.rlim_cur, read_proc_bytes("self/status", status_key));
}

static void add_cgroup(HostMemory *memory, const CgroupLayout *layout, const char *folder) {
    uint64_t limit = read_number(folder, layout->limit, "");
    if (!limit)
        return;
    uint64_t usage = read_number(folder, layout->usage, "");
    uint64_t files = read_number(folder, "memory.stat", layout->active_files) +
                     read_number(folder, "memory.stat", layout->inactive_files);
    tighten(memory, "the cgroup's limit", limit, usage - MIN(files, usage));
}

/* A container may be told a path that it cannot see. Its own cgroup is then the root, where the walk ends. */
static void add_cgroup_and_ancestors(HostMemory *memory, const CgroupLayout *layout, const char *path) {
    char *folder = string_format("%s%.*s/", layout->root, (int)strcspn(path, "\n"), path);
    for (char *slash; (slash = strrchr(folder + strlen(layout->root), '/'));) {
        *slash = '\0';
        add_cgroup(memory, layout, folder);
    }
    free(folder);
}

static void add_cgroups(HostMemory *memory) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        for (const CgroupLayout *layout = LAYOUTS; layout < LAYOUTS + COUNT_OF(LAYOUTS); layout++) {
            const char *controller = strstr(line, layout->controller);
            if (controller)
                add_cgroup_and_ancestors(memory, layout, controller + strlen(layout->controller));
        }
    }
    fclose(file);
}

HostMemory host_memory(void) {
    HostMemory memory = {{UINT64_MAX, ""}, {UINT64_MAX, ""}};
    add_machine(&memory);
    add_cgroups(&memory);
    add_rlimit(&memory, RLIMIT_AS, "the limit of `ulimit -v`", "VmSize:");
    add_rlimit(&memory, RLIMIT_DATA, "the limit of `ulimit -d`", "VmData:");
    return memory;
}
