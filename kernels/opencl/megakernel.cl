/* Every stage in one kernel, a whole path to a thread: for measuring what splitting them buys. */
#include "kernels/opencl/entry.h"
#include "kernels/split/dispatch.h"

KERNEL megakernel(PARAMETERS) {
    OPEN_GLOBALS;
    uint finished = 0, of_second = 0;
    RayCounts rays = {0, 0};
    FOR_EACH(i, new_path_count(kg)) {
        uint2 which = new_path(kg, i);
        trace_whole_path(kg, which.x, which.y, &rays);
        finished++;
        of_second += which.x;
    }
    counter_add(&progress->films[0].finished, finished - of_second);
    counter_add(&progress->films[1].finished, of_second);
    counter_add(&progress->traced, rays.traced);
    counter_add(&progress->shadowed, rays.shadowed);
}
