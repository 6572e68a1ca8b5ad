#define FEATURES FEATURE_EVERYTHING

#include <vector>

#include "kernels/cpp/host_globals.h"
#include "kernels/split/dispatch.h"

extern "C" {
#include "tests/kernels/host_paths.h"
}

void host_trace_film(const Launch *launch, const void *const pages[MAX_PAGES], float *means) {
    const FilmWork &work = launch->work[0];
    uint32_t pixels = work.block_count * FILM_BLOCK_PIXELS;
    std::vector<int64_t> film(work.block_count * sizeof(BlockState) / sizeof(int64_t) +
                              size_t(pixels) * launch->film.sums);
    KernelGlobals globals = host_globals(launch, &launch->scene, pages);
    globals.films[0] = reinterpret_cast<BlockState *>(film.data());
    RayCounts rays = {};
    for (uint32_t index = 0; index < pixels * work.sample_count; index++)
        trace_whole_path(&globals, 0, index, &rays);
    for (uint32_t pixel = 0; pixel < pixels; pixel++)
        film_resolve(&globals, 0, pixel, means);
}
