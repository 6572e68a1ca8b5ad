/* Cuts the boxes of long or slanting items into several tighter ones before a tree is built over them (Karras
 * and Aila 2013, "Fast parallel construction of high-quality bounding volume hierarchies", section 4).
 * Embree's own spatial splits take ten times as long, and abort on some flat meshes. */
#pragma once

#include "worker/render/bvh_input.h"

typedef void FragmentSink(void *context, uint32_t item, const Bounds *box);

/* Gives `sink` every item that has a box, whole or in fragments: at most `extra` more boxes than items. */
void presplit(const BvhInput *input, size_t extra, FragmentSink *sink, void *context);
