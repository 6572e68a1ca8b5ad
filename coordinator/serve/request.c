#include "coordinator/serve/request.h"

#include <stdarg.h>
#include <stdio.h>

Request *request_new(Sessions *sessions, Session *session, Message *message) {
    Request *request = NEW(Request);
    *request = (Request){sessions, session_retain(session), message, .references = 1};
    session->open_requests++;
    return request;
}

Request *request_retain(Request *request) {
    request->references++;
    return request;
}

void request_release(Request *request) {
    if (--request->references)
        return;
    /* A thread that asks in this process waits without a timeout, so it must get some answer. */
    if (request->session->asker)
        request_fail(request, ERROR_UNREACHABLE, "the coordinator has stopped");
    if (request->job)
        job_entry_release(request->job);
    request->session->open_requests--;
    session_release(request->session);
    message_free(request->message);
    free(request);
}

void request_answer(Request *request, Message *message) {
    message->request = request->message->request;
    if (!request->answered)
        sessions_send(request->sessions, request->session, message);
    request->answered = true;
}

void request_fail(Request *request, ErrorKind kind, const char *format, ...) {
    Reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    request_answer(request, &(Message){MESSAGE_FAILURE, .failure = {kind, reason.text}});
}
