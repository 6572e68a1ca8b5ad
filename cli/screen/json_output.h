/* What --json prints, on standard output. */
#pragma once

#include <jansson.h>

void json_print(const json_t *value);

/* The same for JSON text, as the library gives it. */
void json_print_text(const char *text);

/* On one line, for a stream of values. */
void json_print_line(const json_t *value);
