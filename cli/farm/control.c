#include "cli/farm/control.h"

#include <inttypes.h>

#include "common/base/log.h"

static bool tell(Farm *farm, const Message *request, Error *error) {
    Message *answer = client_ask(farm->connection, request, MESSAGE_DONE, error);
    bool done = answer;
    message_free(answer);
    return done;
}

bool control_job(Farm *farm, const JobRef *job, Action action, uint32_t value, Error *error) {
    return tell(farm, &(Message){MESSAGE_CONTROL, .control = {job->id, action, value, job->token}}, error);
}

/* An operand that the farm refuses, such as a job that has just ended, is no reason to leave out the rest.
 * `outcome` holds the latest error, and the one before it is logged. */
static void note_failure(const Error *error, Error *outcome) {
    if (outcome->kind)
        log_error("%s", outcome->message);
    *outcome = *error;
}

static bool can_go_on(const Error *outcome) {
    return outcome->kind == ERROR_NONE || outcome->kind == ERROR_INPUT;
}

bool control_jobs(const Arguments *arguments, size_t count, Action action, uint32_t value, const char *result,
                  Error *error) {
    Farm farm;
    *error = (Error){0};
    bool opened = farm_open(arguments->options, PATIENCE_NONE, &farm, error);
    for (size_t i = 0; i < count && opened && can_go_on(error); i++) {
        JobRef job;
        Error failure;
        if (farm_find_job(&farm, arguments->operands.items[i], &job, &failure) &&
            control_job(&farm, &job, action, value, &failure))
            log_info("Job %" PRIu64 " %s.", job.id, result);
        else
            note_failure(&failure, error);
    }
    farm_close(&farm);
    return !error->kind;
}

bool control_workers(const Arguments *arguments, bool drained, const char *result, Error *error) {
    Farm farm;
    *error = (Error){0};
    bool opened = farm_open(arguments->options, PATIENCE_NONE, &farm, error);
    for (size_t i = 0; i < arguments->operands.count && opened && can_go_on(error); i++) {
        Name worker;
        Error failure;
        if (name_set(&worker, arguments->operands.items[i], "the worker", &failure) &&
            tell(&farm, &(Message){MESSAGE_DRAIN, .drain = {worker.text, drained}}, &failure))
            log_info("Worker %s %s.", worker.text, result);
        else
            note_failure(&failure, error);
    }
    farm_close(&farm);
    return !error->kind;
}
