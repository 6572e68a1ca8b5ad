/* A user's scene file, of any format that Sheaf reads, turned into Sheaf's own, checked and ready to send.
 * Errors name the file and the place in it. They are of kind ERROR_INPUT where the file is at fault. */
#pragma once

#include "client/import/importer.h"

Source *source_open(const char *path, const SourceOptions *options, Error *error);
void source_free(Source *source);
