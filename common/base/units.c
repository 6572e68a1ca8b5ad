#include "common/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/error.h"

static PRINTF_LIKE(1) Figure figure(const char *format, ...) {
    Figure result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Figure figure_duration(double seconds) {
    long whole = lround(fmin(seconds, 1e12));
    if (seconds < 9.95)
        return figure("%.1f s", seconds);
    if (whole < 60)
        return figure("%ld s", whole);
    if (whole < 3600)
        return figure("%ld min %02ld s", whole / 60, whole % 60);
    if (whole < 48 * 3600)
        return figure("%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return figure("%ld d %ld h", whole / 86400, whole / 3600 % 24);
}

/* Divides `*value` down to three digits before the point, and says how many times. */
static int scale(double *value, double step) {
    int steps = 0;
    for (; *value >= 999.5 && steps < 5; steps++)
        *value /= step;
    return steps;
}

static int decimals_for(double value, int steps) {
    return !steps || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

Figure figure_scaled(double value, const char *unit) {
    static const char *const PREFIXES[] = {"", " k", " M", " G", " T", " P"};
    int steps = scale(&value, 1000);
    return figure("%.*f%s%s", decimals_for(value, steps), value, PREFIXES[steps], unit);
}

Figure figure_bytes(uint64_t bytes) {
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    double value = (double)bytes;
    int steps = scale(&value, 1024);
    return figure("%.*f %s", decimals_for(value, steps), value, UNITS[steps]);
}

Figure figure_count(uint64_t count) {
    return count < 1000 ? figure("%" PRIu64, count)
                        : figure("%s,%03" PRIu64, figure_count(count / 1000).text, count % 1000);
}

Figure figure_percent(double share) {
    return figure("%.0f%%", floor(fmax(0, fmin(share, 1)) * 100 + 1e-9));
}

Figure figure_of(uint64_t count, const char *noun) {
    return figure("%s %s%s", figure_count(count).text, noun, count == 1 ? "" : "s");
}
