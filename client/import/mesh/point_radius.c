#include "client/import/mesh/point_radius.h"

#include <stdlib.h>

#include "common/base/order.h"
#include "common/scene/transform.h"

/* Each sample costs a look at every point, and their median is steady enough with this many. */
enum { SAMPLES = 31, NEIGHBOURS = 8 };

/* Of the distance to the furthest of those neighbours. That closes a square grid, for which half would just
 * do, and covers 94% of a surface that was sampled at random. */
#define SHARE_OF_REACH 0.6
#define MAX_SHARE_OF_DIAGONAL 0.05
#define LONE_POINT_RADIUS 0.01f /* Blender's default */

/* The distance within which a point has its nearest neighbours, not counting any that lie on it. */
static double reach_from(Vector centre, const float (*positions)[3], size_t count) {
    double nearest[NEIGHBOURS]; /* squared, in rising order */
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        Vector apart = vector_subtract(VECTOR_FROM(positions[i]), centre);
        double square = vector_dot(apart, apart);
        if (square == 0 || (found == NEIGHBOURS && square >= nearest[NEIGHBOURS - 1]))
            continue;
        size_t place = found < NEIGHBOURS ? found++ : NEIGHBOURS - 1;
        for (; place && nearest[place - 1] > square; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = square;
    }
    return found ? sqrt(nearest[found - 1]) : 0;
}

float point_radius(const float (*positions)[3], size_t count) {
    /* Steps of the golden ratio do not fall in with the rows of a grid. */
    const double step = (sqrt(5) - 1) / 2;
    double reaches[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t sample = (size_t)(fmod((double)(i + 1) * step, 1) * (double)count);
        reaches[i] = reach_from(VECTOR_FROM(positions[sample]), positions, count);
    }
    qsort(reaches, SAMPLES, sizeof *reaches, compare_doubles);
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box_include(&bounds, VECTOR_FROM(positions[i]));
    double diagonal = vector_length(vector_subtract(bounds.upper, bounds.lower));
    return diagonal > 0 ? (float)fmin(SHARE_OF_REACH * reaches[SAMPLES / 2], MAX_SHARE_OF_DIAGONAL * diagonal)
                        : LONE_POINT_RADIUS;
}
