#include "coordinator/serve/router.h"

/* Several times a transfer's window: one that failed may leave its own behind. */
enum { MAX_OPEN_REQUESTS = 128 };

struct Router {
    Sessions *sessions;
    JobLoader *loader;
    const Route *routes[MESSAGE_UNKNOWN];
    void *services[MESSAGE_UNKNOWN];
};

Router *router_new(Sessions *sessions, JobLoader *loader) {
    Router *self = NEW(Router);
    *self = (Router){sessions, .loader = loader};
    return self;
}

void router_free(Router *self) {
    free(self);
}

void router_add(Router *self, const Route *routes, size_t count, void *service) {
    for (const Route *route = routes; route < routes + count; route++) {
        self->routes[route->type] = route;
        self->services[route->type] = service;
    }
}

static void follow(Router *self, const Route *route, Request *request) {
    const char *fields = (const char *)request->message;
    void *service = self->services[route->type];
    if (route->token_at)
        request->token = *(const Hash *)(fields + route->token_at);
    if (route->job_at)
        job_loader_with(self->loader, request, *(const uint64_t *)(fields + route->job_at), route->handler,
                        service);
    else
        route->handler(service, request);
}

void router_take(Router *self, Request *request) {
    Session *session = request->session;
    MessageType type = request->message->type;
    if (type == MESSAGE_UNKNOWN) {
        if (request->message->request)
            request_fail(request, ERROR_FAILED, "the coordinator is too old for this: upgrade it");
    } else if (!self->routes[type]) {
        sessions_end(self->sessions, session, "a message that only a coordinator sends");
    } else if (!(message_senders(type) & session->roles)) {
        request_fail(request, ERROR_UNREACHABLE, "the %s key is refused for '%s': use %s.key",
                     role_name(session->roles), message_name(type), role_name(message_senders(type)));
    } else if (self->routes[type]->after_join && !session->worker) {
        sessions_end(self->sessions, session, "a worker that has not joined");
    } else if (session->open_requests > MAX_OPEN_REQUESTS) {
        sessions_end(self->sessions, session, "too many requests at once");
    } else {
        follow(self, self->routes[type], request);
    }
}
