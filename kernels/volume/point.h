/* Runs a volume's graph at a point within it. */
#pragma once

#include "kernels/shader/interpreter.h"
#include "kernels/shader/light_point.h"
#include "kernels/volume/medium.h"

/* Adds what it gives to `medium`. `position` is in the kernels' axes. */
INLINE void medium_add_graph(const KernelGlobals *kg, Medium *medium, GLOBAL const Volume *volume,
                             float3 position, ShaderRay ray) {
    ShaderPoint point;
    light_point_begin(kg, &point, volume->graph, ray, to_graph_axes(position), -to_graph_axes(ray.direction));
    point.instance = scene_at(kg, volume->placement);
    point.volume = volume;
    point.medium = *medium;
    shader_run(kg, &point, PROGRAM_VOLUME);
    *medium = point.medium;
    medium->emission += point.closures.emission * instance_density(point.instance);
}
