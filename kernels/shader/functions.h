/* The functions of the nodes, family by family, as nodes.h has their rows. */
#pragma once

#include "kernels/shader/nodes/attributes.h"
#include "kernels/shader/nodes/bsdfs.h"
#include "kernels/shader/nodes/colours.h"
#include "kernels/shader/nodes/conversions.h"
#include "kernels/shader/nodes/emitters.h"
#include "kernels/shader/nodes/geometry.h"
#include "kernels/shader/nodes/image.h"
#include "kernels/shader/nodes/light.h"
#include "kernels/shader/nodes/math.h"
#include "kernels/shader/nodes/mix.h"
#include "kernels/shader/nodes/normals.h"
#include "kernels/shader/nodes/probes.h"
#include "kernels/shader/nodes/ramps.h"
#include "kernels/shader/nodes/surface.h"
#include "kernels/shader/nodes/textures.h"
#include "kernels/shader/nodes/vectors.h"
