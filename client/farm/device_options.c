#include "client/farm/device_options.h"

#include "client/folders.h"

#define AT(member) offsetof(DeviceOptions, member)

const Field DEVICE_OPTIONS[] = {
    {"device", "gpu|cpu|all|LIST", &VALUE_TEXT, AT(selection),
     .help =
         "LIST holds indices or UUIDs, as 'sheaf devices' shows them. Left out, it is every GPU, or the CPU "
         "where there is none"},
    {"cache", "DIR", &VALUE_TEXT, AT(cache),
     .help = "For scenes and compiled kernels; your processes may share it. Left out, it is ~/.cache/sheaf"},
    {"cache-limit", "GIB", &VALUE_NUMBER, AT(cache_limit),
     .help = "The most that scenes may take there; 20 if left out", 1e-6, 1e6},
    {"megakernel", NULL, &VALUE_FLAG, AT(renderer.megakernel),
     .help = "Run one kernel instead of the split ones, for comparison"},
    {"profile", NULL, &VALUE_FLAG, AT(renderer.profile),
     .help = "Time each stage, and print that with its queue's occupancy at the end"},
    {0},
};

WorkerOptions worker_options_of(const DeviceOptions *devices) {
    return (WorkerOptions){
        .devices = devices->selection,
        .cache_folder = devices->cache ? string_copy(devices->cache) : cache_folder(),
        .cache_limit = (uint64_t)(devices->cache_limit * (1 << 30)),
        .renderer = devices->renderer,
    };
}
