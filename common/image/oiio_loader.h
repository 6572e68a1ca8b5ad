/* Loads oiio/plugin.h, once. It lies beside the program in a build, and in lib/sheaf once installed. */
#pragma once

#include "common/image/oiio/plugin.h"

/* NULL where it cannot be loaded. Any thread may call this. */
const OiioPlugin *oiio_load(Error *error);
