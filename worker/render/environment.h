/* The light from far away, made ready for sampling. Strength and rotation are applied per frame, so one
 * environment serves any number of scenes and jobs. It never changes, and any thread may hold a reference. */
#pragma once

#include "common/base/error.h"
#include "common/image/image.h"

typedef struct Environment Environment;

/* `map` is equirectangular with at least three channels, and is copied. */
Environment *environment_from_map(const FloatImage *map, Error *error);
Environment *environment_studio(Error *error);

/* The studio as a map of three channels. */
FloatImage environment_studio_map(void);

Environment *environment_retain(Environment *environment);
void environment_release(Environment *environment);
