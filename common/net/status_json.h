/* Reads the status objects of docs/protocol.md. What is missing reads as empty or zero. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* NULL for NULL, and for text that is not JSON. */
static inline json_t *status_parse(const char *text) {
    return text ? json_loads(text, 0, NULL) : NULL;
}

static inline const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline unsigned long count_at(const json_t *object, const char *key) {
    return (unsigned long)json_integer_value(json_object_get(object, key));
}

static inline bool has_number(const json_t *object, const char *key) {
    return json_is_number(json_object_get(object, key));
}

static inline bool state_is(const json_t *object, const char *state) {
    return strcmp(text_at(object, "state"), state) == 0;
}
