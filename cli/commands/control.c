#include "cli/commands/control.h"

#include <inttypes.h>

#include "cli/interrupt.h"
#include "common/base/log.h"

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

bool control_jobs(const Arguments *arguments, size_t count, SheafAction action, uint32_t value,
                  const char *result, Error *error) {
    *error = (Error){0};
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    for (size_t i = 0; i < count && farm && can_go_on(error); i++) {
        Error failure;
        SheafJob *job = sheaf_farm_find_job(farm, arguments->operands.items[i], &failure);
        if (job && sheaf_job_steer(job, action, value, &failure))
            log_info("Job %" PRIu64 " %s.", sheaf_job_id(job), result);
        else
            note_failure(&failure, error);
        sheaf_job_free(job);
    }
    sheaf_farm_close(farm);
    return !error->kind;
}

bool control_workers(const Arguments *arguments, bool drained, const char *result, Error *error) {
    *error = (Error){0};
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    for (size_t i = 0; i < arguments->operands.count && farm && can_go_on(error); i++) {
        const char *worker = arguments->operands.items[i];
        Error failure;
        if (sheaf_farm_drain(farm, worker, drained, &failure))
            log_info("Worker %s %s.", worker, result);
        else
            note_failure(&failure, error);
    }
    sheaf_farm_close(farm);
    return !error->kind;
}
