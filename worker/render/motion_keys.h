/* Transforms at even steps as the kernels' keys, and the space that a box sweeps under those. */
#pragma once

#include <stdint.h>

#include "kernels/motion/data.h"
#include "worker/render/vector.h"

/* Fills in a key for each of `count` steps, less `origin`. */
void motion_keys_make(const Transform *steps, uint32_t count, Vector origin, MotionKey *keys);

/* Holds the box at every time. */
Bounds motion_keys_sweep(const MotionKey *keys, uint32_t count, const Bounds *box);
