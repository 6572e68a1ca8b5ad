/* Notes from any thread. They go nowhere until the program names a sink, which decides how they look. */
#pragma once

#include "common/base/error.h"

typedef enum LogLevel { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR } LogLevel;

/* Called under a lock, with one line that holds no control characters. */
typedef void LogSink(void *context, LogLevel level, const char *line);

void log_set_sink(LogSink *sink, void *context);
void log_write(LogLevel level, const char *format, ...) PRINTF_LIKE(2);

#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
