/* Every stage in one kernel, a whole path to a thread: for measuring what splitting them buys. */
#include "kernels/opencl/entry.h"
#include "kernels/split/accumulate.h"
#include "kernels/split/generate.h"
#include "kernels/split/intersect.h"
#include "kernels/split/shade.h"
#include "kernels/split/shadow.h"

KERNEL megakernel(PARAMETERS) {
    OPEN_GLOBALS;
    uint finished = 0, of_second = 0, traced = 0, shadowed = 0;
    FOR_EACH(i, new_path_count(kg)) {
        uint2 which = new_path(kg, i);
        Path path = stage_generate(kg, which.x, which.y);
        for (Transition next = {true, false}; next.goes_on; traced++) {
            Traversal walk;
            ShadowRay shadow;
            traverse(kg, &walk, intersect_begin(kg, &path), false);
            Hit hit = intersect_end(kg, &walk);
            next = stage_shade(kg, &path, hit, hit.shade_class, &shadow);
            if (next.has_shadow) {
                traverse(kg, &walk, shadow_begin(&shadow), true);
                path.radiance += shadow_end(&shadow, &walk);
                shadowed++;
            }
        }
        stage_accumulate(kg, &path);
        finished++;
        of_second += which.x;
    }
    counter_add(&progress->films[0].finished, finished - of_second);
    counter_add(&progress->films[1].finished, of_second);
    counter_add(&progress->traced, traced);
    counter_add(&progress->shadowed, shadowed);
}
