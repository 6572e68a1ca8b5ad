/* The built-in environment: a grey sweep with three soft boxes, set for a model that faces +Z. They hang high
 * enough that a camera which looks level or down sees only the sweep. The sweep is brightest behind the
 * model, as in a real studio, so that a mirror or a polished face is darker than the backdrop and stands out.
 */
#include "worker/render/environment.h"

#include "common/base/memory.h"
#include "worker/render/vector.h"

enum { HEIGHT = 128, WIDTH = 2 * HEIGHT };

typedef struct SoftBox {
    Vector toward, radiance;
    double half_width, half_height; /* as tangents */
} SoftBox;

static const SoftBox SOFT_BOXES[] = {
    {{-0.75, 0.85, 0.55}, {11.3, 11, 10.5}, 0.3, 0.24}, /* key */
    {{0.9, 0.65, 0.35}, {1.25, 1.3, 1.45}, 0.4, 0.25},  /* fill */
    {{0.25, 0.85, -0.7}, {3, 3, 3}, 0.5, 0.12},         /* rim */
};

static double smooth_step(double from, double to, double x) {
    x = fmin(fmax((x - from) / (to - from), 0), 1);
    return x * x * (3 - 2 * x);
}

/* It is even over all that the automatic camera sees, which looks along -Z or up to 30 degrees toward -X. */
static double sweep(Vector direction) {
    static const Vector BEHIND = {-0.26, 0, -0.966};
    double behind = vector_dot(vector_direction((Vector){direction.x, 0, direction.z}), BEHIND);
    double shade = smooth_step(0.75, 0, behind) * smooth_step(0.75, 0.35, direction.y);
    return (0.16 + 0.2 * smooth_step(-0.9, 0.4, direction.y)) * (1 - 0.35 * shade);
}

static double coverage(const SoftBox *box, Vector direction) {
    Vector toward = vector_direction(box->toward),
           across = vector_direction(vector_cross(toward, (Vector){0, 1, 0}));
    double ahead = vector_dot(direction, toward);
    if (ahead <= 0)
        return 0;
    double x = fabs(vector_dot(direction, across)) / ahead,
           y = fabs(vector_dot(direction, vector_cross(across, toward))) / ahead;
    return smooth_step(0.04, -0.04, x - box->half_width) * smooth_step(0.04, -0.04, y - box->half_height);
}

FloatImage environment_studio_map(void) {
    FloatImage map = {WIDTH, HEIGHT, 3, NEW_ARRAY(float, 3 * WIDTH * HEIGHT)};
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            double polar = M_PI * ((double)y + 0.5) / HEIGHT,
                   azimuth = 2 * M_PI * (((double)x + 0.5) / WIDTH - 0.5);
            Vector direction = {sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth)};
            Vector radiance = vector_scale((Vector){0.98, 1, 1.03}, sweep(direction));
            for (size_t i = 0; i < COUNT_OF(SOFT_BOXES); i++)
                radiance =
                    vector_along(radiance, SOFT_BOXES[i].radiance, coverage(&SOFT_BOXES[i], direction));
            vector_to_floats(radiance, map.pixels + 3 * (y * WIDTH + x));
        }
    }
    return map;
}

Environment *environment_studio(Error *error) {
    FloatImage map = environment_studio_map();
    Environment *environment = environment_from_map(&map, error);
    free(map.pixels);
    return environment;
}
