/* What `info` and `status` say of an engine. A scene's JSON and a job's have the same keys for it. */
#pragma once

#include <jansson.h>

#include "cli/screen/terminal.h"
#include "common/base/units.h"

/* "Sheaf", "Cycles 5.2", or "EEVEE" for a job that takes any version. */
Figure engine_title(const json_t *object);

/* A line each for the first `max` of a list, and one that counts the rest. `label` stands before the first,
 * in a margin of that `width`. Gives the number of lines. */
int engine_lines_draw(const Terminal *terminal, const char *label, int width, const json_t *lines,
                      size_t max);
