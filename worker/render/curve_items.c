#include "worker/render/curve_items.h"

#include <sys/param.h>

#include "common/base/parallel.h"

/* Halving a box that is within this many radii across saves less in tests than it adds in nodes. */
#define MIN_BOX_RADII 6.0f

/* A round strand's pieces stray from its spline by at most this share of its radius, or of the length of a
 * segment where that is more: in a hair, that is too little to see. */
#define MAX_SAG_BY_RADIUS 0.01
#define MAX_SAG_BY_LENGTH 0.002

enum { MAX_ROUND_SUBDIVISIONS = 5, STRANDS_PER_TASK = 4096 };

typedef float Point[4];

static const Point *points_of(const Strand *strand) {
    return (const Point *)strand + strand->points;
}

/* A sphere counts as one. */
static uint32_t segments_of(const Strand *strand) {
    return strand->shape == STRAND_SPHERE ? 1 : strand->segment_count;
}

/* As segment_cubic() in kernels/bvh/curve.h: for each of x, y, z and the radius, by rising power. */
typedef struct Cubic {
    float terms[4][4];
} Cubic;

static Cubic segment_cubic(const Point *points, uint32_t shape, bool is_first, bool is_last) {
    Cubic cubic;
    for (int i = 0; i < 4; i++) {
        float chord = shape == STRAND_SPHERE ? 0 : points[1][i] - points[0][i], leaving = chord,
              arriving = chord;
        if (shape == STRAND_RIBBON || shape == STRAND_ROUND) {
            leaving = (points[1][i] - points[is_first ? 0 : -1][i]) / 2;
            arriving = (points[is_last ? 1 : 2][i] - points[0][i]) / 2;
        }
        cubic.terms[0][i] = points[0][i];
        cubic.terms[1][i] = leaving;
        cubic.terms[3][i] = leaving + arriving - 2 * chord;
        cubic.terms[2][i] = chord - leaving - cubic.terms[3][i];
    }
    return cubic;
}

static void cubic_at(const Cubic *cubic, float u, Point point) {
    for (int i = 0; i < 4; i++)
        point[i] =
            cubic->terms[0][i] + u * (cubic->terms[1][i] + u * (cubic->terms[2][i] + u * cubic->terms[3][i]));
}

/* A chord over a span h of u strays by at most h^2 / 8 of the second derivative. The part of that which runs
 * along the strand moves no surface. */
uint32_t round_subdivisions(const Strand *strand) {
    uint32_t subdivisions = 0;
    for (uint32_t i = 0; i < strand->segment_count; i++) {
        const Point *points = points_of(strand) + i;
        Cubic cubic = segment_cubic(points, strand->shape, i == 0, i + 1 == strand->segment_count);
        Vector chord = vector_from_to(VECTOR_FROM(points[0]), VECTOR_FROM(points[1])),
               tangent = vector_direction(chord);
        double allowed = fmax(MAX_SAG_BY_RADIUS * fmaxf(points[0][3], points[1][3]),
                              MAX_SAG_BY_LENGTH * vector_length(chord));
        for (int end = 0; end < 2; end++) {
            Vector bend = vector_along(VECTOR_FROM(cubic.terms[2]), VECTOR_FROM(cubic.terms[3]), 3 * end);
            double sag = (vector_length(vector_along(bend, tangent, -vector_dot(bend, tangent))) +
                          fabsf(cubic.terms[2][3] + 3 * (float)end * cubic.terms[3][3])) /
                         4;
            while (subdivisions < MAX_ROUND_SUBDIVISIONS && sag > allowed * (1 << 2 * subdivisions))
                subdivisions++;
        }
    }
    return subdivisions;
}

/* ---- Cutting ---- */

typedef struct Cutting {
    const StrandBlock *block;
    /* For each segment, at its first point: the side of a square with the area of its box, and how many
     * halvings do it any good. */
    float *sizes;
    uint8_t *max_halvings;
} Cutting;

static size_t first_point_of(const StrandBlock *block, const Strand *strand) {
    return points_of(strand) - points_of(block->strands);
}

static void measure_some(void *context, size_t task) {
    const Cutting *cutting = context;
    const StrandBlock *block = cutting->block;
    for (size_t i = task * STRANDS_PER_TASK; i < MIN((task + 1) * STRANDS_PER_TASK, block->strand_count);
         i++) {
        const Strand *strand = &block->strands[i];
        const Point *points = points_of(strand);
        for (size_t k = 0, place = first_point_of(block, strand); k < strand->segment_count; k++, place++) {
            Vector way = vector_from_to(VECTOR_FROM(points[k]), VECTOR_FROM(points[k + 1]));
            float size = (float)sqrt(fabs(way.x * way.y) + fabs(way.y * way.z) + fabs(way.z * way.x));
            float enough = MIN_BOX_RADII * fmaxf(points[k][3], points[k + 1][3]);
            uint8_t halvings = 0;
            while (halvings < ITEM_MAX_HALVINGS && size > enough * (float)(1 << halvings))
                halvings++;
            cutting->sizes[place] = size;
            /* Each piece is a test, so a box for each is never wasted. */
            cutting->max_halvings[place] = MAX(halvings, strand->subdivisions);
        }
    }
}

static uint32_t halvings_at(const Cutting *cutting, size_t place, float box_size) {
    uint32_t halvings = 0;
    while (halvings < cutting->max_halvings[place] &&
           cutting->sizes[place] > box_size * (float)(1 << halvings))
        halvings++;
    return halvings;
}

static uint64_t count_halves(const Cutting *cutting, float box_size) {
    uint64_t added = 0;
    for (size_t place = 0; place < cutting->block->point_count; place++)
        added += (1u << halvings_at(cutting, place, box_size)) - 1;
    return added;
}

/* The smallest size of box that adds no more than so many items, by bisection of its logarithm. */
static float affordable_box_size(const Cutting *cutting, uint64_t extra) {
    float size = 0;
    for (size_t place = 0; place < cutting->block->point_count; place++)
        size = MAX(size, cutting->sizes[place]);
    for (float octaves = 16; extra && octaves > 0.1f;
         octaves /= 2) /* NOLINT(*FloatLoopCounter,cert-flp30-c) */
        size = count_halves(cutting, size * exp2f(-octaves)) <= extra ? size * exp2f(-octaves) : size;
    return size;
}

static void add_items(const Cutting *cutting, uint32_t index, float box_size, CurveItems *items) {
    const StrandBlock *block = cutting->block;
    const Strand *strand = &block->strands[index];
    uint32_t row = points_of(strand) - (const Point *)block->strands;
    for (uint32_t i = 0; i < segments_of(strand); i++) {
        uint32_t halves = 1u << halvings_at(cutting, first_point_of(block, strand) + i, box_size);
        uint32_t ends = (i == 0 ? ITEM_FIRST : 0) | (i + 1 == segments_of(strand) ? ITEM_LAST : 0);
        for (uint32_t half = halves; half < 2 * halves; half++)
            items->items[items->count++] = (CurveItem){
                (row + i) | ends | strand->shape << ITEM_SHAPE_SHIFT,
                index | strand->subdivisions << ITEM_SUBDIVISIONS_SHIFT | half << ITEM_HALF_SHIFT};
    }
}

CurveItems curve_items_cut(const StrandBlock *block, uint64_t max_count) {
    Cutting cutting = {block, NEW_ARRAY(float, block->point_count), NEW_ARRAY(uint8_t, block->point_count)};
    parallel_for(howmany(block->strand_count, STRANDS_PER_TASK), measure_some, &cutting);
    uint64_t segments = 0;
    for (uint32_t i = 0; i < block->strand_count; i++)
        segments += segments_of(&block->strands[i]);
    float box_size = affordable_box_size(&cutting, max_count > segments ? max_count - segments : 0);
    CurveItems items = {block, NEW_ARRAY(CurveItem, segments + count_halves(&cutting, box_size)), 0};
    for (uint32_t i = 0; i < block->strand_count; i++)
        add_items(&cutting, i, box_size, &items);
    free(cutting.sizes);
    free(cutting.max_halvings);
    return items;
}

/* ---- Bounds ---- */

/* The stretch from `from` to `to` of a straight piece. Its test may reach as far as its wider end. */
static void include_piece(Bounds *box, const Point a, const Point b, float from, float to) {
    float radius = MAX(a[3], b[3]);
    if (!(radius > 0))
        return;
    for (int axis = 0; axis < 3; axis++) {
        float first = a[axis] + (b[axis] - a[axis]) * from, last = a[axis] + (b[axis] - a[axis]) * to;
        box->low[axis] = MIN(box->low[axis], MIN(first, last) - radius);
        box->high[axis] = MAX(box->high[axis], MAX(first, last) + radius);
    }
}

/* The radius grows by as much as an axis may be longer than 1. */
static void turn_cubic(Cubic *cubic, const CurveAxes *axes) {
    for (int power = 0; power < 4; power++) {
        float *term = cubic->terms[power], x = term[0], y = term[1], z = term[2];
        for (int axis = 0; axis < 3; axis++)
            term[axis] = axes->rows[axis][0] * x + axes->rows[axis][1] * y + axes->rows[axis][2] * z;
        term[3] *= 1.005f;
    }
}

static uint32_t halves_of(CurveItem item) {
    return 1u << (31 - __builtin_clz(item.stretch >> ITEM_HALF_SHIFT));
}

Bounds curve_item_bounds(const CurveItems *items, uint32_t index, const CurveAxes *axes) {
    CurveItem item = items->items[index];
    Cubic cubic =
        segment_cubic((const Point *)items->block->strands + (item.segment & ITEM_ROW_MASK),
                      item.segment >> ITEM_SHAPE_SHIFT, item.segment & ITEM_FIRST, item.segment & ITEM_LAST);
    if (axes)
        turn_cubic(&cubic, axes);
    uint32_t half = item.stretch >> ITEM_HALF_SHIFT, halves = halves_of(item);
    float pieces = (float)(1u << (item.stretch >> ITEM_SUBDIVISIONS_SHIFT & ITEM_SUBDIVISIONS_MASK));
    float from = (float)(half - halves) * pieces / (float)halves, to = from + pieces / (float)halves;
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t next = (uint32_t)from; (float)next < to; next++) {
        float piece = (float)next;
        Point a, b;
        cubic_at(&cubic, piece / pieces, a);
        cubic_at(&cubic, (piece + 1) / pieces, b);
        include_piece(&box, a, b, MAX(from - piece, 0), MIN(to - piece, 1));
    }
    /* The kernels round the spline and the ray otherwise, by a few times the size of their numbers. */
    float magnitude = 0;
    for (int axis = 0; axis < 3; axis++)
        magnitude = MAX(magnitude, MAX(-box.low[axis], box.high[axis]));
    if (!bounds_is_empty(&box))
        bounds_pad(&box, 16 * magnitude);
    return box;
}

Vector curve_item_direction(const CurveItems *items, uint32_t index) {
    CurveItem item = items->items[index];
    const Point *points = (const Point *)items->block->strands + (item.segment & ITEM_ROW_MASK);
    if (item.segment >> ITEM_SHAPE_SHIFT == STRAND_SPHERE)
        return (Vector){0};
    return vector_scale(vector_from_to(VECTOR_FROM(points[0]), VECTOR_FROM(points[1])),
                        1.0 / halves_of(item));
}
