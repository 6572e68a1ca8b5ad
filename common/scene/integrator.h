/* The choices of Cycles' that a scene brings with it, and that no option sets. format/table.h explains each.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Integrator {
    bool is_given; /* else the rest changes nothing */
    bool no_reflective_caustics, no_refractive_caustics, transparent_glass;
    uint32_t transparent_bounces, volume_bounces;
    float filter_glossy, exposure, transparent_roughness;
    float mist_start, mist_depth, mist_exponent, alpha_threshold;
} Integrator;

/* Those of an object whose materials are graphs. */
typedef struct Appearance {
    uint32_t hidden_from;
    bool holdout, shadow_catcher;
    float terminator_geometry_offset, terminator_shading_offset;
    uint32_t pass_index;
} Appearance;
