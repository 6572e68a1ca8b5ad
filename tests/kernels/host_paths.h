/* Whole paths through the kernels' stages, compiled as C++ with every feature. */
#pragma once

#include "kernels/launch.h"

/* Renders the work of a launch's first film, and writes its means as a result has them. */
void host_trace_film(const Launch *launch, const void *const pages[MAX_PAGES], float *means);
