/* Which emitters light an object, and which it shadows. The format's LightLinks explains the members. */
#pragma once

#include <stdint.h>

typedef struct LightLinks {
    uint8_t light_set, shadow_set;
    uint16_t unlit_by, shadowless_in;
} LightLinks;
