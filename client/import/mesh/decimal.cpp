#include "client/import/mesh/decimal.h"

#include <charconv>

bool decimal_parse(const char *start, const char *end, double *number) {
    std::from_chars_result result = std::from_chars(start, end, *number);
    return result.ec == std::errc() && result.ptr == end;
}
