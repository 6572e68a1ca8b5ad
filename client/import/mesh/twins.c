#include "client/import/mesh/twins.h"

#include "common/net/checksum.h"

/* Twins need not share their vertices, so it is the place that counts. Adding zero turns -0 into 0. */
static uint64_t place_hash(const Model *model, const Corner *corner) {
    Vector place = vector_add(corner_position(model, corner), (Vector){0});
    return checksum_of(&place, sizeof place);
}

static uint64_t edge_hash(uint64_t from, uint64_t to) {
    return checksum_of((uint64_t[]){from, to}, 2 * sizeof(uint64_t));
}

/* It does not depend on the corner at which the face begins, and a twin's is its negative. */
static uint64_t face_hash(const Model *model, const Face *face) {
    const Corner *corners = face_corners(model, face);
    uint64_t sum = 0, from = place_hash(model, &corners[face->corner_count - 1]);
    for (uint32_t i = 0; i < face->corner_count; i++) {
        uint64_t to = place_hash(model, &corners[i]);
        sum += edge_hash(from, to) - edge_hash(to, from);
        from = to;
    }
    return sum;
}

/* An open hash table, in which 0 is an empty slot. A hash and its negative begin at the same slot. */
typedef struct FaceSet {
    uint64_t *slots;
    size_t size;
} FaceSet;

static size_t first_slot(const FaceSet *set, uint64_t hash) {
    return (uint32_t)(hash < -hash ? hash : -hash) * set->size >> 32;
}

static uint64_t *find_slot(const FaceSet *set, uint64_t hash) {
    size_t slot = first_slot(set, hash);
    while (set->slots[slot] && set->slots[slot] != hash)
        slot = slot + 1 < set->size ? slot + 1 : 0;
    return &set->slots[slot];
}

static uint64_t *new_words(size_t count) {
    return memory_expect_filling(NEW_ARRAY(uint64_t, count), count * sizeof(uint64_t));
}

/* A large table misses the cache at every look, so each slot is sent for some faces ahead. */
void model_mark_twins(Model *model) {
    enum { AHEAD = 16 };
    size_t count = model->faces.count;
    FaceSet set = {new_words(2 * count + 1), 2 * count + 1};
    uint64_t *hashes = new_words(count + AHEAD);
    for (size_t i = 0; i < count; i++)
        hashes[i] = face_hash(model, &model->faces.items[i]);
    bool has_twins = false;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&set.slots[first_slot(&set, hashes[i + AHEAD])]);
        has_twins |= *find_slot(&set, -hashes[i]) != 0;
        *find_slot(&set, hashes[i]) = hashes[i];
    }
    for (size_t i = 0; has_twins && i < count; i++) {
        __builtin_prefetch(&set.slots[first_slot(&set, hashes[i + AHEAD])]);
        model->faces.items[i].has_twin = *find_slot(&set, -hashes[i]) != 0;
    }
    free(hashes);
    free(set.slots);
}
