/* A reader that is given another format's file can only say that it is damaged. */
#pragma once

#include "common/base/error.h"

/* For a scene that was refused, and that has an extension. If its first bytes are those of another format,
 * the error says that first. Returns false. */
bool explain_if_misnamed(const char *path, Error *error);
