/* Recognises the lamps that Blender's glTF exporter wrote, whose unit is seldom the one that suits the rest
 * of the file: it converts lamps in one of three ways, leaves emission alone, and does not say which way. */
#pragma once

#include "client/import/gltf/document.h"

/* What gives the lamps the brightness that they had in Blender, or 0 where they did not come from there. */
double blender_lamp_scale(const Document *document);
