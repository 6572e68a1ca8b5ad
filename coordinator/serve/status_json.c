#include "coordinator/serve/status_json.h"

#include <sys/param.h>

#include "common/base/version.h"
#include "coordinator/serve/previews.h"

/* A status is written on the loop, and often, so each of its lists is cut at more than a screen can show. */
enum { JOBS_SHOWN = 500, FAILURES_SHOWN = 1000, FRAMES_SHOWN = 12, CHUNKS_SHOWN = 512, COUNTERS_SHOWN = 128 };

static void put_names(JsonWriter *json, const char *key, const Name *names, size_t count) {
    open_list(json, key);
    for (size_t i = 0; i < count; i++)
        put_text(json, NULL, names[i].text);
    close_list(json);
}

static void put_failure(JsonWriter *json, const char *scene, Run frames, const char *reason) {
    open_object(json, NULL);
    put_text(json, "scene", scene);
    put_count(json, "first_frame", frames.first);
    put_count(json, "frame_count", frames.count);
    put_text(json, "reason", reason);
    close_object(json);
}

static void put_failures(JsonWriter *json, const FarmJob *job) {
    open_list(json, "failures");
    const Names *left_out = &job->description->left_out;
    for (size_t i = 0; i < MIN(left_out->count, FAILURES_SHOWN); i++)
        put_failure(json, "", (Run){0}, left_out->items[i].text);
    for (size_t i = 0; i < job->failures.count && left_out->count + i < FAILURES_SHOWN; i++) {
        const SceneFailure *failure = &job->failures.items[i];
        put_failure(json, job_series(job->description, failure->frames.first)->name.text, failure->frames,
                    failure->reason);
    }
    close_list(json);
}

static void put_recent_frames(JsonWriter *json, const RunSet *done) {
    open_list(json, "recent_frames");
    for (size_t i = done->runs.count, shown = 0; i-- && shown < FRAMES_SHOWN;) {
        Run run = done->runs.items[i];
        for (uint32_t frame = run_end(run); frame-- > run.first && shown < FRAMES_SHOWN; shown++)
            put_count(json, NULL, frame);
    }
    close_list(json);
}

static void put_chunks(JsonWriter *json, const FarmJob *job, uint32_t frame) {
    FilmLayout layout = frame_layout(job->description, frame);
    put_count(json, "block_columns", layout.columns);
    put_count(json, "block_rows", layout.rows);
    open_list(json, "chunks");
    size_t shown = 0;
    for (const Lease *lease = job->leases; lease && shown < CHUNKS_SHOWN; lease = lease->job_next) {
        if (!lease->rules->on_device || lease->chunk.frame != frame)
            continue;
        open_object(json, NULL);
        put_text(json, "worker", lease->worker->name.text);
        put_count(json, "device", lease->device->index);
        put_count(json, "first_block", lease->chunk.range.first_block);
        put_count(json, "block_count", lease->chunk.range.block_count);
        put_count(json, "first_sample", lease->chunk.range.first_sample);
        put_count(json, "sample_count", lease->chunk.range.sample_count);
        close_object(json);
        shown++;
    }
    close_list(json);
}

static unsigned count_devices(const FarmJob *job) {
    unsigned count = 0;
    for (const Lease *lease = job->leases; lease; lease = lease->job_next) {
        const Lease *first = lease->queued ? lease->device->queue : NULL;
        while (first && first->job != job)
            first = first->device_next;
        count += first == lease;
    }
    return count;
}

static void put_totals(JsonWriter *json, const JobTotals *totals) {
    put_number(json, "load_s", totals->load_seconds);
    put_number(json, "compile_s", totals->compile_seconds);
    put_number(json, "sampling_s", totals->sampling_seconds);
    put_count(json, "paths", totals->paths);
    put_count(json, "rays", totals->rays);
    put_count(json, "result_bytes", totals->result_bytes);
}

static void put_engine(JsonWriter *json, const Job *job) {
    put_text(json, "engine", engine_name(job->settings.engine));
    put_text(json, "blender",
             job_uses_blender(job) ? blender_version_text(job->settings.blender.version).text : "");
    put_names(json, "engine_reasons", job->engine_reasons.items, job->engine_reasons.count);
    put_names(json, "engine_notes", job->engine_notes.items, job->engine_notes.count);
}

void status_of_job(JsonWriter *json, const StatusSources *sources, const JobEntry *entry, bool in_detail) {
    const FarmJob *job = entry->job;
    const Job *description = job->description;
    const JobRecord *record = &job->record;
    uint32_t frame = previews_current_frame(sources->spools, entry);
    open_object(json, NULL);
    put_count(json, "id", record->id);
    put_text(json, "name", description->name.text);
    put_text(json, "submitter", description->submitter.text);
    put_count(json, "priority", record->priority);
    put_names(json, "tags", description->tags.items, description->tags.count);
    put_text(json, "state", job_state_name(record->state));
    put_text(json, "reason", scheduler_job_reason(sources->scheduler, job).text);
    put_number(json, "progress", scheduler_job_progress(sources->scheduler, job));
    put_count(json, "width", description->settings.width);
    put_count(json, "height", description->settings.height);
    put_count(json, "samples", frame_samples(description, 0));
    put_count(json, "frames", description->frame_count);
    put_count(json, "frames_sent", job->pool.supplied);
    put_count(json, "frames_done", job->pool.done.total);
    put_count(json, "frames_failed", job->pool.failed.total);
    put_count(json, "frame", frame);
    put_number(json, "rate", scheduler_job_rate(sources->scheduler, job));
    put_number(json, "time_left_s", scheduler_time_left(sources->scheduler, job));
    put_count(json, "devices", count_devices(job));
    put_number(json, "submitted", record->submitted);
    put_number(json, "ended", record->end_order ? record->ended : NAN);
    put_totals(json, &record->totals);
    put_text(json, "renderer", record->renderer.text);
    put_engine(json, description);
    if (in_detail) {
        put_failures(json, job);
        put_recent_frames(json, &job->pool.done);
        put_chunks(json, job, frame);
    }
    close_object(json);
}

static bool is_set_aside(const Scheduler *scheduler, const FarmDevice *device) {
    return scheduler->now < device->aside_until;
}

static const char *device_state(const Scheduler *scheduler, const FarmDevice *device) {
    static const char *const ACTIVITIES[] = {"rendering", "fetching", "loading", "compiling", "rendering"};
    return is_set_aside(scheduler, device) ? "set aside"
           : device->queue                 ? ACTIVITIES[device->activity]
                                           : "idle";
}

static void put_counters(JsonWriter *json, const FarmDevice *device) {
    const Message *report = ((const Session *)device->worker->context)->report;
    const DeviceReport *said = report && device->index < report->report.devices.count
                                   ? &report->report.devices.items[device->index]
                                   : &(DeviceReport){0};
    open_object(json, "counters");
    for (size_t i = 0; i < MIN(said->counters.count, COUNTERS_SHOWN); i++) {
        const Counter *counter = &said->counters.items[i];
        if (counter->value >= 0 && counter->value < 0x1p53 && counter->value == floor(counter->value))
            put_count(json, counter->name, (uint64_t)counter->value);
        else
            put_number(json, counter->name, counter->value);
    }
    close_object(json);
}

static void put_blenders(JsonWriter *json, const FarmDevice *device) {
    open_list(json, "blenders");
    for (size_t i = 0; i < device->blenders.count; i++) {
        const FarmBlender *blender = &device->blenders.items[i];
        open_object(json, NULL);
        put_text(json, "version", blender->version);
        open_list(json, "engines");
        if (blender->cycles)
            put_text(json, NULL, engine_name(ENGINE_CYCLES));
        if (blender->eevee)
            put_text(json, NULL, engine_name(ENGINE_EEVEE));
        close_list(json);
        put_flag(json, "scripts", blender->scripts);
        close_object(json);
    }
    close_list(json);
}

static void put_device(JsonWriter *json, const Scheduler *scheduler, const FarmDevice *device) {
    const Lease *oldest = device->queue;
    open_object(json, NULL);
    put_text(json, "name", device->name.text);
    put_flag(json, "gpu", device->gpu);
    put_count(json, "memory", device->memory);
    put_flag(json, "blender_only", !device->runs_kernels);
    put_blenders(json, device);
    put_text(json, "state", device_state(scheduler, device));
    if (oldest) {
        put_count(json, "job", oldest->job->record.id);
        put_count(json, "frame", oldest->chunk.frame);
    } else {
        put_null(json, "job");
        put_null(json, "frame");
    }
    put_count(json, "leases", device->queue_length);
    put_count(json, "chunks", device->chunks);
    put_count(json, "paths", device->paths);
    put_number(json, "rate", device->chunks ? round(device->rate * BLOCK_PIXELS) : 0);
    put_number(json, "busy", scheduler_busy_share(scheduler, device));
    put_text(json, "error",
             device->refusals && !is_set_aside(scheduler, device) ? device->refusals->text : device->error);
    put_counters(json, device);
    close_object(json);
}

static void put_worker(JsonWriter *json, const Scheduler *scheduler, const FarmWorker *worker) {
    bool all_aside = true;
    bool all_refuse = true;
    for (uint32_t i = 0; i < worker->device_count; i++) {
        all_aside &= is_set_aside(scheduler, &worker->devices[i]);
        all_refuse &= worker->devices[i].refusals != NULL;
    }
    open_object(json, NULL);
    put_text(json, "name", worker->name.text);
    put_text(json, "address", ((const Session *)worker->context)->address);
    put_names(json, "tags", worker->tags.items, worker->tags.count);
    put_text(json, "renderer", worker->renderer.text);
    put_flag(json, "can_denoise", worker->kinds[LEASE_DENOISE].offered);
    put_text(json, "state",
             worker->drained       ? worker->leases ? "draining" : "drained"
             : worker->unavailable ? "unavailable"
             : all_aside           ? "set aside"
             : worker->leases      ? "working"
                                   : "idle");
    put_text(json, "reason",
             worker->unavailable ? worker->unavailable
             : all_aside         ? worker->devices->error
             : all_refuse        ? worker->devices->refusals->text
                                 : "");
    open_list(json, "devices");
    for (uint32_t i = 0; i < worker->device_count; i++)
        put_device(json, scheduler, &worker->devices[i]);
    close_list(json);
    close_object(json);
}

static int compare_ranks(const void *a, const void *b) {
    const JobRecord *first = &(*(JobEntry *const *)a)->job->record,
                    *second = &(*(JobEntry *const *)b)->job->record;
    if (first->priority != second->priority)
        return first->priority > second->priority ? -1 : 1;
    return first->id < second->id ? -1 : 1;
}

/* Gives the number that have not ended. */
static size_t put_jobs(JsonWriter *json, const StatusSources *sources) {
    open_list(json, "jobs");
    ARRAY(JobEntry *) unfinished = {0};
    for (JobEntry *entry = job_table_first(sources->jobs); entry; entry = entry->hh.next)
        if (!entry->removed && !entry->ended_prev)
            ARRAY_PUSH(&unfinished, entry);
    if (unfinished.count)
        qsort(unfinished.items, unfinished.count, sizeof(JobEntry *), compare_ranks);
    for (size_t i = 0; i < MIN(unfinished.count, JOBS_SHOWN); i++)
        status_of_job(json, sources, unfinished.items[i], false);
    free(unfinished.items);
    const JobEntry *first_ended = job_table_first_ended(sources->jobs), *entry = first_ended;
    for (int shown = 0; entry && shown < ENDED_JOBS_SHOWN && (!shown || entry != first_ended); shown++) {
        entry = entry->ended_prev;
        status_of_job(json, sources, entry, false);
    }
    close_list(json);
    return unfinished.count;
}

static void put_farm(JsonWriter *json, const StatusSources *sources, size_t jobs_unfinished) {
    const Scheduler *scheduler = sources->scheduler;
    double rate = 0;
    for (const FarmJob *job = scheduler->jobs; job; job = job->next)
        rate += scheduler_job_rate(scheduler, job);
    open_object(json, "farm");
    put_text(json, "version", SHEAF_VERSION);
    put_number(json, "uptime_s", scheduler->now - sources->started);
    put_text(json, "dashboard", sources->dashboard);
    put_text(json, "reason", scheduler_farm_reason(scheduler).text);
    put_number(json, "rate", rate);
    put_count(json, "leases", scheduler->lease_count);
    put_count(json, "bytes_in_flight", scheduler->leased_bytes + scheduler->backlog_bytes);
    put_count(json, "jobs_unfinished", jobs_unfinished);
    put_count(json, "paths", scheduler->paths);
    put_count(json, "chunks", scheduler->chunks);
    put_count(json, "commits", spools_counters(sources->spools).commits);
    put_count(json, "frames", spools_counters(sources->spools).frames);
    put_count(json, "result_bytes", results_bytes(sources->results));
    put_count(json, "asset_bytes_received", assets_counters(sources->assets).bytes_received);
    put_count(json, "asset_bytes_sent", assets_counters(sources->assets).bytes_sent);
    put_count(json, "leases_adopted", scheduler->adopted);
    put_count(json, "leases_duplicated", scheduler->duplicated);
    close_object(json);
}

void status_of_farm(JsonWriter *json, const StatusSources *sources) {
    open_object(json, NULL);
    size_t jobs_unfinished = put_jobs(json, sources);
    open_list(json, "workers");
    for (const FarmWorker *worker = sources->scheduler->workers; worker; worker = worker->next)
        put_worker(json, sources->scheduler, worker);
    close_list(json);
    put_farm(json, sources, jobs_unfinished);
    close_object(json);
}
