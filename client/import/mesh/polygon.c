/* Ear clipping, after Meisters, "Polygons have ears", 1975. An ear is a convex corner whose triangle holds no
 * other corner, and only corners that are not convex need to be looked for in it. */
#include "client/import/mesh/polygon.h"

#include <sys/queue.h>

/* One round over all corners is enough for a simple polygon. Corners that coincide or are in line may take
 * more. */
enum { MAX_ROUNDS = 8 };

typedef struct Vertex {
    double x, y;
    struct Vertex *previous, *next; /* NULL once it has been clipped */
    TAILQ_ENTRY(Vertex) in_queue;
    bool is_queued;
} Vertex;

typedef TAILQ_HEAD(Queue, Vertex) Queue;

/* The order in which a face's corners are taken. */
typedef struct Walk {
    uint32_t first, count;
    bool is_reversed;
} Walk;

typedef struct Outline {
    Vertex *vertices, *start; /* the second is any that is left */
    uint32_t count;           /* of those that are left */
    uint32_t (*triangles)[3]; /* where the next one goes */
    const Vertex **blockers;  /* those that were not convex at the start, from left to right */
    size_t blocker_count;
    Walk walk;
} Outline;

Vector polygon_normal(const Model *model, const Face *face) {
    const Corner *corners = face_corners(model, face);
    Vector first = corner_position(model, corners), sum = {0};
    for (uint32_t i = 2; i < face->corner_count; i++)
        sum = vector_add(sum, vector_cross(vector_subtract(corner_position(model, corners + i - 1), first),
                                           vector_subtract(corner_position(model, corners + i), first)));
    return sum;
}

/* Positive for a left turn. */
static double turn(const Vertex *a, const Vertex *b, const Vertex *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool is_convex(const Vertex *vertex) {
    return turn(vertex->previous, vertex, vertex->next) > 0;
}

static bool coincide(const Vertex *a, const Vertex *b) {
    return a->x == b->x && a->y == b->y;
}

static uint32_t corner_on(Walk walk, uint32_t step) {
    return (walk.first + (walk.is_reversed ? walk.count - step : step)) % walk.count;
}

static bool precedes(const Model *model, const Corner *a, const Corner *b) {
    Vector first = corner_position(model, a), second = corner_position(model, b);
    return first.x != second.x   ? first.x < second.x
           : first.y != second.y ? first.y < second.y
                                 : first.z < second.z;
}

/* Twins are walked alike, so that they are cut alike. Else where a face is not quite flat, one of its sides
 * would stand out in front of the other and shade it. */
static Walk choose_walk(const Model *model, const Face *face) {
    const Corner *corners = face_corners(model, face);
    Walk walk = {.count = face->corner_count};
    if (!face->has_twin)
        return walk;
    for (uint32_t i = 1; i < walk.count; i++)
        if (precedes(model, &corners[i], &corners[walk.first]))
            walk.first = i;
    walk.is_reversed =
        precedes(model, &corners[corner_on(walk, walk.count - 1)], &corners[corner_on(walk, 1)]);
    return walk;
}

/* Drops the axis along which the face is thinnest, in such a way that it runs anticlockwise. Points that are
 * in line stay so, which they would not if it were turned. */
static void flatten(const Model *model, const Face *face, Walk walk, Vertex *vertices) {
    double normal[3], point[3];
    vector_to_doubles(vector_scale(polygon_normal(model, face), walk.is_reversed ? -1 : 1), normal);
    int axis = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    axis = fabs(normal[axis]) > fabs(normal[2]) ? axis : 2;
    uint32_t count = face->corner_count;
    for (uint32_t i = 0; i < count; i++) {
        vector_to_doubles(corner_position(model, face_corners(model, face) + corner_on(walk, i)), point);
        vertices[i] = (Vertex){point[(axis + 1) % 3], point[(axis + 2) % 3] * copysign(1, normal[axis]),
                               &vertices[(i + count - 1) % count], .next = &vertices[(i + 1) % count]};
    }
}

static int compare_blockers(const void *a, const void *b) {
    double first = (*(const Vertex *const *)a)->x, second = (*(const Vertex *const *)b)->x;
    return (first > second) - (first < second);
}

static size_t first_blocker_from(const Outline *outline, double x) {
    size_t low = 0, high = outline->blocker_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (outline->blockers[middle]->x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(const Outline *outline, const Vertex *tip) {
    const Vertex *a = tip->previous, *c = tip->next;
    /* A repeated point or a spike has no area, and would only stand in the way. */
    if (!is_convex(tip))
        return turn(a, tip, c) == 0 &&
               (tip->x - a->x) * (c->x - tip->x) + (tip->y - a->y) * (c->y - tip->y) <= 0;
    double left = fmin(a->x, fmin(tip->x, c->x)), right = fmax(a->x, fmax(tip->x, c->x));
    for (size_t i = first_blocker_from(outline, left); i < outline->blocker_count; i++) {
        const Vertex *other = outline->blockers[i];
        if (other->x > right)
            break;
        if (other->next && turn(a, tip, other) >= 0 && turn(tip, c, other) >= 0 && turn(c, a, other) >= 0 &&
            !coincide(other, a) && !coincide(other, tip) && !coincide(other, c))
            return false;
    }
    return true;
}

static void clip(Outline *outline, Vertex *tip) {
    Vertex *corners[] = {tip->previous, tip, tip->next};
    for (int i = 0; i < 3; i++)
        (*outline->triangles)[outline->walk.is_reversed ? 2 - i : i] =
            corner_on(outline->walk, corners[i] - outline->vertices);
    outline->triangles++;
    outline->count--;
    tip->previous->next = tip->next, tip->next->previous = tip->previous;
    outline->start = tip->previous;
    tip->previous = tip->next = NULL;
}

/* One that is waiting already goes to the back, which keeps ears small, and with them the search in them. */
static void enqueue(Queue *queue, Vertex *vertex) {
    if (vertex->is_queued)
        TAILQ_REMOVE(queue, vertex, in_queue);
    TAILQ_INSERT_TAIL(queue, vertex, in_queue);
    vertex->is_queued = true;
}

/* Clipping an ear can make ears only of its neighbours, so only they are tried again. */
static void clip_ears(Outline *outline) {
    Queue queue = TAILQ_HEAD_INITIALIZER(queue);
    Vertex *tip = outline->start;
    for (uint32_t i = 0; i < outline->count; i++, tip = tip->next) {
        tip->is_queued = false;
        enqueue(&queue, tip);
    }
    while (outline->count > 3 && (tip = TAILQ_FIRST(&queue))) {
        TAILQ_REMOVE(&queue, tip, in_queue);
        tip->is_queued = false;
        if (is_ear(outline, tip)) {
            enqueue(&queue, tip->previous);
            enqueue(&queue, tip->next);
            clip(outline, tip);
        }
    }
}

void polygon_triangulate(const Model *model, const Face *face, uint32_t (*triangles)[3]) {
    enum { FEW = 8 };
    uint32_t count = face->corner_count;
    if (count == 3) {
        memcpy(triangles, (uint32_t[]){0, 1, 2}, sizeof *triangles);
        return;
    }
    Vertex few_vertices[FEW];
    const Vertex *few_blockers[FEW];
    Vertex *vertices = count > FEW ? NEW_ARRAY(Vertex, count) : few_vertices;
    Outline outline = {vertices,
                       vertices,
                       count,
                       .triangles = triangles,
                       .walk = choose_walk(model, face),
                       .blockers = count > FEW ? NEW_ARRAY(const Vertex *, count) : few_blockers};
    flatten(model, face, outline.walk, outline.vertices);
    for (uint32_t i = 0; i < count; i++)
        if (!is_convex(&outline.vertices[i]))
            outline.blockers[outline.blocker_count++] = &outline.vertices[i];
    qsort((void *)outline.blockers, outline.blocker_count, sizeof(const Vertex *), compare_blockers);
    for (int round = 0; round < MAX_ROUNDS && outline.blocker_count && outline.count > 3; round++)
        clip_ears(&outline);
    /* What is left is convex, or else crosses itself. */
    while (outline.count > 2)
        clip(&outline, outline.start->next);
    if (count > FEW) {
        free(outline.vertices);
        free((void *)outline.blockers);
    }
}
