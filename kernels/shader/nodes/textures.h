/* Procedural textures. Each draws Blender's pattern, point for point. */
#pragma once

#include "kernels/shader/textures/gabor.h"
#include "kernels/shader/textures/noise.h"
#include "kernels/shader/textures/patterns.h"
#include "kernels/shader/textures/voronoi.h"
