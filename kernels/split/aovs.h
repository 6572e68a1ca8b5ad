/* What the kernels write to each AOV that --aov names in common/job/film_channels.h. Where nothing is
 * written, it is 0. */
#pragma once

#include "kernels/split/surface_passes.h"

INLINE bool wants_aovs(const KernelGlobals *kg, const Path *path) {
    return HAS(EXTRAS) && kg->launch->film.channels > RGBA_CHANNELS && path_is_unscattered(path) &&
           !path_is_caught(path);
}

/* For the first surface that stops a camera ray. `colour` is its base colour. */
INLINE void aovs_write_first_hit(const KernelGlobals *kg, const Path *path, float3 position, float3 normal,
                                 float3 colour) {
    film_write(kg, path, AOV_ALBEDO, colour);
    film_write(kg, path, AOV_NORMAL, normal);
    film_write(kg, path, AOV_DEPTH, FLOAT3(depth_of(kg, path, position)));
    passes_meet_standard_surface(kg, path, position, normal, colour);
}
