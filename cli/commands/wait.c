#include <inttypes.h>
#include <math.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/progress.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/net/status_json.h"

/* However short the timeout, the coordinator has this long to say whether the jobs have ended. */
#define ANSWER_SECONDS 5.0

typedef struct WaitOptions {
    double timeout;
} WaitOptions;

static const Field OPTIONS[] = {
    {"timeout", "SECONDS", &VALUE_NUMBER, offsetof(WaitOptions, timeout),
     .help = "Give up after this long, with exit status 5. With 0 it only looks", 0, 1e8},
    {0},
};

static bool wait_for(SheafJob *job, Error *error) {
    Progress progress;
    progress_begin(&progress);
    bool done = sheaf_job_wait(job, &progress.observer, error);
    progress_end(&progress);
    return done;
}

/* A job that fails is no reason not to wait for the next. A failure counts for more than a cancellation. */
static bool wait_for_all(SheafJob *const *jobs, size_t count, Error *error) {
    Error worst = {0};
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            log_info("Waiting for job %" PRIu64 ".", sheaf_job_id(jobs[i]));
        if (wait_for(jobs[i], error))
            continue;
        if (!sheaf_job_has_ended(jobs[i]))
            return interrupt_check(error)
                       ? false
                       : error_prefix(error, "waiting for job %" PRIu64, sheaf_job_id(jobs[i]));
        Error lesser = worst.kind == ERROR_FAILED ? *error : worst;
        worst = worst.kind == ERROR_FAILED ? worst : *error;
        if (lesser.kind)
            log_error("%s", lesser.message);
    }
    *error = worst;
    return !worst.kind;
}

static bool find_job(SheafFarm *farm, const char *text, SheafJob **job, bool *all_ended, Error *error) {
    *job = sheaf_farm_find_job(farm, text, error);
    char *status = *job ? sheaf_job_status(*job, error) : NULL;
    if (!status)
        return false;
    json_t *parsed = status_parse(status);
    *all_ended &= has_number(parsed, "ended");
    json_decref(parsed);
    sheaf_free(status);
    return true;
}

static bool run(const Arguments *arguments, Error *error) {
    const WaitOptions *options = arguments->options;
    bool limited = arguments_given(arguments, "timeout"), all_ended = true, found = true;
    double deadline = clock_seconds() + options->timeout;
    if (limited)
        interrupt_after(fmax(options->timeout, ANSWER_SECONDS));
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_LONG, interrupt_flag(), error);
    if (!farm)
        return false;
    size_t count = arguments->operands.count;
    SheafJob **jobs = NEW_ARRAY(SheafJob *, count);
    for (size_t i = 0; i < count && found; i++)
        found = find_job(farm, arguments->operands.items[i], &jobs[i], &all_ended, error);
    if (!found && !interrupt_check(&(Error){0}))
        error_set(error, ERROR_UNREACHABLE, "the coordinator at %s did not answer in time",
                  sheaf_farm_address(farm));
    if (limited)
        interrupt_after(fmax(deadline - clock_seconds(), all_ended ? ANSWER_SECONDS : 0));
    bool done = found && wait_for_all(jobs, count, error);
    for (size_t i = 0; i < count; i++)
        sheaf_job_free(jobs[i]);
    free(jobs);
    sheaf_farm_close(farm);
    return done;
}

const Command WAIT_COMMAND = {
    .name = "wait",
    .operands = "JOB...",
    .summary = "Wait for jobs to end",
    .description =
        "The exit status is 0 if all are done, else 1 if any failed, else 4. It rides out a restart of the "
        "coordinator.",
    .examples = {{"In a script", "sheaf wait \"$(sheaf submit room.glb)\""},
                 {"For an hour at most", "sheaf wait 12 13 --timeout 3600"}},
    .groups = {OWN_GROUP(OPTIONS), FARM_GROUP},
    .options_size = sizeof(WaitOptions),
    .run = run,
};
