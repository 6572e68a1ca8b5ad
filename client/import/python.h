/* The importers in python/sheaf/importers. Each runs as a converter of conversion.h, in SHEAF_PYTHON or else
 * the system's Python, and leaves a .sheaf file. Its report may have the file's "fps", and
 * "holds_one_variant". */
#pragma once

#include "client/import/importer.h"

/* Fetches their libraries with pip, which prints what it has to say. */
bool python_install_libraries(Error *error);
