#include "common/base/version.h"
#include "common/image/oiio/plugin.h"

#define OIIO_ADDRESS(name) oiio_##name,

const OiioPlugin SHEAF_OIIO_PLUGIN = {SHEAF_VERSION, OIIO_FUNCTIONS(OIIO_ADDRESS)};
