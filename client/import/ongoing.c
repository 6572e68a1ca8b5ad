#include "client/import/ongoing.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/folders.h"

struct Ongoing {
    const Converter *converter;
    char *folder;
    pthread_t parent;
    pid_t child; /* 0 once it has been reaped */
    atomic_bool has_exited;
};

typedef struct Start {
    Ongoing *ongoing;
    const char *path;
    const SourceOptions *options;
    int socket;
    Error *error;
    pthread_barrier_t done;
} Start;

/* A converter dies with the thread that has started it, and the caller's may end first. This one leaves the
 * child unreaped, so that its id cannot become another's while it may still be killed. */
static void *parent_the_child(void *context) {
    Start *start = context;
    Ongoing *self = start->ongoing;
    pid_t child = self->child = conversion_start(self->converter, start->path, start->options, self->folder,
                                                 start->socket, start->error);
    pthread_barrier_wait(&start->done);
    while (child && waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    self->has_exited = true;
    return NULL;
}

Ongoing *ongoing_start(const Converter *converter, const char *path, const SourceOptions *options,
                       const char *folder, int socket, Error *error) {
    Ongoing *self = NEW(Ongoing);
    self->converter = converter;
    self->folder = string_copy(folder);
    Start start = {self, path, options, socket, .error = error};
    pthread_barrier_init(&start.done, NULL, 2);
    if (pthread_create(&self->parent, NULL, parent_the_child, &start) != 0)
        abort();
    pthread_barrier_wait(&start.done);
    pthread_barrier_destroy(&start.done);
    if (self->child)
        return self;
    pthread_join(self->parent, NULL);
    free(self->folder);
    free(self);
    return NULL;
}

static void stop(Ongoing *self) {
    if (!self->has_exited)
        kill(self->child, SIGKILL);
    if (self->child)
        json_decref(ongoing_end(self, &(Error){0}));
}

void ongoing_free(Ongoing *self) {
    stop(self);
    free(self->folder);
    free(self);
}

void ongoing_discard(Ongoing *self) {
    if (!self)
        return;
    stop(self);
    folder_remove(self->folder);
    ongoing_free(self);
}

const char *ongoing_folder(const Ongoing *self) {
    return self->folder;
}

bool ongoing_is_pending(const Ongoing *self, const char *path) {
    return !self->has_exited && access(path, F_OK) != 0;
}

json_t *ongoing_end(Ongoing *self, Error *error) {
    pthread_join(self->parent, NULL);
    json_t *report = conversion_end(self->converter, self->child, self->folder, error);
    self->child = 0;
    return report;
}
