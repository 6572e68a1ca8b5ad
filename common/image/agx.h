/* AgX, Blender's default view transform, for an sRGB screen and with no look. */
#pragma once

#include "common/image/view_table.h"

/* The first call computes it. Any thread may call this. */
const ViewTable *agx_table(void);
