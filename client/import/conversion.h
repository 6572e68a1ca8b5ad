/* Turning another format into one that Sheaf reads. A converter runs in a child process, so that a crash in
 * it costs only a message, and works in a temporary folder. There it leaves its result and CONVERSION_REPORT:
 *
 *     {"error": "why", "bad_input": true}   or   {"warnings": ["..."], "files": [...], ...}
 *
 * "files" has a "path", absolute or within the folder, and a "kind" of file_kind.h for each other file whose
 * content can have reached the result. The parent judges them before it uses any of it.
 *
 * Where the options ask for parts, it may leave CONVERSION_EARLY_REPORT as soon as its result has the first
 * frame, and go on as ongoing.h says. That report lists the files of all the frames. */
#pragma once

#include <jansson.h>

#include "client/import/importer.h"

#define CONVERSION_REPORT "report.json"
#define CONVERSION_EARLY_REPORT "early-report.json"

/* What a converter has left. */
typedef struct Conversion {
    const char *path, *folder; /* the user's file, as they named it, and the temporary folder */
    const SourceOptions *options;
    json_t *report;
    const SceneFile **files; /* one for each of the report's */
} Conversion;

typedef struct Converter {
    const char *name;
    /* Runs in the child, in the folder. `path` is absolute. It returns the report, unless it hands over to a
     * program that writes one. */
    json_t *(*convert)(const char *path, const SourceOptions *options);
    /* The child starts this program afresh before it converts. A mere fork would inherit the locks and thread
     * pools of the libraries that other threads are in, without the threads, and wait on them for ever. */
    bool restarts;
    /* Optional. Runs in the parent while the child works, and answers it until it has gone. The other end of
     * the socket is the child's standard input. */
    void (*serve)(Source *source, int socket);
    /* Runs in the parent, and gives the source its bundle. */
    bool (*finish)(Source *source, const Conversion *conversion, Error *error);
} Converter;

/* Gives the child, which does not outlive the calling thread; or 0. `socket` is its end, or -1. */
pid_t conversion_start(const Converter *converter, const char *path, const SourceOptions *options,
                       const char *folder, int socket, Error *error);

/* Waits for the child, and gives its report if that is not an error. */
json_t *conversion_end(const Converter *converter, pid_t child, const char *folder, Error *error);

/* For a converter that restarts, from a constructor, which glibc gives the program's arguments. In such a
 * child this converts and never returns. In any other process it does nothing. */
void conversion_resume(const Converter *converter, int count, char **words);

json_t *report_error(const Error *error);

/* A string for a report, whatever bytes the arguments hold. */
json_t *report_text(const char *format, ...) PRINTF_LIKE(1);
