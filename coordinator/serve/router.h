/* Checks who may ask what, and gives each request to the service that has added a route for it. */
#pragma once

#include "coordinator/serve/job_loader.h"

typedef struct Route {
    MessageType type;
    Handler *handler;
    size_t job_at;   /* where the message has the id of a job that must be in memory first; else 0 */
    size_t token_at; /* where it has the token that its job must have; else 0 */
    bool after_join; /* only a worker that has joined may send it, and it is not answered */
} Route;

/* For a route, given its message's member of Message. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TOKEN_IN(member) .token_at = offsetof(Message, member.token)
#define JOB_IN(member) .job_at = offsetof(Message, member.job), TOKEN_IN(member)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct Router Router;

Router *router_new(Sessions *sessions, JobLoader *loader);
void router_free(Router *self);

/* The routes are borrowed. Their handlers are called with `service`. */
void router_add(Router *self, const Route *routes, size_t count, void *service);

void router_take(Router *self, Request *request);
