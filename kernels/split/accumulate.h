/* Accumulate: adds an ended path to its pixel. Its slot is then free. */
#pragma once

#include "kernels/split/passes.h"

/* The fourth sum is of transparency, 1 - alpha, so that an opaque path has nothing to add to it. A path that
 * shows the backdrop has only the ground's shadow to be noisy in, which counts a tenth as much as light does.
 */
INLINE void stage_accumulate(const KernelGlobals *kg, const Path *path) {
    GLOBAL int64_t *sums = film_sums_at(kg, path->address);
    const FilmData *data = &kg->launch->film;
    if (path_is_caught(path)) {
        film_write_components(film_catcher_sums(data, sums, path->address), 3, COMBINE_MEAN, path->radiance);
    } else if (!(path->address & ADDRESS_CLEAR)) {
        if (!passes_take_light(kg, path))
            return;
        film_add_light(data, sums, path->radiance);
    } else if (data->shadow) {
        film_add(sums + 3, 1.0f);
        film_add(sums + data->shadow, path->radiance.x);
    } else {
        film_add(sums + 3, 1.0f - path->radiance.x);
    }
    if (data->noise) {
        float value = path->address & ADDRESS_CLEAR ? 0.1f * path->radiance.x : average(path->radiance);
        film_add(sums + data->noise, path->address & ADDRESS_ODD ? value : -value);
    }
}
