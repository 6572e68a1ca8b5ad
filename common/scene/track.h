/* The keys that drive one property of one object, and their value at any time. */
#pragma once

#include "common/base/memory.h"
#include "common/scene/format/choices.h"

typedef struct Track {
    uint32_t object;
    Property property;
    Interpolation interpolation;
    uint32_t key_count, width;
    float *times;  /* in seconds, in rising order */
    float *values; /* `width` for each key, or three times that where cubic */
} Track;

/* Fills `value` with the track's `width` numbers. */
void track_sample(const Track *track, double time, double *value);
