/* Recognises the lamps that Blender's glTF exporter wrote, whose unit is seldom the one that suits the rest
 * of the file: it converts lamps in one of three ways, leaves emission alone, and does not say which way. */
#pragma once

#include "client/import/gltf/document.h"

/* What gives the lamps the brightness that they had in Blender, or 0 where they did not come from there. */
double blender_lamp_scale(const Document *document);

/* What the keys of a lamp's intensity must be multiplied by. The exporter divides a point or spot lamp's
 * power among all directions, but as of Blender 5.2 does not do so for its keys. */
double blender_key_scale(const Document *document, const json_t *lamp, const float *keys, size_t count);
