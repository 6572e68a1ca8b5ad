/* The kinds of ray that an object or a light may be hidden from, as the format's `hidden_from` numbers them.
 * C and OpenCL C both include this file. */
#pragma once

enum {
    HIDDEN_FROM_CAMERA = 1 << 0,
    HIDDEN_FROM_DIFFUSE = 1 << 1,
    HIDDEN_FROM_GLOSSY = 1 << 2,
    HIDDEN_FROM_TRANSMISSION = 1 << 3,
    HIDDEN_FROM_VOLUME = 1 << 4,
    HIDDEN_FROM_SHADOW = 1 << 5,
    HIDDEN_FROM_ALL = (1 << 6) - 1,
};
