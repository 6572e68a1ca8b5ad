#include "coordinator/schedule/farm_state.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/text.h"

Reason reason_format(const char *format, ...) {
    Reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return reason;
}

Name name_of(const char *text) {
    Name name;
    snprintf(name.text, sizeof name.text, "%s", text ? text : "");
    text_make_printable(name.text);
    return name;
}

void replace_text(char **place, const char *text) {
    char *copy = text ? string_copy(text) : NULL;
    free(*place);
    *place = copy;
}

FarmJob *farm_job_new(const JobRecord *record, Job *description) {
    FarmJob *job = NEW(FarmJob);
    job->record = *record;
    job->description = description;
    job->assets_stored = description->assets.count;
    work_pool_init(&job->pool, description);
    description->settings.samples = record->samples;
    work_pool_refine(&job->pool);
    job->sampling_since = job->straggler_found = NAN;
    job->trial_results = record->crashes ? 1 : 0;
    return job;
}

void farm_job_set_assets_stored(FarmJob *job, size_t count) {
    job->assets_stored = count;
    work_pool_supply(&job->pool, job_frames_supplied(job->description, count));
}

void farm_job_forget_failures(FarmJob *job) {
    while (job->failures.count)
        free(job->failures.items[--job->failures.count].reason);
}

void farm_job_free(FarmJob *job) {
    work_pool_destroy(&job->pool);
    job_free(job->description);
    farm_job_forget_failures(job);
    free(job->failures.items);
    free(job->faults.items);
    free(job->too_large);
    free(job->lost_asset);
    free(job->halted);
    free(job);
}

Run farm_job_frames(const FarmJob *job) {
    return (Run){0, job->description->frame_count};
}

void farm_job_log(Scheduler *scheduler, FarmJob *job, LogLevel level, const FarmWorker *worker,
                  const char *format, ...) {
    Reason line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    scheduler->hooks.note(scheduler->hooks.context, job, level, worker, line.text);
}

Lease *farm_worker_lease(const FarmWorker *worker, uint64_t id) {
    Lease *lease;
    HASH_FIND(hh, worker->leases, &id, sizeof id, lease);
    return lease;
}
