#include "client/import/mesh/twins.h"

#include <sys/param.h>

#include "client/import/mesh/polygon.h"
#include "common/net/checksum.h"

/* Patches cost several times as much as faces do. A larger model is a scan or a sculpture, and has no twins.
 */
enum { MAX_FACES_FOR_PATCHES = 1 << 20 };

/* How many edges of one bucket are looked at. A face may be written thousands of times. */
enum { MAX_COMPARED = 16 };

/* The cosine of 2.5 degrees, which leaves room for coordinates that were rounded to a few digits. */
#define COPLANAR 0.999

/* Twins need not share their vertices, so it is the place that counts. Adding zero turns -0 into 0. */
static uint64_t place_hash(const Model *model, const Corner *corner) {
    Vector place = vector_add(corner_position(model, corner), (Vector){0});
    return checksum_of(&place, sizeof place);
}

static uint64_t edge_hash(uint64_t from, uint64_t to) {
    return checksum_of((uint64_t[]){from, to}, 2 * sizeof(uint64_t));
}

/* It does not depend on the corner at which the face begins, and a twin's is its negative. In a sum over
 * neighbours their shared edges cancel, which leaves the hash of their outline. */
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

/* Marks the faces whose hash is the negative of another's. A large table misses the cache at every look, so
 * each slot is sent for some faces ahead. */
static void mark_opposites(Model *model, const uint64_t *hashes) {
    enum { AHEAD = 16 };
    size_t count = model->faces.count;
    FaceSet set = {new_words(2 * count + 1), 2 * count + 1};
    bool has_twins = false;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&set.slots[first_slot(&set, hashes[MIN(i + AHEAD, count - 1)])]);
        has_twins |= *find_slot(&set, -hashes[i]) != 0;
        *find_slot(&set, hashes[i]) = hashes[i];
    }
    for (size_t i = 0; has_twins && i < count; i++) {
        __builtin_prefetch(&set.slots[first_slot(&set, hashes[MIN(i + AHEAD, count - 1)])]);
        model->faces.items[i].has_twin |= *find_slot(&set, -hashes[i]) != 0;
    }
    free(set.slots);
}

/* ---- Patches: faces that share edges, lie in one plane and face one way ---- */

typedef struct Edge {
    uint64_t hash, reverse_hash;
    uint32_t face;
    uint32_t earlier; /* one more than the index of the edge before it in its bucket, or 0 */
} Edge;

typedef struct Patches {
    const Model *model;
    Edge *edges;             /* for each corner, the one that ends there */
    uint32_t *buckets;       /* as many: one more than the index of the latest edge, or 0 */
    bool *is_taken;          /* for each face */
    ARRAY(uint32_t) members; /* of the latest patch */
} Patches;

static void add_edges(Patches *patches, uint32_t index) {
    const Model *model = patches->model;
    const Face *face = &model->faces.items[index];
    uint64_t from = place_hash(model, face_corners(model, face) + face->corner_count - 1);
    for (uint32_t i = face->first_corner; i < face->first_corner + face->corner_count; i++) {
        uint64_t to = place_hash(model, &model->corners.items[i]), hash = edge_hash(from, to);
        uint32_t *latest = &patches->buckets[hash % model->corners.count];
        patches->edges[i] = (Edge){hash, edge_hash(to, from), index, *latest};
        *latest = i + 1;
        from = to;
    }
}

static Vector unit_normal(const Model *model, uint32_t face) {
    return vector_unit(polygon_normal(model, &model->faces.items[face]), (Vector){0});
}

static void take_face(Patches *patches, uint32_t face) {
    patches->is_taken[face] = true;
    ARRAY_PUSH(&patches->members, face);
}

static void take_neighbours(Patches *patches, const Edge *edge, Vector normal) {
    uint32_t next = patches->buckets[edge->reverse_hash % patches->model->corners.count];
    for (int compared = 0; next && compared < MAX_COMPARED; compared++) {
        const Edge *other = &patches->edges[next - 1];
        if (other->hash == edge->reverse_hash && !patches->is_taken[other->face] &&
            vector_dot(unit_normal(patches->model, other->face), normal) > COPLANAR)
            take_face(patches, other->face);
        next = other->earlier;
    }
}

/* Gives each face of the patch the sum of all their hashes. */
static void hash_patch(Patches *patches, uint32_t first_face, uint64_t *hashes) {
    Vector normal = unit_normal(patches->model, first_face);
    uint64_t sum = 0;
    patches->members.count = 0;
    take_face(patches, first_face);
    for (size_t i = 0; i < patches->members.count; i++) {
        const Face *face = &patches->model->faces.items[patches->members.items[i]];
        sum += hashes[patches->members.items[i]];
        for (uint32_t k = 0; k < face->corner_count; k++)
            take_neighbours(patches, &patches->edges[face->first_corner + k], normal);
    }
    for (size_t i = 0; i < patches->members.count; i++)
        hashes[patches->members.items[i]] = sum;
}

/* Faces whose twins are known stay out. */
static void hash_patches(const Model *model, uint64_t *hashes) {
    Patches patches = {model, NEW_ARRAY(Edge, model->corners.count),
                       NEW_ARRAY(uint32_t, model->corners.count),
                       .is_taken = NEW_ARRAY(bool, model->faces.count)};
    for (uint32_t i = 0; i < model->faces.count; i++)
        if (!(patches.is_taken[i] = model->faces.items[i].has_twin))
            add_edges(&patches, i);
    for (uint32_t i = 0; i < model->faces.count; i++)
        if (!patches.is_taken[i])
            hash_patch(&patches, i, hashes);
    free(patches.edges);
    free(patches.buckets);
    free(patches.is_taken);
    free(patches.members.items);
}

void model_mark_twins(Model *model) {
    uint64_t *hashes = new_words(model->faces.count);
    for (size_t i = 0; i < model->faces.count; i++)
        hashes[i] = face_hash(model, &model->faces.items[i]);
    mark_opposites(model, hashes);
    if (model->faces.count <= MAX_FACES_FOR_PATCHES) {
        hash_patches(model, hashes);
        mark_opposites(model, hashes);
    }
    free(hashes);
}
