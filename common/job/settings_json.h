/* Settings as JSON, for an image's header and for Blender. */
#pragma once

#include <jansson.h>

#include "common/job/settings.h"

/* An object of every row of SETTINGS_TABLE. A flag or a single number is JSON's own, and any other its text.
 */
json_t *settings_json(const Settings *settings);
