#include "common/base/hash.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

/* Picks the fastest implementation; the portable one, which gives the same hashes, serves otherwise. */
static void start_sodium(void) {
    int status = sodium_init();
    (void)status;
}

Hash hash_of(const void *data, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_sodium);
    Hash hash;
    crypto_generichash(hash.bytes, HASH_SIZE, data, size, NULL, 0);
    return hash;
}

bool hash_equal(const Hash *a, const Hash *b) {
    return memcmp(a->bytes, b->bytes, HASH_SIZE) == 0;
}

int hash_compare(const void *a, const void *b) {
    return memcmp(a, b, HASH_SIZE);
}

HashText hash_text(const Hash *hash) {
    HashText hex;
    sodium_bin2hex(hex.text, sizeof hex.text, hash->bytes, HASH_SIZE);
    return hex;
}

bool hash_parse(const char *text, Hash *hash) {
    size_t size = 0;
    return sodium_hex2bin(hash->bytes, HASH_SIZE, text, strlen(text), NULL, &size, NULL) == 0 &&
           size == HASH_SIZE;
}
