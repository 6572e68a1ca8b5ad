#include "client/farm/feeder.h"

#include <float.h>
#include <pthread.h>

#include "client/cancel.h"
#include "client/farm/submission.h"

struct Feeder {
    SheafJob *job;
    pthread_t thread;
    SheafCancel *cancel; /* within the farm's */
    SheafCancel *ended;  /* raised once the two below are set */
    bool has_sent_all;
    Error error;
    _Atomic uint64_t bytes_sent;
};

static void note_bytes_sent(void *feeder, uint64_t bytes) {
    ((Feeder *)feeder)->bytes_sent = bytes;
}

static void *feed(void *context) {
    Feeder *self = context;
    Connection *connection =
        farm_connect(&self->job->farm->key, PATIENCE_LATER, PATIENCE_LATER, self->cancel);
    SheafObserver observer = {self, .interval = DBL_MIN, .sent = note_bytes_sent};
    self->has_sent_all = farm_send_rest(self->job, connection, self->cancel, &observer, &self->error);
    connection_free(connection);
    sheaf_cancel_request(self->ended);
    return NULL;
}

Feeder *feeder_start(SheafJob *job) {
    Feeder *self = NEW(Feeder);
    self->job = job;
    self->cancel = cancel_new_within(job->farm->cancel);
    self->ended = sheaf_cancel_new();
    if (pthread_create(&self->thread, NULL, feed, self) != 0)
        abort();
    return self;
}

uint64_t feeder_bytes_sent(const Feeder *self) {
    return self->bytes_sent;
}

bool feeder_wait(Feeder *self, double seconds) {
    return !sheaf_cancel_sleep(self->ended, seconds, &(Error){0});
}

void feeder_interrupt(Feeder *self) {
    sheaf_cancel_request(self->cancel);
}

bool feeder_end(Feeder *self, Error *error) {
    pthread_join(self->thread, NULL);
    bool has_sent_all = self->has_sent_all;
    if (!has_sent_all)
        *error = self->error;
    sheaf_cancel_free(self->ended);
    sheaf_cancel_free(self->cancel);
    free(self);
    return has_sent_all;
}
