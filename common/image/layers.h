/* A frame's layers and passes, as a worker's Blender sends them: an OpenEXR file in memory, in one part or in
 * several, whose channels have Blender's names, such as "ViewLayer.Depth.Z". picture.h puts them into an EXR.
 *
 * Nothing in the file is trusted. It must have its frame's size, and is decoded a strip at a time. */
#pragma once

#include "common/image/picture.h"

/* Every pass of Cycles on ten view layers is about a thousand channels. */
enum { LAYERS_MAX_CHANNELS = 2048 };
/* Pixels times channels: 16 GiB of floats, or 500 channels of a 4K frame. */
#define LAYERS_MAX_VALUES (UINT64_C(1) << 32)

/* Where a ViewTable cannot stand for a scene's colour management, Blender applies that itself, and the
 * channels with this prefix hold the result: the screen's light, premultiplied, which only the sRGB curve has
 * yet to encode. python/sheaf/blender/shown.py makes them. They are left out of an EXR. */
#define LAYERS_SHOWN "sheaf:shown."
