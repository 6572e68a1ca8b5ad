#include "client/farm/profile.h"

json_t *profile_of(const Worker *worker) {
    json_t *profile = json_array();
    for (size_t i = 0; i < worker_device_count(worker); i++) {
        RendererCounters counters = worker_device_counters(worker, i);
        json_t *stages = json_array();
        for (const StageProfile *stage = counters.stages; stage < counters.stages + STAGE_COUNT; stage++)
            if (stage->launches)
                json_array_append_new(
                    stages,
                    json_pack("{s:s s:f s:I s:I s:f}", "name", stage->name, "seconds", stage->seconds,
                              "launches", (json_int_t)stage->launches, "items", (json_int_t)stage->items,
                              "occupancy", (double)stage->items / (stage->launches * counters.pool_size)));
        json_array_append_new(profile,
                              json_pack("{s:s s:I s:o}", "device", worker_device(worker, i)->name,
                                        "pool_size", (json_int_t)counters.pool_size, "stages", stages));
    }
    return profile;
}
