/* Says why a scene would come out with nothing in its picture. Only common/scene/ includes this. */
#pragma once

#include "common/scene/arrangement.h"
#include "common/scene/loading.h"

/* Warns, with the first cause, if none of the scene's triangles and curves can be seen. `arrangement` is the
 * scene at rest, and what an animation or a shader might yet bring into view counts as seen. It stops at the
 * first thing that is, so an ordinary scene costs next to nothing. */
void visibility_check(const Loading *loading, const Arrangement *arrangement);
