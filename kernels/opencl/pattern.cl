/* The kernel that runs the patterns of the paths that are about to meet a graph's closures. */
#include "kernels/opencl/entry.h"
#include "kernels/split/pattern.h"

KERNEL pattern(PARAMETERS) {
    OPEN_GLOBALS;
    if (!stage_is_due(kg, STAGE_PATTERN) || !kg->scene->graphs.has_patterns)
        return;
    FOR_EACH_TURN(turn, STAGE_SHADE_GRAPH, QUEUE_SHADE_GRAPH, true) {
        uint slot = take_turn(kg, QUEUE_SHADE_GRAPH, turn);
        Path path = path_load(kg->paths, slot);
        globals_set_time(kg, path.time);
        stage_pattern(kg, &path, hit_load(kg, slot));
    }
}
