#include "coordinator/dashboard/reply_cache.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Within these bounds on a reply's age, remaking it takes at most this share of one core. */
static const double MIN_LIFE = 0.25, MAX_LIFE = 4, CORE_SHARE = 0.01;

const Reply *reply_cache_find(const ReplyCache *cache, const char *key, double now) {
    for (size_t i = 0; i < REPLY_CACHE_SLOTS; i++)
        if (cache->slots[i].expiry > now && strcmp(cache->slots[i].key, key) == 0)
            return &cache->slots[i].reply;
    return NULL;
}

void reply_cache_keep(ReplyCache *cache, const char *key, const Reply *reply, double now, double took) {
    struct CachedReply *oldest = cache->slots;
    for (size_t i = 1; i < REPLY_CACHE_SLOTS; i++)
        if (cache->slots[i].expiry < oldest->expiry)
            oldest = &cache->slots[i];
    free(oldest->reply.body);
    oldest->reply = reply_copy(reply);
    oldest->expiry = now + fmin(fmax(took / CORE_SHARE, MIN_LIFE), MAX_LIFE);
    snprintf(oldest->key, sizeof oldest->key, "%s", key);
}

void reply_cache_clear(ReplyCache *cache) {
    for (size_t i = 0; i < REPLY_CACHE_SLOTS; i++)
        free(cache->slots[i].reply.body);
    *cache = (ReplyCache){0};
}
