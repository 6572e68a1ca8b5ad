/* What --profile shows: each device's time and queue occupancy, by stage. */
#pragma once

#include <jansson.h>

/* On standard error. It takes the "profile" of a job's status, and prints nothing for NULL. */
void profile_print(const json_t *profile);
