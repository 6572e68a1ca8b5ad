/* Writes a scene's grids of voxels as the trees of kernels/grid/layout.h. */
#pragma once

#include "common/scene/volume.h"
#include "worker/render/pages.h"

/* Sets a Ref for each grid, in the order of SceneVolume.first_grid. Fails as section_add does, and names the
 * volume. */
bool grid_trees_add(Section *section, const Volumes *volumes, Ref *refs, Error *error);

/* Makes a key depend on all that the trees do. */
void grid_trees_key(const Volumes *volumes, Hash *key);
