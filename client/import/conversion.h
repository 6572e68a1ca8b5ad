/* Turning another format into glTF. A converter runs in a child process, so that a crash in it costs only a
 * message, and works in a temporary folder. There it leaves CONVERTED_SCENE and CONVERSION_REPORT:
 *
 *     {"error": "why", "bad_input": true}   or   {"warnings": ["..."], "files": [...], "defaults": {...}}
 *
 * Only a .blend has "defaults", with the fields of SourceDefaults, and then the other CONVERTED_ files too.
 * "files" has a "path", absolute or within the folder, and a "kind" of file_kind.h for each other file whose
 * content can have reached the result. The parent judges them before it uses any of it. */
#pragma once

#include <jansson.h>

#include "client/import/importer.h"

#define CONVERTED_SCENE "scene.gltf"
#define CONVERTED_WORLD "world.exr"
#define CONVERTED_GRADE "grade"
#define CONVERTED_VIEW_TABLE "view-table"
#define CONVERSION_REPORT "report.json"

typedef struct Converter {
    const char *name;
    /* Runs in the child, in the folder. `path` is absolute. It returns the report, unless it hands over to a
     * program that writes one. */
    json_t *(*convert)(const char *path, const SourceOptions *options);
    /* The child starts this program afresh before it converts. A mere fork would inherit the locks and thread
     * pools of the libraries that other threads are in, without the threads, and wait on them for ever. */
    bool restarts;
} Converter;

/* Gives the report, if it is not an error. */
json_t *conversion_run(const Converter *converter, const char *path, const SourceOptions *options,
                       const char *folder, Error *error);

/* For a converter that restarts, from a constructor, which glibc gives the program's arguments. In such a
 * child this converts and never returns. In any other process it does nothing. */
void conversion_resume(const Converter *converter, int count, char **words);

json_t *report_error(const Error *error);

/* A string for a report, whatever bytes the arguments hold. */
json_t *report_text(const char *format, ...) PRINTF_LIKE(1);
