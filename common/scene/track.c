/* The formulas are those of the glTF 2.0 specification, appendix C. */
#include "common/scene/track.h"

#include <math.h>

/* The last key that is not after `time`, or the first. */
static uint32_t key_before(const Track *track, float time) {
    uint32_t low = 0, high = track->key_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(track->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

/* How much of each of two quaternions lies on the shorter arc between them, at fraction `t`. */
static void slerp_shares(const float *from, const float *to, double t, double shares[2]) {
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    if (fabs(cosine) < 1 - 1e-9) {
        double angle = acos(fabs(cosine));
        shares[0] = sin((1 - t) * angle) / sin(angle);
        shares[1] = sin(t * angle) / sin(angle);
    }
    shares[1] = copysign(shares[1], cosine);
}

void track_sample(const Track *track, double time, double *value) {
    bool cubic = track->interpolation == INTERPOLATION_CUBIC;
    size_t width = track->width, stride = cubic ? 3 * width : width;
    /* Keys are floats: a frame's time is rounded the same way, so that a step falls on its own frame. */
    float rounded = (float)time;
    uint32_t key = key_before(track, rounded);
    const float *from = track->values + key * stride + (cubic ? width : 0);
    if (rounded <= track->times[key] || key + 1 == track->key_count ||
        track->interpolation == INTERPOLATION_STEP) {
        for (size_t i = 0; i < width; i++)
            value[i] = from[i];
        return;
    }
    const float *to = from + stride;
    double span = (double)track->times[key + 1] - track->times[key];
    double t = (time - track->times[key]) / span, shares[2] = {1 - t, t};
    if (cubic) {
        shares[1] = t * t * (3 - 2 * t);
        shares[0] = 1 - shares[1];
    } else if (track->property == PROPERTY_ROTATION) {
        slerp_shares(from, to, t, shares);
    }
    for (size_t i = 0; i < width; i++) {
        value[i] = shares[0] * from[i] + shares[1] * to[i];
        if (cubic)
            value[i] += span * t * (1 - t) * ((1 - t) * from[width + i] - t * (to - width)[i]);
    }
}
