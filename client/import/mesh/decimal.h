/* C++'s std::from_chars, which unlike strtod heeds no locale, needs no terminator and is fast. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether all the text from `start` to `end` is one number that a double can hold. */
bool decimal_parse(const char *start, const char *end, double *number);

#ifdef __cplusplus
}
#endif
