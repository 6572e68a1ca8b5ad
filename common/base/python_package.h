/* The package python/sheaf is embedded in the binary, so it is always the one that this build expects. */
#pragma once

#include "common/base/error.h"

/* Writes it into a temporary folder, as sheaf/. */
bool python_package_write(const char *folder, Error *error);
