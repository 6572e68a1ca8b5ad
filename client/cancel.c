#include "client/cancel.h"

#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/log.h"
#include "common/base/memory.h"

struct SheafCancel {
    atomic_bool raised, has_cause;
    Error cause;
    const SheafCancel *parent;
    int event;
    int either; /* with a parent: an epoll set, which is readable while our event or the parent's is */
};

static int checked(int result) {
    if (result < 0) {
        log_error("out of file descriptors");
        abort();
    }
    return result;
}

SheafCancel *cancel_new_within(const SheafCancel *parent) {
    SheafCancel *self = NEW(SheafCancel);
    self->parent = parent;
    self->event = checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (parent) {
        struct epoll_event readable = {.events = EPOLLIN};
        self->either = checked(epoll_create1(EPOLL_CLOEXEC));
        checked(epoll_ctl(self->either, EPOLL_CTL_ADD, self->event, &readable));
        checked(epoll_ctl(self->either, EPOLL_CTL_ADD, cancel_descriptor(parent), &readable));
    }
    return self;
}

SheafCancel *sheaf_cancel_new(void) {
    return cancel_new_within(NULL);
}

void sheaf_cancel_free(SheafCancel *self) {
    if (!self)
        return;
    if (self->parent)
        close(self->either);
    close(self->event);
    free(self);
}

void sheaf_cancel_request(SheafCancel *self) {
    self->raised = true;
    eventfd_write(self->event, 1);
}

void sheaf_cancel_reset(SheafCancel *self) {
    eventfd_read(self->event, &(eventfd_t){0});
    self->raised = false;
}

void cancel_with_cause(SheafCancel *self, const Error *cause) {
    self->cause = *cause;
    self->has_cause = true;
    sheaf_cancel_request(self);
}

bool cancel_check(const SheafCancel *self, Error *error) {
    if (!self)
        return true;
    if (self->has_cause) {
        *error = self->cause;
        return false;
    }
    return self->raised ? error_set(error, ERROR_CANCELLED, "interrupted")
                        : cancel_check(self->parent, error);
}

bool sheaf_cancel_sleep(const SheafCancel *self, double seconds, SheafError *error) {
    int milliseconds = (int)fmax(0, fmin(seconds * 1000, INT_MAX));
    poll(&(struct pollfd){.fd = cancel_descriptor(self), .events = POLLIN}, 1, milliseconds);
    return cancel_check(self, error);
}

int cancel_descriptor(const SheafCancel *self) {
    return !self ? -1 : self->parent ? self->either : self->event;
}

const _Atomic bool *cancel_own_flag(const SheafCancel *self) {
    return self ? &self->raised : NULL;
}
