/* Reads values out of a glTF document, and words what is wrong with them.
 *
 * A document keeps its first error. A getter that meets a bad value records it and returns a harmless one, so
 * a reader may take a whole object's fields and test `failed` once, before it relies on them. Any `object`
 * may be NULL, and then has no keys. */
#pragma once

#include <jansson.h>

#include "common/scene/format/nodes.h"

typedef struct Document {
    json_t *root;
    Error *error;
    bool failed;
    /* A converter wrote it from the user's file, so its places would mean nothing to them. Errors then name
     * the subject instead: the mesh, material or the like that is being read. */
    bool converted;
    const char *subject_kind;
    const json_t *subject;
} Document;

/* Start from {0}, with `converted` set if it is. Accepts a byte-order mark. A string ends at any
 * \u0000 in it. */
bool document_parse(Document *document, Bytes text, Error *error);

/* `kind` is a word such as "mesh". */
void document_set_subject(Document *document, const char *kind, const json_t *subject);

/* Records "<the place of object.key>: <text>" and returns false. `key` may be NULL. */
bool document_fail(Document *document, const json_t *object, const char *key, const char *format, ...)
    PRINTF_LIKE(4);

/* Fails unless the object has the key. */
bool document_require(Document *document, const json_t *object, const char *key);

/* NULL where the key is absent. */
json_t *get_object(Document *document, const json_t *object, const char *key);
json_t *get_array(Document *document, const json_t *object, const char *key);
json_t *get_objects(Document *document, const json_t *object, const char *key); /* an array of objects */
json_t *get_extension(Document *document, const json_t *object, const char *name);

const char *get_string(Document *document, const json_t *object, const char *key, const char *fallback);
bool get_flag(Document *document, const json_t *object, const char *key, bool fallback);
double get_number(Document *document, const json_t *object, const char *key, double fallback);
uint64_t get_size(Document *document, const json_t *object, const char *key, uint64_t fallback);

/* Leaves `values` alone, and returns false, where the key is absent. */
bool get_numbers(Document *document, const json_t *object, const char *key, size_t count, double *values);

/* The position of the key's string in `choices`, which ends in NULL; 0 where the key is absent. */
int get_choice(Document *document, const json_t *object, const char *key, const char *const *choices);

/* An index below `count`, or NO_INDEX where the key is absent. */
uint32_t get_index(Document *document, const json_t *object, const char *key, size_t count);

/* The index at `position` in the array object.key. */
uint32_t get_index_at(Document *document, const json_t *object, const char *key, size_t position,
                      size_t count);

/* The element of the root's array `list` that the key points at, or NULL where the key is absent. */
json_t *get_element(Document *document, const json_t *object, const char *key, const char *list);

/* The object's "name", or NULL if that is not a string or is empty. */
const char *get_name(const json_t *object);

/* One of the root's arrays of objects, such as "nodes". NULL, whose size is 0, where there is none. */
static inline json_t *document_list(const Document *document, const char *list) {
    return json_object_get(document->root, list);
}

static inline size_t document_count(const Document *document, const char *list) {
    return json_array_size(document_list(document, list));
}
