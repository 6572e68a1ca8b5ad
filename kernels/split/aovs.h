/* What the kernels write to each AOV of common/job/film_channels.h. Where nothing is written, it is 0. */
#pragma once

#include "kernels/material/bsdf.h"
#include "kernels/material/vertex.h"
#include "kernels/split/film.h"

/* For the first surface that a camera ray meets. `colour` is its base colour. */
INLINE void aovs_write_first_hit(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                                 const Bsdf *bsdf, float3 colour) {
    const Lens *lens = &kg->scene->lens;
    film_write(kg, path, AOV_ALBEDO, colour);
    film_write(kg, path, AOV_NORMAL, bsdf->normal);
    film_write(kg, path, AOV_DEPTH,
               FLOAT3(dot3(vertex->position - VECTOR(lens->position), VECTOR(lens->forward))));
}
