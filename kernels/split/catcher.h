/* Shadow catchers, which show on a transparent film only as the shadow that the rest of the scene casts.
 *
 * Of the samples that meet one, the even ones go on as usual and the odd ones see nothing but catchers and
 * lights. The shadow is what the first half's light lacks of the second's (film_caught_shadow). Each two
 * samples share their random numbers from there on, so where there is no shadow there is little noise. */
#pragma once

#include "kernels/shader/point.h"
#include "kernels/split/film.h"

/* Far above any job's samples, so that a shared sample is never the first, which some AOVs keep. */
#define SHARED_SAMPLES 0x40000000u

INLINE bool meets_catcher(const KernelGlobals *kg, const Path *path, const ShaderPoint *point) {
    return kg->launch->film.catcher && path_sees_backdrop(path) &&
           !(point->instance->flags & (INSTANCE_CATCHES_NOTHING | INSTANCE_HOLDOUT));
}

/* What the path has gathered so far lies before the catcher, and so is part of the picture. */
INLINE void catch_path(const KernelGlobals *kg, Path *path) {
    const FilmData *data = &kg->launch->film;
    GLOBAL int64_t *sums = film_sums_at(kg, path->address);
    path->address |= ADDRESS_CAUGHT | (path->sequence.sample & 1 ? ADDRESS_ONLY_CATCHERS : 0);
    path->sequence.sample = path->sequence.sample >> 1 | SHARED_SAMPLES;
    film_add_light(data, sums, path->radiance);
    film_add(sums + 3, average(path->throughput));
    film_add(film_catcher_sums(data, sums, path->address) + 3, average(path->throughput));
    path->radiance = FLOAT3(0.0f);
}
