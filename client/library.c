/* The public faces of what common/base provides: the version, errors and the log. */
#include "client/sheaf.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/version.h"

const char *sheaf_version(void) {
    return SHEAF_VERSION;
}

void sheaf_free(void *memory) {
    free(memory);
}

SheafError *sheaf_error_new(void) {
    return NEW(Error);
}

void sheaf_error_free(SheafError *self) {
    free(self);
}

/* The other kinds tell a scheduler where to try next, which is nothing to a client. */
SheafErrorKind sheaf_error_kind(const SheafError *self) {
    switch (self->kind) {
    case ERROR_NONE:
        return SHEAF_ERROR_NONE;
    case ERROR_INPUT:
        return SHEAF_ERROR_INPUT;
    case ERROR_UNREACHABLE:
        return SHEAF_ERROR_UNREACHABLE;
    case ERROR_CANCELLED:
        return SHEAF_ERROR_CANCELLED;
    default:
        return SHEAF_ERROR_FAILED;
    }
}

const char *sheaf_error_message(const SheafError *self) {
    return self->message;
}

typedef struct LogListener {
    SheafLogCallback *callback;
    void *context;
} LogListener;

static void pass_line_on(void *context, LogLevel level, const char *line) {
    static const SheafLogLevel LEVELS[] = {[LOG_LEVEL_INFO] = SHEAF_LOG_INFO,
                                           [LOG_LEVEL_WARNING] = SHEAF_LOG_WARNING,
                                           [LOG_LEVEL_ERROR] = SHEAF_LOG_ERROR};
    const LogListener *listener = context;
    listener->callback(listener->context, LEVELS[level], line);
}

void sheaf_log_set_callback(SheafLogCallback *callback, void *context) {
    static LogListener listener;
    log_set_sink(NULL, NULL); /* so that no other thread reads the listener while it changes */
    listener = (LogListener){callback, context};
    if (callback)
        log_set_sink(pass_line_on, &listener);
}
