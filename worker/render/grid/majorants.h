/* Makes the coarse grid of majorants over which a medium that varies is tracked (kernels/grid/majorants.h).
 *
 * A graph may do anything with a point, so the bounds come from running it: on a jittered lattice, and
 * between the least and the greatest voxel of each small block of each grid. They are true bounds for a graph
 * that rises or falls with one linearly blended grid. For any other they are estimates, and tracking must
 * bear a value beyond them. They depend on neither the device nor the number of threads. */
#pragma once

#include "common/scene/volume.h"
#include "worker/render/pages.h"

/* The greatest channel of each. */
typedef struct MediumSample {
    float extinction, emission;
} MediumSample;

/* Many threads call it at once, with positions in the space of the box. */
typedef MediumSample MediumProbe(const void *context, const float position[3]);

/* `volume` is NULL for a medium without grids; otherwise the box is in its object's space. Nothing is added
 * to the section until the last probe has returned. Fails as section_add does. */
bool majorants_add(Section *section, Box bounds, const SceneVolume *volume, MediumProbe *probe,
                   const void *context, Ref *ref, Error *error);
