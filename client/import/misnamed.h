/* A reader that is given another format's file can only say that it is damaged. */
#pragma once

#include "common/base/error.h"

/* For a scene that was refused, and that has an extension. If its first bytes are those of something else
 * than its extension says, that becomes the error. Returns false. */
bool explain_if_misnamed(const char *path, Error *error);
