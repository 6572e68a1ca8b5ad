/* Runs a volume's graph on the host, with the kernels' own interpreter. */
#pragma once

#include <stdbool.h>

#include "kernels/volume/data.h"

typedef struct VolumeView {
    SceneData scene; /* only its graphs and textures */
    const void *pages[MAX_PAGES];
    const Volume *volume;
    bool reads_ray; /* its graph may give each kind of ray another medium */
} VolumeView;

/* Sets the coefficients of a medium that is the same everywhere. Returns false, and sets nothing, where it
 * has more than one phase function. */
bool volume_probe_uniform(const VolumeView *view, Volume *volume);

/* The greatest extinction and emission, of any colour and for any ray, at a position in the object's space.
 */
void volume_probe(const VolumeView *view, const float position[3], float *extinction, float *emission);
