#include "coordinator/serve/rekeying.h"

struct Rekeying {
    const char *folder;
    const Scheduler *scheduler;
    Sessions *sessions;
    FarmKeys *keys;
    Tasks *tasks;
    bool replacing_key;
};

typedef struct Replacing {
    Task task;
    FarmKey old, key;
} Replacing;

static void save_key(Task *task, const Storage *storage) {
    const Replacing *replacing = (Replacing *)task;
    if (!key_save(&replacing->key, storage->folder, &task->error))
        key_save(&replacing->old, storage->folder, &(Error){0});
}

static void key_saved(Task *task) {
    Rekeying *self = task->owner;
    const FarmKey *key = &((Replacing *)task)->key;
    self->replacing_key = false;
    if (task->error.kind)
        return;
    *keys_of_role(self->keys, key->role) = *key;
    listener_admit(&self->sessions->listener, self->keys);
    log_info("the %s key has been replaced", role_name(key->role));
    char *path = key_path(self->folder, key->role);
    request_answer(task->request, &(Message){MESSAGE_DONE, .done = {path}});
    free(path);
    sessions_end_all(self->sessions, key->role);
}

static void serve_replace_key(void *service, Request *request) {
    static const TaskType TYPE = {save_key, key_saved, TRY_BRIEFLY};
    Rekeying *self = service;
    Role role = request->message->replace_key.role;
    if ((role != ROLE_ADMIN && role != ROLE_WORKER) || self->scheduler->closed) {
        request_fail(request, ERROR_INPUT, "there is no such key");
    } else if (self->replacing_key) {
        request_fail(request, ERROR_FAILED, "a key is being replaced just now: try again");
    } else {
        Replacing *replacing = NEW(Replacing);
        replacing->old = *keys_of_role(self->keys, role);
        replacing->key = key_renewed(&replacing->old);
        self->replacing_key = true;
        tasks_start(self->tasks, &replacing->task,
                    (Task){&TYPE, QUEUE_PIXELS, .owner = self, .request = request});
    }
}

Rekeying *rekeying_new(Router *router, const char *folder, const Scheduler *scheduler, Sessions *sessions,
                       FarmKeys *keys, Tasks *tasks) {
    static const Route ROUTES[] = {
        {MESSAGE_REPLACE_KEY, .handler = serve_replace_key},
    };
    Rekeying *self = NEW(Rekeying);
    *self = (Rekeying){
        .folder = folder, .scheduler = scheduler, .sessions = sessions, .keys = keys, .tasks = tasks};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void rekeying_free(Rekeying *self) {
    free(self);
}
