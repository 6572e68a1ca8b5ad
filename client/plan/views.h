/* The file that --views names: a JSON object of poses by name, or a list of poses that each have a "name".
 * A pose has an "eye", and may have a "target", a "fov" and "relative". */
#pragma once

#include "common/job/job.h"

/* Adds the poses to `views`, and the file's fingerprint to `inputs`. Errors are ERROR_INPUT, and name the
 * file and the pose. */
bool views_read(const char *path, double default_fov, Views *views, Hashes *inputs, Error *error);
