/* Four floats in one vector register, on any processor. The arithmetic operators work on each lane. */
#pragma once

#include <stdint.h>

enum { LANE_COUNT = 4 };

typedef float Lanes __attribute__((vector_size(LANE_COUNT * sizeof(float))));

/* A comparison gives -1 in each lane where it holds, and 0 in the others. */
typedef int32_t IntegerLanes __attribute__((vector_size(sizeof(Lanes))));

static inline Lanes lanes_of(float value) {
    return (Lanes){value, value, value, value};
}

static inline Lanes lanes_choose(IntegerLanes condition, Lanes then, Lanes otherwise) {
    return (Lanes)((condition & (IntegerLanes)then) | (~condition & (IntegerLanes)otherwise));
}

static inline Lanes lanes_lesser(Lanes a, Lanes b) {
    return lanes_choose(a < b, a, b);
}

static inline Lanes lanes_greater(Lanes a, Lanes b) {
    return lanes_choose(a > b, a, b);
}

/* To between 0 and `high`. NaN gives 0. */
static inline Lanes lanes_clamp(Lanes value, float high) {
    return lanes_lesser(lanes_greater(value, lanes_of(0)), lanes_of(high));
}
