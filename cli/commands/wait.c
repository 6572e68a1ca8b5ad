#include <inttypes.h>
#include <math.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/status_json.h"
#include "client/farm/follow.h"
#include "common/base/clock.h"
#include "common/base/log.h"

/* However short the timeout, the coordinator has this long to say whether the jobs have ended. */
#define ANSWER_SECONDS 5.0

typedef struct WaitOptions {
    FarmOptions farm;
    double timeout;
} WaitOptions;

static const Field OPTIONS[] = {
    {"timeout", "SECONDS", &VALUE_NUMBER, offsetof(WaitOptions, timeout),
     .help = "Give up after this long, with exit status 5. With 0 it only looks", 0, 1e8},
    {0},
};

/* A job that fails is no reason not to wait for the next. A failure counts for more than a cancellation. */
static bool wait_for_all(Farm *farm, const JobRef *jobs, size_t count, Error *error) {
    Error worst = {0};
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            log_info("Waiting for job %" PRIu64 ".", jobs[i].id);
        Following following = {.job = jobs[i].id, .token = jobs[i].token};
        bool done = job_follow(farm, &following, error);
        json_decref(following.status);
        if (done)
            continue;
        if (!following.ended)
            return interrupt_check(error) ? false
                                          : error_prefix(error, "waiting for job %" PRIu64, jobs[i].id);
        Error lesser = worst.kind == ERROR_FAILED ? *error : worst;
        worst = worst.kind == ERROR_FAILED ? worst : *error;
        if (lesser.kind)
            log_error("%s", lesser.message);
    }
    *error = worst;
    return !worst.kind;
}

static bool find_job(Farm *farm, const char *text, JobRef *job, bool *all_ended, Error *error) {
    json_t *status = farm_find_job(farm, text, job, error) ? farm_status(farm, job->id, error) : NULL;
    bool found = status;
    *all_ended &= has_number(status, "ended");
    json_decref(status);
    return found;
}

static bool run(const Arguments *arguments, Error *error) {
    const WaitOptions *options = arguments->options;
    bool limited = arguments_given(arguments, "timeout"), all_ended = true;
    double deadline = clock_seconds() + options->timeout;
    if (limited)
        interrupt_after(fmax(options->timeout, ANSWER_SECONDS));
    size_t count = arguments->operands.count;
    JobRef *jobs = NEW_ARRAY(JobRef, count);
    Farm farm;
    bool found = farm_open(&options->farm, PATIENCE_AT_FIRST, &farm, error);
    for (size_t i = 0; i < count && found; i++)
        found = find_job(&farm, arguments->operands.items[i], &jobs[i], &all_ended, error);
    if (!found && !interrupt_check(&(Error){0}))
        error_set(error, ERROR_UNREACHABLE, "the coordinator at %s did not answer in time", farm.key.address);
    if (limited)
        interrupt_after(fmax(deadline - clock_seconds(), all_ended ? ANSWER_SECONDS : 0));
    bool done = found && wait_for_all(&farm, jobs, count, error);
    farm_close(&farm);
    free(jobs);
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
    .groups = {{"Options", OPTIONS, 0}, FARM_GROUP(offsetof(WaitOptions, farm))},
    .options_size = sizeof(WaitOptions),
    .run = run,
};
