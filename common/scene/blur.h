/* What moves while the shutter is open. A snapshot brings steps of its own. Tracks, skins, morphs and the
 * turntable are sampled over the settings' shutter, whose middle is the frame's time. */
#pragma once

#include "common/scene/arrangement.h"
#include "common/scene/camera.h"

typedef struct Blur {
    /* From -1 to 1 over the shutter: the times by which even shares of the light have come in. */
    const float *times;
    uint32_t time_count;
    /* Their columns are the camera's right and up, times its zoom, its forward and its position. There are
     * none where it stands still. */
    Transform *camera_steps;
    uint32_t camera_step_count;
    ARRAY(void *) owned;
} Blur;

/* The moment that is to be blurred. */
typedef struct BlurInput {
    const Scene *scene;
    uint32_t playing;
    double time, duration; /* in seconds; the second is 0 where the settings have no shutter */
    uint32_t camera;       /* one of the scene's, or SUMMARY_NONE */
    const Transform *turn; /* of the camera and the lamps, by a turntable */
    double turn_angle;     /* by which that turns the model while the shutter is open */
    Vector turn_axis;      /* a point on it */
} BlurInput;

/* Gives the arrangement's instances their steps, which last as long as the blur. Free that even on failure.
 */
bool blur_apply(Blur *blur, const BlurInput *input, Arrangement *arrangement, Error *error);

void blur_free(Blur *blur);
