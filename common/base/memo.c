#include "common/base/memo.h"

#include <pthread.h>
#include <stddef.h>
#include <time.h>
#include <uthash.h>

#include "common/base/cancel_point.h"

/* A thread that waits looks this often whether it has been cancelled, which is sooner than anyone notices. */
enum { WAIT_NANOSECONDS = 50000000, NANOSECONDS_PER_SECOND = 1000000000 };

typedef struct EntryName {
    Hash key;
    const MemoType *type;
} EntryName;

typedef struct Entry {
    EntryName name;
    size_t references;
    bool listed, made;
    UT_hash_handle hh;
    max_align_t value[];
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the table, and of all but its values */
static pthread_cond_t settled = PTHREAD_COND_INITIALIZER;
static Entry *table;

static Entry *find_entry(const MemoType *type, const Hash *key) {
    EntryName name = {*key, type};
    Entry *entry;
    HASH_FIND(hh, table, &name, sizeof name, entry);
    return entry;
}

static Entry *add_entry(const MemoType *type, const Hash *key) {
    Entry *entry = memory_new(1, sizeof(Entry) + type->size);
    entry->name.type = type;
    if (key) {
        entry->name.key = *key;
        entry->listed = true;
        HASH_ADD(hh, table, name, sizeof entry->name, entry);
    }
    return entry;
}

static void wait_briefly(void) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += WAIT_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_cond_clockwait(&settled, &lock, CLOCK_MONOTONIC, &until);
}

/* A reference to an entry that is made, or to a new one that the caller must make. NULL once cancelled. */
static Entry *claim_entry(const MemoType *type, const Hash *key, Error *error) {
    Entry *entry;
    pthread_mutex_lock(&lock);
    while ((entry = key ? find_entry(type, key) : NULL) && !entry->made) {
        if (!cancel_point(error)) {
            pthread_mutex_unlock(&lock);
            return NULL;
        }
        wait_briefly();
    }
    if (!entry)
        entry = add_entry(type, key);
    entry->references++;
    pthread_mutex_unlock(&lock);
    return entry;
}

const void *memo_get(const MemoType *type, const Hash *key, void *context, Error *error) {
    Entry *entry = claim_entry(type, key, error);
    if (!entry || entry->made)
        return entry ? entry->value : NULL;
    bool made = type->make(entry->value, context, error);
    if (made) {
        pthread_mutex_lock(&lock);
        entry->made = true;
        pthread_mutex_unlock(&lock);
    } else {
        memo_release(entry->value);
    }
    pthread_cond_broadcast(&settled);
    return made ? entry->value : NULL;
}

const void *memo_find(const MemoType *type, const Hash *key) {
    pthread_mutex_lock(&lock);
    Entry *entry = find_entry(type, key);
    bool made = entry && entry->made;
    if (made)
        entry->references++;
    pthread_mutex_unlock(&lock);
    return made ? entry->value : NULL;
}

void memo_release(const void *value) {
    if (!value)
        return;
    Entry *entry = (Entry *)((char *)value - offsetof(Entry, value));
    pthread_mutex_lock(&lock);
    bool last = --entry->references == 0;
    if (last && entry->listed)
        HASH_DELETE(hh, table, entry);
    pthread_mutex_unlock(&lock);
    if (last) {
        entry->name.type->clear(entry->value);
        free(entry);
    }
}

void memo_key_add(Hash *key, const void *data, size_t size) {
    Hash pair[] = {*key, hash_of(data, size)};
    *key = hash_of(pair, sizeof pair);
}
