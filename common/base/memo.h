/* Values that are costly to make, shared within the process under a hash of all that they are made from.
 *
 * A value never changes once it is made, and lasts only while somebody holds it. So this needs no limit of
 * its own, and who made a value, or when, cannot show. Any thread may call. */
#pragma once

#include "common/base/hash.h"

typedef struct MemoType {
    size_t size;
    /* Fills in a zeroed value. It may ask only for values whose makers ask for none, or two makers could
     * wait for each other. */
    bool (*make)(void *value, void *context, Error *error);
    /* Frees what the value owns, also after `make` has failed. */
    void (*clear)(void *value);
} MemoType;

/* The value of that type and key, which is made on this thread unless it exists. While another thread makes
 * it, this waits, and is a cancel point. A failure is not shared: whoever waited tries in turn, and has NULL
 * and an error of its own. With a NULL key the value is the caller's alone. */
const void *memo_get(const MemoType *type, const Hash *key, void *context, Error *error);

/* The value if it has been made, or else NULL at once. */
const void *memo_find(const MemoType *type, const Hash *key);

/* Once for each value that the two above have given. It may be NULL. */
void memo_release(const void *value);

/* Makes a key depend on these bytes too. They must not include a struct's padding. */
void memo_key_add(Hash *key, const void *data, size_t size);
