#include "worker/device_report.h"

#include <stdio.h>

#include "common/base/tally.h"
#include "worker/device/program_cache.h"

DeviceOffer device_offer(const WorkerDevice *device, bool allow_scripts,
                         BlenderOffer blenders[DEVICE_MAX_BLENDERS]) {
    for (size_t i = 0; i < device->uses.count; i++) {
        const BlenderUse *use = &device->uses.items[i];
        blenders[i] = (BlenderOffer){use->blender->version, use->cycles != NULL, use->eevee, allow_scripts};
    }
    const DeviceInfo *info = device->info;
    return (DeviceOffer){info->name,   info->type == DEVICE_GPU,       info->compute_units,
                         info->memory, {blenders, device->uses.count}, .blender_only = !device->kernels};
}

static void add(CounterList *list, const char *name, const char *suffix, double value) {
    char *full_name = list->names[list->count];
    snprintf(full_name, sizeof list->names[0], "%s%s", name, suffix);
    list->items[list->count++] = (Counter){full_name, value};
}

static void add_stages(CounterList *list, const RendererCounters *renderer) {
    for (size_t index = 0; index < STAGE_COUNT; index++) {
        const StageProfile *stage = &renderer->stages[index];
        if (!stage->launches)
            continue;
        add(list, stage->name, "_s", stage->seconds);
        add(list, stage->name, "_launches", (double)stage->launches);
        add(list, stage->name, "_items", (double)stage->items);
    }
}

static void add_memory(CounterList *list, const RendererCounters *renderer) {
    for (MemoryUse use = 0; use < MEMORY_USE_COUNT; use++)
        add(list, "memory_", MEMORY_USE_NAMES[use], (double)renderer->memory.uses[use]);
    add(list, "memory_", "paths", (double)renderer->path_bytes);
    add(list, "memory_", "on_host", (double)renderer->memory.on_host);
}

DeviceReport device_report(Activity activity, const DeviceStatus *status, const BlenderStatus *blender,
                           const LoaderCounters *loaded, CounterList *counters) {
    const RendererCounters *renderer = &status->counters;
    CacheCounters programs = program_cache_counters();
    const Counter values[] = {
        {"contexts", programs.contexts},
        {"programs_compiled", programs.compiled},
        {"programs_from_disk", programs.from_disk},
        {"scenes_loaded", (double)loaded->scenes_loaded},
        {"frames_built", (double)loaded->frames_built},
        {"asset_bytes_fetched", (double)(loaded->bytes_downloaded + blender->bytes_downloaded)},
        {"asset_bytes_read", (double)tally_total(TALLY_ASSET_BYTES_READ)},
        {"images_decoded", (double)tally_total(TALLY_IMAGES_DECODED)},
        {"triangles_decoded", (double)tally_total(TALLY_TRIANGLES_DECODED)},
        {"triangles_built", (double)tally_total(TALLY_TRIANGLES_BUILT)},
        {"chunks_rendered", (double)(status->chunks + blender->chunks)},
        {"blocks_rendered", (double)(status->blocks + blender->blocks)},
        {"busy_s", status->busy_seconds + blender->busy_seconds},
        {"blender_starts", (double)blender->starts},
        {"compile_s", renderer->compile_seconds},
        {"pool_size", status->has_renderer ? (double)renderer->pool_size : 0},
        {"refilled_chunks", (double)renderer->refilled_chunks},
        {"overlapped_reads", (double)renderer->overlapped_reads},
        {"film_bytes_copied", (double)renderer->film_bytes_copied},
        {"scene_bytes_uploaded", (double)renderer->scene_bytes_uploaded},
    };
    _Static_assert(COUNT_OF(values) + MEMORY_COUNTERS + (size_t)3 * STAGE_COUNT <= REPORT_MAX_COUNTERS,
                   "the list is too short");
    counters->count = 0;
    for (size_t index = 0; index < COUNT_OF(values); index++)
        add(counters, values[index].name, "", values[index].value);
    if (status->has_renderer)
        add_memory(counters, renderer);
    add_stages(counters, renderer);
    return (DeviceReport){
        activity,       status->steps,    {counters->items, counters->count}, status->unfit.message,
        blender->lease, blender->progress};
}
