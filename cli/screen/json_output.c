#include "cli/screen/json_output.h"

#include "common/net/status_json.h"

/* Fifteen digits give back what a person typed, where seventeen would show 0.1 as 0.10000000000000001. */
static void print(const json_t *value, size_t layout) {
    json_dumpf(value, stdout, layout | JSON_REAL_PRECISION(15));
    putchar('\n');
    fflush(stdout);
}

void json_print(const json_t *value) {
    print(value, JSON_INDENT(2));
}

void json_print_text(const char *text) {
    json_t *value = status_parse(text);
    json_print(value);
    json_decref(value);
}

void json_print_line(const json_t *value) {
    print(value, JSON_COMPACT);
}
