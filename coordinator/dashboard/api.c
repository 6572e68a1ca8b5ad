#include "coordinator/dashboard/api.h"

#include <ctype.h>
#include <math.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/job/job.h"
#include "coordinator/dashboard/metrics.h"

#define JOBS_PATH "/api/v1/jobs/"

/* Of a preview, in pixels: half of a 1080p frame. */
enum { DEFAULT_SIDE = 960 };

/* What a request asks for, with its numbers checked. */
typedef struct Query {
    const struct Route *route;
    uint64_t job, frame, side, value;
} Query;

typedef struct Route {
    const char *path; /* without a first slash, it follows JOBS_PATH and a job's id */
    Reply (*answer)(Coordinator *, const Query *);
    bool post;
    Action action;
} Route;

static Reply failure_of(const Error *error, unsigned status_for_input) {
    return reply_failure(error->kind == ERROR_INPUT ? status_for_input : MHD_HTTP_SERVICE_UNAVAILABLE,
                         error->message);
}

static Reply ask_json(Coordinator *coordinator, const Message *question) {
    Error error;
    Message *answer = coordinator_ask(coordinator, question, MESSAGE_JSON, &error);
    if (!answer)
        return failure_of(&error, MHD_HTTP_NOT_FOUND);
    Bytes text = answer->json.text;
    Reply reply = {MHD_HTTP_OK, "application/json", memory_copy(text.data, text.size), text.size};
    message_free(answer);
    return reply;
}

static Reply answer_status(Coordinator *coordinator, const Query *query) {
    return ask_json(coordinator, &(Message){MESSAGE_STATUS, .status.job = query->job});
}

static Reply answer_logs(Coordinator *coordinator, const Query *query) {
    return ask_json(coordinator, &(Message){MESSAGE_LOGS, .logs.job = query->job});
}

static Reply answer_health(Coordinator *coordinator, const Query *query) {
    Reply status = answer_status(coordinator, query);
    free(status.body);
    return status.status == MHD_HTTP_OK ? reply_text("text/plain", string_copy("ok\n"))
                                        : reply_failure(status.status, "the coordinator does not answer");
}

static Reply answer_metrics(Coordinator *coordinator, const Query *query) {
    Reply reply = answer_status(coordinator, query);
    if (reply.status != MHD_HTTP_OK)
        return reply;
    json_t *status = json_loadb(reply.body, reply.size, 0, NULL);
    free(reply.body);
    reply = reply_text("text/plain; version=0.0.4; charset=utf-8", metrics_text(status));
    json_decref(status);
    return reply;
}

static Reply answer_picture(Coordinator *coordinator, const Query *query) {
    Error error;
    Message question = {MESSAGE_PREVIEW, .preview = {query->job, query->frame, query->side, .jpeg = true}};
    Message *answer = coordinator_ask(coordinator, &question, MESSAGE_PICTURE, &error);
    if (!answer)
        return failure_of(&error, MHD_HTTP_NOT_FOUND);
    Bytes jpeg = answer->picture.pixels;
    Reply reply = jpeg.size ? (Reply){MHD_HTTP_OK, "image/jpeg", memory_copy(jpeg.data, jpeg.size), jpeg.size}
                            : reply_failure(MHD_HTTP_NOT_FOUND, "there is no picture yet");
    message_free(answer);
    return reply;
}

static Reply answer_control(Coordinator *coordinator, const Query *query) {
    Reply job = answer_status(coordinator, query);
    if (job.status != MHD_HTTP_OK)
        return job;
    free(job.body);
    Error error;
    Message question = {MESSAGE_CONTROL, .control = {query->job, query->route->action, query->value}};
    Message *answer = coordinator_ask(coordinator, &question, MESSAGE_DONE, &error);
    if (!answer)
        return failure_of(&error, MHD_HTTP_CONFLICT);
    message_free(answer);
    return answer_status(coordinator, query);
}

static const Route ROUTES[] = {
    {HEALTH_PATH, .answer = answer_health},
    {"/metrics", .answer = answer_metrics},
    {"/api/v1/status", .answer = answer_status},
    {"", .answer = answer_status},
    {"logs", .answer = answer_logs},
    {"picture", .answer = answer_picture},
    {"pause", answer_control, .post = true, ACTION_PAUSE},
    {"resume", answer_control, .post = true, ACTION_RESUME},
    {"cancel", answer_control, .post = true, ACTION_CANCEL},
    {"retry", answer_control, .post = true, ACTION_RETRY},
    {"priority", answer_control, .post = true, ACTION_PRIORITY},
};

static const Route *find_route(const char *path, uint64_t *job) {
    const size_t prefix = strlen(JOBS_PATH);
    if (strncmp(path, JOBS_PATH, prefix) == 0 && isdigit((unsigned char)path[prefix])) {
        char *rest;
        *job = strtoull(path + prefix, &rest, 10);
        if (*rest && *rest++ != '/')
            return NULL;
        path = rest;
    }
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++)
        if (strcmp(path, route->path) == 0 && (*path != '/') == (*job != 0))
            return route;
    return NULL;
}

/* A parameter that is not given leaves `number` as it is, and that must be in range too. */
static bool read_number(const char *name, const char *text, uint64_t min, uint64_t max, uint64_t *number,
                        Error *error) {
    char *end = "";
    if (text)
        *number = strtoull(text, &end, 10);
    if (*end || end == text || *number < min || *number > max)
        return error_set(error, ERROR_INPUT, "%s must be a whole number from %llu to %llu", name,
                         (unsigned long long)min, (unsigned long long)max);
    return true;
}

static bool read_parameters(const Request *request, Query *query, Error *error) {
    if (query->route->post && query->route->action == ACTION_PRIORITY)
        return read_number("value", request->value ? request->value : "", 0, PRIORITY_MAX, &query->value,
                           error);
    return query->route->answer != answer_picture ||
           (read_number("frame", request->frame, 0, FRAME_CURRENT, &query->frame, error) &&
            read_number("side", request->side, 1, PREVIEW_MAX_SIDE, &query->side, error));
}

static Reply answer_through_cache(Api *api, const Query *query) {
    char key[REPLY_KEY_SIZE];
    snprintf(key, sizeof key, "%s %llu %u %u", query->route->path, (unsigned long long)query->job,
             (unsigned)query->frame, (unsigned)query->side);
    double start = clock_seconds();
    const Reply *cached = reply_cache_find(&api->cache, key, start);
    if (cached)
        return reply_copy(cached);
    double spent = clock_processor_seconds();
    Reply reply = query->route->answer(api->coordinator, query);
    double end = clock_seconds();
    /* Only a picture is costly. Either clock may overstate by how much: one counts the wait for a busy core,
     * and the other what other threads did meanwhile. */
    double cost =
        query->route->answer == answer_picture ? fmin(end - start, clock_processor_seconds() - spent) : 0;
    if (reply.status == MHD_HTTP_OK)
        reply_cache_keep(&api->cache, key, &reply, end, cost);
    return reply;
}

Reply api_answer(Api *api, const Request *request) {
    Query query = {.frame = FRAME_CURRENT, .side = DEFAULT_SIDE};
    query.route = find_route(request->path, &query.job);
    if (!query.route)
        return reply_failure(MHD_HTTP_NOT_FOUND, "there is no such route");
    if (query.route->post != request->post)
        return reply_failure(MHD_HTTP_METHOD_NOT_ALLOWED, request->post ? "use GET here" : "use POST here");
    Error error;
    if (!read_parameters(request, &query, &error))
        return failure_of(&error, MHD_HTTP_BAD_REQUEST);
    if (!request->post)
        return answer_through_cache(api, &query);
    reply_cache_clear(&api->cache);
    return query.route->answer(api->coordinator, &query);
}
