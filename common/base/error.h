/* The one error type. A function that can fail takes an `Error *` last and returns false or NULL.
 * Whoever meets the cause words it, in one line; callers add where it happened. Only cli/ prints it. */
#pragma once

#include <stdbool.h>

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_FAILED,      /* none of the kinds below */
    ERROR_INPUT,       /* bad usage, settings or scene: it would fail on any machine */
    ERROR_UNREACHABLE, /* no coordinator, or it refused the key */
    ERROR_CANCELLED,
    ERROR_TIMEOUT,
    ERROR_DISK,           /* a read or write failed; it may work later */
    ERROR_DEVICE,         /* a device or its driver is at fault; another may do better */
    ERROR_TOO_LARGE,      /* the scene does not fit this device; it may fit one with more memory */
    ERROR_HOST_TOO_SMALL, /* it does not fit this machine's memory or disk; it may fit another's */
    ERROR_NO_ROOM,        /* it would fit, but others hold the memory or the disk; it may fit later */
} ErrorKind;

/* The library's users know it by this tag, through client/sheaf.h. */
typedef struct SheafError {
    ErrorKind kind;
    char message[512]; /* printable, whatever input it quotes */
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* All three return false, for `return error_set(...)`. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* "<text>: <what errno means>". */
bool error_from_errno(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Puts "<text>: " before the message and keeps the kind. */
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* The analyser sees one file at a time, and would follow each of them into success. */
#ifdef __clang_analyzer__
#define error_set(...) (error_set(__VA_ARGS__), false)
#define error_from_errno(...) (error_from_errno(__VA_ARGS__), false)
#define error_prefix(...) (error_prefix(__VA_ARGS__), false)
#endif
