/* A message that is owed an answer. It lasts while anyone holds a reference, and is answered at most once. */
#pragma once

#include "coordinator/port/sessions.h"
#include "coordinator/serve/job_table.h"

typedef struct Request {
    Sessions *sessions;
    Session *session;
    Message *message;
    JobEntry *job; /* the one that it names, with a reference */
    Hash token;    /* that this job must have; all zeros for any */
    unsigned references;
    bool answered;
} Request;

/* Most of them answer, now or from a task. `service` is whoever the handler belongs to. */
typedef void Handler(void *service, Request *request);

/* Takes the message. */
Request *request_new(Sessions *sessions, Session *session, Message *message);
Request *request_retain(Request *request);
void request_release(Request *request);

void request_answer(Request *request, Message *message);
void request_fail(Request *request, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
