/* Packs a texture without loss, in the layout of TEXELS_PACKED (kernels/scene_data.h). A grey or flat image
 * shrinks several times over, and a photograph by about a third. Its blocks may lie in any pages, so it need
 * not fit one buffer. */
#pragma once

#include "common/image/image.h"
#include "worker/render/pages.h"

/* Sets the Ref of its table of blocks. Fails as section_add does. */
bool packed_texture_add(Section *section, const Image *image, Ref *ref, Error *error);
