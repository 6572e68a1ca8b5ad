/* SketchUp, and the collections that were made with it, write a face twice, once for each of its sides. Were
 * both drawn from both sides, the picture would be a speckled mixture of the two. */
#pragma once

#include "client/import/mesh/model.h"

/* Marks each face for which another has the same places in the opposite order. Two sides may have been
 * cut into triangles differently, so flat patches of faces are then compared by their outlines. */
void model_mark_twins(Model *model);
