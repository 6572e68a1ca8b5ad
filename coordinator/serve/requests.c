/* Who may ask what, and which handler gets it. */
#include <stdarg.h>
#include <stdio.h>

#include "coordinator/serve/server.h"

/* Several times a transfer's window: one that failed may leave its own behind. */
enum { MOST_OPEN_REQUESTS = 128 };

typedef struct Route {
    Handler *handler;
    size_t job_at;   /* where the message has the id of a job that must be in memory first; else 0 */
    size_t token_at; /* where it has the token that its job must have; else 0 */
    bool after_join; /* and not answered */
} Route;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TOKEN_IN(member) .token_at = offsetof(Message, member.token)
#define JOB_IN(member) .job_at = offsetof(Message, member.job), TOKEN_IN(member)
/* NOLINTEND(bugprone-macro-parentheses) */

static const Route ROUTES[MESSAGE_UNKNOWN + 1] = {
    [MESSAGE_JOIN] = {.handler = serve_join},
    [MESSAGE_REPORT] = {serve_report, .after_join = true},
    [MESSAGE_RESULT] = {serve_result, .after_join = true},
    [MESSAGE_RELEASE] = {serve_release, .after_join = true},
    [MESSAGE_WARNING] = {serve_warning, .after_join = true},
    [MESSAGE_OFFER] = {.handler = serve_offer},
    [MESSAGE_SUBMIT] = {.handler = serve_submit},
    [MESSAGE_UPLOAD] = {.handler = serve_upload},
    [MESSAGE_READ_ASSET] = {.handler = serve_read_asset},
    [MESSAGE_OPEN_FRAME] = {serve_open_frame, TOKEN_IN(open_frame)},
    [MESSAGE_READ_FRAME] = {.handler = serve_read_frame},
    [MESSAGE_READ_CAMERA] = {serve_read_camera, JOB_IN(read_camera)},
    [MESSAGE_DELIVERED] = {serve_delivered, JOB_IN(delivered)},
    [MESSAGE_FIND_JOB] = {serve_find_job, JOB_IN(find_job)},
    [MESSAGE_FIND_LAST] = {.handler = serve_find_last},
    [MESSAGE_STATUS] = {serve_status, TOKEN_IN(status)},
    [MESSAGE_LOGS] = {serve_logs, JOB_IN(logs)},
    [MESSAGE_DESCRIBE] = {serve_describe, JOB_IN(describe)},
    [MESSAGE_FOLLOW] = {serve_follow, JOB_IN(follow)},
    [MESSAGE_PREVIEW] = {serve_preview, JOB_IN(preview)},
    [MESSAGE_CONTROL] = {serve_control, JOB_IN(control)},
    [MESSAGE_DRAIN] = {.handler = serve_drain},
    [MESSAGE_REPLACE_KEY] = {.handler = serve_replace_key},
};

Request *request_retain(Request *request) {
    request->references++;
    return request;
}

void request_release(Coordinator *self, Request *request) {
    if (--request->references)
        return;
    if (request->session->asker)
        answer_failure(self, request, ERROR_UNREACHABLE, "the coordinator has stopped");
    if (request->job)
        job_release(self, request->job);
    request->session->open_requests--;
    session_release(request->session);
    message_free(request->message);
    free(request);
}

Lane request_read_lane(const Request *request) {
    return LANE_READ + request->session->serial % READ_LANES;
}

void answer(Coordinator *self, Request *request, Message *message) {
    message->request = request->message->request;
    if (!request->answered)
        sessions_send(&self->sessions, request->session, message);
    request->answered = true;
}

void answer_failure(Coordinator *self, Request *request, ErrorKind kind, const char *format, ...) {
    Reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    answer(self, request, &(Message){MESSAGE_FAILURE, .failure = {kind, reason.text}});
}

static void write_nothing(Task *task, const Workplace *place) {
    (void)task, (void)place;
}

static void tell_stored(Coordinator *self, Task *task) {
    if (task->error.kind)
        error_prefix(&task->error, "the change holds, but is not on disk yet");
    else
        answer(self, task->request, &(Message){.type = MESSAGE_DONE});
}

void answer_when_stored(Coordinator *self, Request *request) {
    static const TaskType TYPE = {write_nothing, tell_stored, TRY_BRIEFLY};
    task_start(self, NEW(Task), LANE_WRITE, &TYPE, request, NULL);
}

static void route(Coordinator *self, Request *request) {
    Session *session = request->session;
    MessageType type = request->message->type;
    const Route *route = &ROUTES[type];
    if (route->token_at)
        request->token = *(const Hash *)((const char *)request->message + route->token_at);
    if (type == MESSAGE_UNKNOWN) {
        if (request->message->request)
            answer_failure(self, request, ERROR_FAILED, "the coordinator is too old for this: upgrade it");
    } else if (!route->handler) {
        sessions_end(&self->sessions, session, "a message that only a coordinator sends");
    } else if (!(message_senders(type) & session->roles)) {
        answer_failure(self, request, ERROR_UNREACHABLE, "the %s key is refused for '%s': use %s.key",
                       role_name(session->roles), message_name(type), role_name(message_senders(type)));
    } else if (route->after_join && !session->worker) {
        sessions_end(&self->sessions, session, "a worker that has not joined");
    } else if (session->open_requests > MOST_OPEN_REQUESTS) {
        sessions_end(&self->sessions, session, "too many requests at once");
    } else if (route->job_at) {
        jobs_with(self, request, *(const uint64_t *)((const char *)request->message + route->job_at),
                  route->handler);
    } else {
        route->handler(self, request);
    }
}

void requests_take(Coordinator *self, Session *session, Message *message) {
    Request *request = NEW(Request);
    *request = (Request){session_retain(session), message, .references = 1};
    session->open_requests++;
    if (!self->stopping)
        route(self, request);
    request_release(self, request);
}
