/* Imports a file by way of a converter of conversion.h, in a temporary folder that is gone on return. */
#pragma once

#include "client/import/conversion.h"

/* As an Importer. */
bool import_converted(Source *source, const Converter *converter, const char *path,
                      const SourceOptions *options, Error *error);
