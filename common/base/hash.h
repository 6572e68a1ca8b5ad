/* Content hashes: BLAKE2b, 256 bits. */
#pragma once

#include <stdbool.h>

#include "common/base/memory.h"

enum { HASH_SIZE = 32 };

typedef struct Hash {
    uint8_t bytes[HASH_SIZE];
} Hash;

typedef ARRAY(Hash) Hashes;

typedef struct HashText {
    char text[2 * HASH_SIZE + 1];
} HashText;

Hash hash_of(const void *data, size_t size);
bool hash_equal(const Hash *a, const Hash *b);
HashText hash_text(const Hash *hash);
bool hash_parse(const char *text, Hash *hash);

/* For qsort and bsearch, on whatever begins with a Hash. */
int hash_compare(const void *a, const void *b);
