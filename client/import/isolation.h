/* Runs one of the importers in C in a child process, so that a crash in it, or in a library that it calls,
 * costs only a message. The child is this program, started afresh.
 *
 * Such an importer need only give its source a bundle by bundle_take_unchecked, with any warnings. The parent
 * judges again each file that it took, and checks and summarises the scene. Assets that lie in the user's
 * files are not copied. */
#pragma once

#include "client/import/conversion.h"

/* For a Converter's `convert`: runs the importer in the child, and gives the report. */
json_t *isolation_run(Importer *importer, const char *path, const SourceOptions *options);

/* For that Converter's `finish`. */
bool isolation_finish(Source *source, const Conversion *conversion, Error *error);
