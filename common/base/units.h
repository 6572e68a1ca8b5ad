/* Quantities as people read them, short enough for a table. */
#pragma once

#include <stdint.h>

typedef struct Figure {
    char text[48];
} Figure;

Figure figure_duration(double seconds);               /* "0.4 s", "42 s", "3 min 05 s", "2 h 10 min" */
Figure figure_scaled(double value, const char *unit); /* "950 paths/s", "1.25 G paths/s" */
Figure figure_bytes(uint64_t bytes);                  /* "512 MiB", "79.1 GiB" */
Figure figure_count(uint64_t count);                  /* "1,234,567" */
Figure figure_percent(double share);                  /* rounded down, so that 100% means all */

/* "1 frame", "2,400 frames". */
Figure figure_of(uint64_t count, const char *noun);
