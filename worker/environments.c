#include "worker/environments.h"

#include <pthread.h>
#include <utlist.h>

#include "common/image/decode.h"

/* A few jobs may take turns on a worker, but a prepared map of 8K takes half a gigabyte. */
enum { ENVIRONMENTS_KEPT = 3 };

typedef struct Entry {
    Hash map;                 /* all 0 for the studio */
    Environment *environment; /* NULL while a thread prepares it */
    struct Entry *prev, *next;
} Entry;

struct Environments {
    pthread_mutex_t lock;
    pthread_cond_t prepared;
    Entry *entries; /* the latest first */
};

Environments *environments_new(void) {
    Environments *self = NEW(Environments);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->prepared, NULL);
    return self;
}

static void keep_latest(Environments *self, size_t count) {
    Entry *entry, *next;
    size_t seen = 0;
    DL_FOREACH_SAFE(self->entries, entry, next) {
        if (entry->environment && ++seen > count) {
            DL_DELETE(self->entries, entry);
            environment_release(entry->environment);
            free(entry);
        }
    }
}

void environments_clear(Environments *environments) {
    pthread_mutex_lock(&environments->lock);
    keep_latest(environments, 0);
    pthread_mutex_unlock(&environments->lock);
}

void environments_free(Environments *environments) {
    environments_clear(environments);
    pthread_cond_destroy(&environments->prepared);
    pthread_mutex_destroy(&environments->lock);
    free(environments);
}

static Environment *prepare(const Hash *map, Fetcher *fetcher, Error *error) {
    if (!map)
        return environment_studio(error);
    Bytes file;
    if (!fetcher_get(fetcher, map, &file, error))
        return NULL;
    fetcher_hang_up(fetcher);
    FloatImage image;
    Environment *environment = NULL;
    if (float_image_decode(file, &image, error)) {
        environment = environment_from_map(&image, error);
        free(image.pixels);
    }
    if (!environment)
        error_prefix(error, "the environment map");
    return environment;
}

static Entry *find(const Environments *self, const Hash *map) {
    Entry *entry = self->entries;
    while (entry && !hash_equal(&entry->map, map))
        entry = entry->next;
    return entry;
}

Environment *environments_get(Environments *environments, const Hash *map, Fetcher *fetcher, Error *error) {
    Hash name = map ? *map : (Hash){0};
    Entry *entry;
    pthread_mutex_lock(&environments->lock);
    while ((entry = find(environments, &name)) && !entry->environment)
        pthread_cond_wait(&environments->prepared, &environments->lock);
    if (!entry) {
        entry = NEW(Entry);
        entry->map = name;
        DL_PREPEND(environments->entries, entry);
        pthread_mutex_unlock(&environments->lock);
        Environment *prepared = prepare(map, fetcher, error);
        pthread_mutex_lock(&environments->lock);
        entry->environment = prepared;
        pthread_cond_broadcast(&environments->prepared);
    }
    Environment *environment = entry->environment;
    DL_DELETE(environments->entries, entry);
    if (environment) {
        DL_PREPEND(environments->entries, entry);
        environment_retain(environment);
        keep_latest(environments, ENVIRONMENTS_KEPT);
    } else {
        free(entry);
    }
    pthread_mutex_unlock(&environments->lock);
    return environment;
}
