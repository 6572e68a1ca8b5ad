/* Imports a file by way of a converter of conversion.h, in a temporary folder. That is gone on return, unless
 * the source has a converter that goes on. */
#pragma once

#include "client/import/conversion.h"

/* As an Importer. */
bool import_converted(Source *source, const Converter *converter, const char *path,
                      const SourceOptions *options, Error *error);
