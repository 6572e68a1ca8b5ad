#include "worker/render/presplit.h"

#include "common/base/memory.h"

#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/parallel.h"

enum { GRID_BITS = 20, MOST_CUTS = 1024, ITEMS_PER_TASK = 8192 };

/* Where nothing is cut, this many boxes are held at a time: 6 MB, and a task for each of 32 threads. */
enum { ITEMS_PER_BATCH = 32 * ITEMS_PER_TASK };

typedef struct Cutter {
    const BvhInput *input;
    Bounds whole;
    double side; /* of the cube round `whole` */
    FragmentSink *sink;
    void *context;
    Bounds *boxes; /* of each item; empty for one that is left out */
    float *priorities;
} Cutter;

/* Of the planes that halve the cube again and again, the earliest that crosses a box. */
typedef struct Cut {
    int axis, rank; /* the rank falls by 1 with each halving; below 0 for no plane */
    float position;
} Cut;

static Cut first_cut(const Cutter *cutter, const Bounds *box) {
    Cut best = {.rank = -1};
    double cell = ldexp(cutter->side, -GRID_BITS);
    for (int axis = 0; axis < 3; axis++) {
        /* A box that only touches a plane, as a fragment touches the one that made it, is not crossed. */
        double edge = 0.02 * (box->high[axis] - box->low[axis]) + 4 * cell, origin = cutter->whole.low[axis];
        double from = (box->low[axis] - origin + edge) / cell, to = (box->high[axis] - origin - edge) / cell;
        if (!(from + 1 <= to))
            continue;
        int rank = 31 - __builtin_clz((uint32_t)from ^ (uint32_t)to);
        if (rank > best.rank)
            best = (Cut){axis, rank, (float)(origin + cell * ((uint32_t)to >> rank << rank))};
    }
    return best;
}

static float priority(const Cutter *cutter, uint32_t item) {
    Bounds box = cutter->boxes[item];
    if (bounds_is_empty(&box))
        return 0;
    Vector size = bounds_size(&box);
    double waste = 2 * (size.x * size.y + size.y * size.z + size.z * size.x) -
                   cutter->input->least_area(cutter->input->context, item);
    int rank = first_cut(cutter, &box).rank;
    return rank < 0 || waste <= 0 ? 0 : (float)cbrt(ldexp(waste / (cutter->side * cutter->side), rank));
}

static double longest_side(const Bounds *box) {
    Vector size = bounds_size(box);
    return fmax(size.x, fmax(size.y, size.z));
}

/* Returns whether anything is left. */
static bool clip(Bounds *box, const Bounds *to) {
    bool left = true;
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = fmaxf(box->low[axis], to->low[axis]);
        box->high[axis] = fminf(box->high[axis], to->high[axis]);
        left &= box->low[axis] <= box->high[axis];
    }
    return left;
}

static void cut_up(const Cutter *cutter, uint32_t item, const Bounds *box,
                   uint32_t cuts) { /* NOLINT(misc-no-recursion) */
    Cut cut = cuts ? first_cut(cutter, box) : (Cut){.rank = -1};
    Bounds sides[2];
    if (cut.rank >= 0)
        cutter->input->split(cutter->input->context, item, cut.axis, cut.position, sides);
    if (cut.rank < 0 || !clip(&sides[0], box) || !clip(&sides[1], box)) {
        cutter->sink(cutter->context, item, box);
        return;
    }
    double first = longest_side(&sides[0]);
    uint32_t first_cuts = (uint32_t)((cuts - 1) * first / (first + longest_side(&sides[1])) + 0.5);
    cut_up(cutter, item, &sides[0], first_cuts);
    cut_up(cutter, item, &sides[1], cuts - 1 - first_cuts);
}

static uint32_t cuts_at(float priority, float scale) {
    return priority * scale < MOST_CUTS ? (uint32_t)(priority * scale) : MOST_CUTS;
}

/* The most cuts for each unit of priority that keeps to the budget, by bisection of its logarithm. */
static float affordable_scale(const float *priorities, uint32_t count, size_t extra) {
    float scale = 0x1p-10f;
    for (int step = 0; step < 9; step++) {
        float tried = scale * exp2f(ldexpf(16, -step));
        size_t cuts = 0;
        for (uint32_t i = 0; i < count; i++)
            cuts += cuts_at(priorities[i], tried);
        scale = cuts <= extra ? tried : scale;
    }
    return scale;
}

typedef struct Batch {
    const BvhInput *input;
    uint32_t first, count;
    Bounds *boxes; /* of each of those items; empty for one that is left out */
} Batch;

static void bound_some(void *context, size_t task) {
    const Batch *batch = context;
    for (uint32_t i = task * ITEMS_PER_TASK; i < MIN((task + 1) * ITEMS_PER_TASK, batch->count); i++)
        if (cancel_requested() ||
            !batch->input->bound(batch->input->context, batch->first + i, &batch->boxes[i]))
            batch->boxes[i] = BOUNDS_EMPTY;
}

static void bound_batch(Batch batch) {
    parallel_for(howmany(batch.count, ITEMS_PER_TASK), bound_some, &batch);
}

static void list_uncut(const BvhInput *input, FragmentSink *sink, void *context) {
    Bounds *boxes = NEW_ARRAY(Bounds, MIN(input->item_count, ITEMS_PER_BATCH));
    for (uint32_t first = 0, count; first < input->item_count && !cancel_requested(); first += count) {
        count = MIN(input->item_count - first, ITEMS_PER_BATCH);
        bound_batch((Batch){input, first, count, boxes});
        for (uint32_t i = 0; i < count; i++)
            if (!bounds_is_empty(&boxes[i]))
                sink(context, first + i, &boxes[i]);
    }
    free(boxes);
}

static void rank_some(void *context, size_t task) {
    const Cutter *cutter = context;
    for (uint32_t item = task * ITEMS_PER_TASK;
         item < MIN((task + 1) * ITEMS_PER_TASK, cutter->input->item_count); item++)
        cutter->priorities[item] = priority(cutter, item);
}

void presplit(const BvhInput *input, size_t extra, FragmentSink *sink, void *context) {
    uint32_t count = input->item_count;
    if (!extra) {
        list_uncut(input, sink, context);
        return;
    }
    Cutter cutter = {
        input, BOUNDS_EMPTY, 0, sink, context, NEW_ARRAY(Bounds, count), NEW_ARRAY(float, count)};
    bound_batch((Batch){input, 0, count, cutter.boxes});
    for (uint32_t item = 0; item < count; item++)
        bounds_join(&cutter.whole, &cutter.boxes[item]);
    cutter.side = longest_side(&cutter.whole);
    parallel_for(howmany(count, ITEMS_PER_TASK), rank_some, &cutter);
    float scale = affordable_scale(cutter.priorities, count, extra);
    for (uint32_t item = 0; item < count && !cancel_requested(); item++)
        if (!bounds_is_empty(&cutter.boxes[item]))
            cut_up(&cutter, item, &cutter.boxes[item], cuts_at(cutter.priorities[item], scale));
    free(cutter.boxes);
    free(cutter.priorities);
}
