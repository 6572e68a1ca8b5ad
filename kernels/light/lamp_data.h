/* Lamps that have a shape, which are Blender's, as the host lays them out. C and OpenCL C both include this
 * file.
 *
 * Each is also an Emitter or a Sun, by which it is picked for a shadow ray. None is in the BVH: a lamp hides
 * nothing, so a path gathers all that its ray has passed once it knows where that ends. */
#pragma once

#include "kernels/shader/program.h"

typedef enum LampShape {
    LAMP_DISC, /* it turns to face whatever it lights */
    LAMP_SPHERE,
    LAMP_RECTANGLE,
    LAMP_ELLIPSE,
    LAMP_DISTANT,
} LampShape;

enum {
    LAMP_SPOT = 1 << 0,
    LAMP_SHADOWLESS = 1 << 1,
    LAMP_ONLY_SAMPLED = 1 << 2, /* no scattered ray finds it */
    LAMP_OF_WORLD = 1 << 3,     /* the world's own graph, within the disc of a Sky Texture's sun */
};

typedef struct Lamp {
    float position[3]; /* for a distant one, the way to it */
    float radius;      /* for a distant one, 1 - cos of its angular radius */
    /* Its radiance is the product of these two. Without an area, the second is 0 and no ray can find it. */
    float intensity[3], inverse_area;
    /* Right, up and forward. A flat lamp's are unit vectors. A spot's take a direction into its own space,
     * where the cone is round. */
    float axes[3][3];
    float half_size[2];
    /* A spot fades in by (cos - edge) * gain. A flat lamp that has a gain shines by (edge - tan) * gain. */
    float edge, gain;
    uint32_t shape, flags, hidden_from;
    uint32_t max_bounces; /* of the paths that sample it */
    /* Where its graph varies, `intensity` holds a guess at that graph's mean, which the light stage corrects.
     */
    uint32_t graph; /* its place among the blocks, or 0 */
    float inverse_guess;
    uint32_t unused;
    ShaderInstance instance;
} Lamp;

/* What a shadow ray's `emitter` may name besides a triangle. */
#define EMITTER_LAMP 0x80000000u /* plus its index */
#define EMITTER_WORLD 0xfffffffeu
