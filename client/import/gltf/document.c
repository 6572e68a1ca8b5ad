#include "client/import/gltf/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "client/import/input.h"
#include "common/scene/limits.h"

#define MAX_WHOLE 9007199254740992.0 /* that a double holds exactly */

static const char *const LISTS[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                    "images",    "materials",  "meshes",  "nodes",       "samplers",
                                    "scenes",    "skins",      "textures"};

static bool check_version(Document *document) {
    const json_t *asset = json_object_get(document->root, "asset");
    bool is_draft_of_1 = json_number_value(json_object_get(asset, "version")) == 1;
    const char *version = is_draft_of_1 ? "1.0" : get_string(document, asset, "version", NULL);
    if (!version)
        return document_fail(document, document->root, NULL, "not a glTF file: it has no asset.version");
    if (strtoul(version, NULL, 10) != 2)
        return document_fail(document, asset, "version", "this is glTF %s; Sheaf reads glTF 2", version);
    /* A later minor version only adds to 2.0, unless the file says that it cannot do without that. */
    const char *needed = get_string(document, asset, "minVersion", "2.0");
    char *dot;
    unsigned long major = strtoul(needed, &dot, 10), minor = *dot == '.' ? strtoul(dot + 1, NULL, 10) : 0;
    return major < 2 || (major == 2 && minor == 0) ||
           document_fail(document, asset, "minVersion", "the file needs glTF %s; Sheaf reads glTF 2.0",
                         needed);
}

bool document_parse(Document *document, Bytes text, Error *error) {
    document->error = error;
    document->failed = true;
    if (text.size > LIMIT_DOCUMENT_BYTES)
        return error_set(error, ERROR_INPUT, "its JSON is %zu bytes long; the limit is %" PRIu64, text.size,
                         LIMIT_DOCUMENT_BYTES);
    text = without_byte_order_mark(text);
    if (text.size >= 2 && (memcmp(text.data, "\xff\xfe", 2) == 0 || memcmp(text.data, "\xfe\xff", 2) == 0))
        return error_set(error, ERROR_INPUT, "it is in UTF-16; save it as UTF-8, as glTF requires");
    json_error_t fault;
    document->root = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &fault);
    /* JavaScript writes numbers up to 1e21 with no exponent. Reading every number as a real is slower. */
    if (!document->root && json_error_code(&fault) == json_error_numeric_overflow)
        document->root =
            json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);
    if (!document->root && document->converted)
        return error_set(error, ERROR_INPUT, "it holds a value that cannot be converted: %s", fault.text);
    if (!document->root)
        return error_set(error, ERROR_INPUT, "line %d, column %d: not valid JSON: %s", fault.line,
                         fault.column, fault.text);
    document->failed = false;
    check_version(document);
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        get_objects(document, document->root, LISTS[i]);
    return !document->failed;
}

/* The way from `value` down to `target`, such as ".meshes[2].primitives[0]", or NULL if there is none. */
static char *path_to(json_t *value, const json_t *target) {
    if (value == target)
        return string_copy("");
    char *rest = NULL, *path = NULL;
    const char *key;
    size_t index;
    json_t *child;
    json_object_foreach(value, key, child) {
        if ((rest = path_to(child, target))) {
            path = string_format(".%s%s", key, rest);
            break;
        }
    }
    json_array_foreach(value, index, child) {
        if ((rest = path_to(child, target))) {
            path = string_format("[%zu]%s", index, rest);
            break;
        }
    }
    free(rest);
    return path;
}

void document_set_subject(Document *document, const char *kind, const json_t *subject) {
    document->subject_kind = kind;
    document->subject = subject;
}

static bool name_subject(const Document *document) {
    const char *name = get_name(document->subject);
    if (name)
        return error_prefix(document->error, "%s \"%.64s\"", document->subject_kind, name);
    return document->subject && error_prefix(document->error, "an unnamed %s", document->subject_kind);
}

bool document_fail(Document *document, const json_t *object, const char *key, const char *format, ...) {
    if (document->failed)
        return false;
    document->failed = true;
    char cause[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(document->error, ERROR_INPUT, "%s", cause);
    if (document->converted)
        return name_subject(document);

    char *path = path_to(document->root, object);
    char *place = string_format("%s%s%s", path ? path : "", key ? "." : "", key ? key : "");
    if (*place)
        error_prefix(document->error, "%s", place + 1);
    free(place);
    free(path);
    return false;
}

bool document_require(Document *document, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return (value && !json_is_null(value)) || document_fail(document, object, key, "missing");
}

/* Some exporters write null for what they leave out. */
static json_t *get_value(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static json_t *get_typed(Document *document, const json_t *object, const char *key, json_type type,
                         const char *expected) {
    json_t *value = get_value(object, key);
    if (!value || json_typeof(value) == type)
        return value;
    document_fail(document, object, key, "must be %s", expected);
    return NULL;
}

json_t *get_object(Document *document, const json_t *object, const char *key) {
    return get_typed(document, object, key, JSON_OBJECT, "an object");
}

json_t *get_array(Document *document, const json_t *object, const char *key) {
    return get_typed(document, object, key, JSON_ARRAY, "an array");
}

json_t *get_objects(Document *document, const json_t *object, const char *key) {
    json_t *array = get_array(document, object, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!json_is_object(json_array_get(array, i))) {
            document_fail(document, object, key, "element %zu must be an object", i);
            return NULL;
        }
    return array;
}

json_t *get_extension(Document *document, const json_t *object, const char *name) {
    return get_object(document, get_object(document, object, "extensions"), name);
}

const char *get_string(Document *document, const json_t *object, const char *key, const char *fallback) {
    const json_t *value = get_typed(document, object, key, JSON_STRING, "a string");
    return value ? json_string_value(value) : fallback;
}

bool get_flag(Document *document, const json_t *object, const char *key, bool fallback) {
    const json_t *value = get_value(object, key);
    if (value && !json_is_boolean(value))
        document_fail(document, object, key, "must be true or false");
    return value ? json_is_true(value) : fallback;
}

double get_number(Document *document, const json_t *object, const char *key, double fallback) {
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return json_number_value(value);
    /* Here null is no absence: it is how JavaScript writes NaN and infinity. */
    if (value)
        document_fail(document, object, key, "must be a number");
    return fallback;
}

static bool is_size(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= MAX_WHOLE && number == floor(number);
}

uint64_t get_size(Document *document, const json_t *object, const char *key, uint64_t fallback) {
    const json_t *value = get_value(object, key);
    if (is_size(value))
        return (uint64_t)json_number_value(value);
    if (value)
        document_fail(document, object, key, "must be a whole number from 0 to %.0f", MAX_WHOLE);
    return fallback;
}

bool get_numbers(Document *document, const json_t *object, const char *key, size_t count, double *values) {
    const json_t *array = get_array(document, object, key);
    if (!array)
        return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, i);
        if (!json_is_number(value) || json_array_size(array) != count)
            return document_fail(document, object, key, "must be %zu numbers", count);
        values[i] = json_number_value(value);
    }
    return true;
}

int get_choice(Document *document, const json_t *object, const char *key, const char *const *choices) {
    const char *text = get_string(document, object, key, choices[0]);
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    document_fail(document, object, key, "\"%s\" is not one of glTF's values, such as \"%s\"", text,
                  choices[0]);
    return 0;
}

static uint32_t checked_index(Document *document, const json_t *object, const char *key, const json_t *value,
                              size_t count) {
    if (!is_size(value))
        document_fail(document, object, key, "an index must be a whole number, 0 or more");
    else if (json_number_value(value) >= (double)count)
        document_fail(document, object, key, "index %.0f is out of range: there %s %zu",
                      json_number_value(value), count == 1 ? "is" : "are", count);
    else
        return (uint32_t)json_number_value(value);
    return NO_INDEX;
}

uint32_t get_index(Document *document, const json_t *object, const char *key, size_t count) {
    const json_t *value = get_value(object, key);
    return value ? checked_index(document, object, key, value, count) : NO_INDEX;
}

uint32_t get_index_at(Document *document, const json_t *object, const char *key, size_t position,
                      size_t count) {
    return checked_index(document, object, key, json_array_get(json_object_get(object, key), position),
                         count);
}

json_t *get_element(Document *document, const json_t *object, const char *key, const char *list) {
    return json_array_get(document_list(document, list),
                          get_index(document, object, key, document_count(document, list)));
}

const char *get_name(const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    return name && *name ? name : NULL;
}
