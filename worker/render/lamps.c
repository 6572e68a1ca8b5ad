#include "worker/render/lamps.h"

#include "worker/render/shader/instances.h"

/* The radiance of a lamp with less area than this, or solid angle, would swamp a float. It is a point. */
#define MIN_AREA 1e-14

/* A narrower beam, in radians from its axis, is lost in the rounding of directions. */
#define MIN_SPREAD 1e-4

/* A spot with no blend still fades over this much of a cosine, which keeps its gain finite. */
#define MIN_FADE 1e-9

static bool is_flat(const Lamp *lamp) {
    return lamp->shape == LAMP_RECTANGLE || lamp->shape == LAMP_ELLIPSE;
}

void lamp_make_distant(Lamp *lamp, Vector toward, double angular_radius) {
    double area = M_PI * sin(angular_radius) * sin(angular_radius);
    lamp->shape = LAMP_DISTANT;
    vector_to_floats(toward, lamp->position);
    lamp->radius = area > MIN_AREA ? (float)(1 - cos(angular_radius)) : 0;
    lamp->inverse_area = area > MIN_AREA ? (float)(1 / area) : 0;
}

/* Its object's scale stretches a spot's cone, and not its radius. */
static bool make_round(Lamp *lamp, const Light *light) {
    double area = M_PI * light->radius * light->radius;
    lamp->shape = area > MIN_AREA && light->kind == LIGHT_SPHERE ? LAMP_SPHERE : LAMP_DISC;
    lamp->radius = area > MIN_AREA ? (float)light->radius : 0;
    lamp->inverse_area = area > MIN_AREA ? (float)(1 / area) : 0;
    if (!light->spot)
        return true;
    double volume = transform_determinant(&light->to_world);
    if (!isnormal(volume))
        return false;
    Transform to_object = transform_inverse(&light->to_world);
    for (int axis = 0; axis < 3; axis++)
        vector_to_floats(
            vector_scale(VECTOR_FROM(to_object.rows[axis]), cbrt(fabs(volume)) * (axis == 2 ? -1 : 1)),
            lamp->axes[axis]);
    lamp->flags |= LAMP_SPOT;
    lamp->edge = (float)cos(light->outer_angle);
    lamp->gain = (float)(1 / fmax(cos(light->inner_angle) - cos(light->outer_angle), MIN_FADE));
    return true;
}

/* Under a shear, it is the rectangle that has the same first side and the same area. */
static bool make_flat(Lamp *lamp, const Light *light) {
    Vector right = vector_scale(transform_column(&light->to_world, 0), light->size[0]),
           span = vector_cross(right, vector_scale(transform_column(&light->to_world, 1), light->size[1]));
    double area = vector_length(span) * (light->kind == LIGHT_ELLIPSE ? M_PI_4 : 1);
    if (!(area > MIN_AREA))
        return false;
    Vector normal = vector_direction(span);
    lamp->shape = light->kind == LIGHT_ELLIPSE ? LAMP_ELLIPSE : LAMP_RECTANGLE;
    lamp->inverse_area = (float)(1 / area);
    lamp->half_size[0] = (float)(vector_length(right) / 2);
    lamp->half_size[1] = (float)(vector_length(span) / vector_length(right) / 2);
    vector_to_floats(vector_direction(right), lamp->axes[0]);
    vector_to_floats(vector_cross(normal, vector_direction(right)), lamp->axes[1]);
    vector_to_floats(vector_scale(normal, vector_dot(normal, VECTOR_FROM(light->direction)) < 0 ? -1 : 1),
                     lamp->axes[2]);
    /* A grid of baffles lets through tan(spread) - tan(angle). Times the cosine, that sums to pi / gain. */
    double spread = fmax(light->spread, MIN_SPREAD);
    if (spread < M_PI_2 - MIN_SPREAD) {
        lamp->edge = (float)tan(spread);
        lamp->gain = (float)(1 / (tan(spread) - spread));
    }
    return true;
}

bool lamp_from_light(const Light *light, const Shaders *shaders, Vector origin, Lamp *lamp) {
    const CompiledShader *graph = light->shader == NO_INDEX ? NULL : &shaders->items[light->shader];
    *lamp = (Lamp){.flags = (light->shadowless ? LAMP_SHADOWLESS : 0) |
                            (light->only_sampled ? LAMP_ONLY_SAMPLED : 0),
                   .hidden_from = light->hidden_from,
                   .max_bounces = light->max_bounces,
                   .instance.links = shader_instance_links(light->links)};
    for (int channel = 0; channel < 3; channel++)
        lamp->intensity[channel] =
            (float)fmin(light->intensity[channel] * (graph ? fmax(graph->emission[channel], 0) : 1), FLT_MAX);
    if (!isnormal((float)vector_average(VECTOR_FROM(lamp->intensity))))
        return false;
    if (graph && graph->emission_varies) {
        lamp->graph = graph->block;
        lamp->inverse_guess = 1 / graph->emission[0];
        shader_instance_place(&light->to_world, origin, &lamp->instance);
    }
    if (light->kind == LIGHT_DISTANT) {
        lamp_make_distant(lamp, vector_scale(VECTOR_FROM(light->direction), -1), light->angular_radius);
        return true;
    }
    vector_to_floats(vector_from_to(origin, VECTOR_FROM(light->position)), lamp->position);
    return light->kind == LIGHT_DISC || light->kind == LIGHT_SPHERE ? make_round(lamp, light)
                                                                    : make_flat(lamp, light);
}

LightLeaf lamp_leaf(const Lamp *lamp) {
    LightLeaf leaf = {0};
    for (int axis = 0; axis < 3; axis++) {
        float reach = lamp->radius + lamp->half_size[0] * fabsf(lamp->axes[0][axis]) +
                      lamp->half_size[1] * fabsf(lamp->axes[1][axis]);
        leaf.box.low[axis] = lamp->position[axis] - reach;
        leaf.box.high[axis] = lamp->position[axis] + reach;
    }
    vector_to_floats(vector_direction(VECTOR_FROM(lamp->axes[2])), leaf.axis);
    return leaf;
}

Emitter lamp_as_point(const Lamp *lamp) {
    Emitter emitter = {.cone_offset = is_flat(lamp) ? 0 : 1};
    memcpy(emitter.a, lamp->position, sizeof emitter.a);
    memcpy(emitter.c, lamp->intensity, sizeof emitter.c);
    if (lamp->flags & LAMP_SPOT) {
        /* A point light fades by a square. Over half the width, that is never below a smooth step. */
        vector_to_floats(vector_direction(VECTOR_FROM(lamp->axes[2])), emitter.b);
        emitter.cone_scale = fminf(2 * lamp->gain, 1000);
        emitter.cone_offset = -lamp->edge * emitter.cone_scale;
    }
    return emitter;
}

bool lamp_is_findable(const Lamp *lamp) {
    return lamp->inverse_area > 0 &&
           !(lamp->flags & LAMP_ONLY_SAMPLED && lamp->hidden_from & HIDDEN_FROM_CAMERA);
}
