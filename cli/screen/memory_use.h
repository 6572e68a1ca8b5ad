/* What takes a device's memory, from the counters in its status object. */
#pragma once

#include <jansson.h>

#include "cli/screen/terminal.h"
#include "common/base/units.h"

/* Such as "1.52 GiB, 93% textures". Empty for a device that has no frame of Sheaf's engine now. */
Figure memory_summary(const json_t *device);

/* One line with every use, for the device of that job that takes the most. Nothing if there is none. */
void memory_line_draw(const Terminal *terminal, const json_t *farm, uint64_t job);
