#include "client/farm/job.h"

#include <inttypes.h>
#include <string.h>

#include "client/cancel.h"
#include "client/farm/farm_options.h"

SheafJob *job_handle_new(SheafFarm *farm, JobRef ref, SheafPlan *plan) {
    SheafJob job = {farm, ref, .plan = plan};
    return memory_copy(&job, sizeof job);
}

SheafJob *sheaf_farm_find_job(SheafFarm *self, const char *id, SheafError *error) {
    Name submitter = submitter_name();
    Message request = {MESSAGE_FIND_LAST, .find_last = {submitter.text}};
    if (strcmp(id, "last") != 0) {
        uint64_t number = strtoull(id, NULL, 10);
        if (!number || number > INT64_MAX || id[strspn(id, "0123456789")]) {
            error_set(error, ERROR_INPUT, "'%.60s' is not a job: expected its id, or last", id);
            return NULL;
        }
        request = (Message){MESSAGE_FIND_JOB, .find_job.job = number};
    }
    Message *answer = farm_ask(self, &request, MESSAGE_FOUND, error);
    SheafJob *job =
        answer ? job_handle_new(self, (JobRef){answer->found.job, answer->found.token}, NULL) : NULL;
    message_free(answer);
    return job;
}

void sheaf_job_free(SheafJob *self) {
    if (self)
        free(self->last_status);
    free(self);
}

uint64_t sheaf_job_id(const SheafJob *self) {
    return self->ref.id;
}

bool sheaf_job_has_ended(const SheafJob *self) {
    return self->ended;
}

const char *sheaf_job_last_status(const SheafJob *self) {
    return self->last_status;
}

Job *farm_describe_job(Connection *connection, const JobRef *job, Error *error) {
    Message *answer = client_ask(connection, &(Message){MESSAGE_DESCRIBE, .describe = {job->id, job->token}},
                                 MESSAGE_DESCRIPTION, error);
    Job *description = answer ? client_read_description(connection, &answer->description, error) : NULL;
    message_free(answer);
    return description;
}

json_t *job_status_json(SheafJob *job, Error *error) {
    return farm_ask_json(job->farm, &(Message){MESSAGE_STATUS, .status = {job->ref.id}}, error);
}

char *sheaf_job_status(SheafJob *self, SheafError *error) {
    return farm_ask_text(self->farm, &(Message){MESSAGE_STATUS, .status = {self->ref.id}}, error);
}

char *sheaf_job_events(SheafJob *self, SheafError *error) {
    return farm_ask_text(self->farm, &(Message){MESSAGE_LOGS, .logs = {self->ref.id, self->ref.token}},
                         error);
}

bool sheaf_job_steer(SheafJob *self, SheafAction action, uint32_t value, SheafError *error) {
    static const Action ON_THE_WIRE[] = {
        [SHEAF_ACTION_PAUSE] = ACTION_PAUSE,   [SHEAF_ACTION_RESUME] = ACTION_RESUME,
        [SHEAF_ACTION_CANCEL] = ACTION_CANCEL, [SHEAF_ACTION_RETRY] = ACTION_RETRY,
        [SHEAF_ACTION_REMOVE] = ACTION_REMOVE, [SHEAF_ACTION_PRIORITY] = ACTION_PRIORITY,
        [SHEAF_ACTION_REFINE] = ACTION_REFINE,
    };
    if ((size_t)action >= COUNT_OF(ON_THE_WIRE))
        return error_set(error, ERROR_INPUT, "unknown action %d", (int)action);
    Message request = {MESSAGE_CONTROL,
                       .control = {self->ref.id, ON_THE_WIRE[action], value, self->ref.token}};
    return farm_tell(self->farm, &request, error);
}

bool sheaf_job_read_frame(SheafJob *self, uint32_t frame_index, SheafImage *image, SheafError *error) {
    OpenFrameMessage which = {self->ref.id, frame_index, FRAME_FINAL, .token = self->ref.token};
    FetchedFrame frame;
    if (!client_fetch_frame(self->farm->connection, &which, &frame, error)) {
        cancel_check(self->farm->cancel, error);
        return false;
    }
    if (!frame.image.pixels)
        return error_set(error, ERROR_FAILED, "frame %u of job %" PRIu64 " is not finished", frame_index,
                         self->ref.id);
    *image = (SheafImage){frame.image.width, frame.image.height, frame.image.channels, frame.image.pixels};
    return true;
}
