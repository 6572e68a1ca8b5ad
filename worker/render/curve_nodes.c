/* bvh.c decides which items go together. Then each node that holds few of them is turned to lie along them,
 * where that makes its boxes smaller (Woop and others 2014, "Exploiting local orientation similarity for
 * efficient ray traversal of hair and fur"). */
#include "worker/render/curve_nodes.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/parallel.h"

/* What testing a piece costs beside testing a node, with the threads that it leaves idle. */
#define PIECE_COST 1.0

/* Each level of turned nodes bounds all items again, and larger nodes are too round to gain by it. */
enum { MAX_TURNED_ITEMS = 512 };

enum { NODES_PER_TASK = 1024 };

typedef struct Turning {
    const CurveItems *items;
    const uint32_t *order; /* of the items in the leaves, where those beneath any node lie together */
    const BvhNode *plain;
    uint32_t *item_counts; /* beneath each node */
    CurveNode *nodes;
    size_t count;
} Turning;

typedef struct ItemRange {
    uint32_t first, count;
} ItemRange;

static ItemRange slot_items(const Turning *self, const BvhNode *node, int slot) {
    if (node->inner_slots >> slot & 1) {
        uint32_t child = node->first_child + __builtin_popcount(node->inner_slots & ((1u << slot) - 1));
        return (ItemRange){self->plain[child].first_item, self->item_counts[child]};
    }
    return (ItemRange){node->first_item + (node->meta[slot] & 31), __builtin_popcount(node->meta[slot] >> 5)};
}

/* A node's children come after it. */
static size_t count_nodes(const BvhNode *nodes) {
    size_t count = 1;
    for (size_t i = 0; i < count; i++)
        count += __builtin_popcount(nodes[i].inner_slots);
    return count;
}

static void count_items(const Turning *self) {
    for (size_t i = self->count; i--;)
        for (int slot = 0; slot < BVH_WIDTH; slot++)
            self->item_counts[i] += slot_items(self, &self->plain[i], slot).count;
}

/* Rounds the axes to what the node can hold, and gives them back so. */
static void pack_axes(CurveAxes *axes, uint32_t words[4]) {
    float *numbers[] = {&axes->rows[0][0], &axes->rows[0][1], &axes->rows[1][0], &axes->rows[1][1],
                        &axes->rows[1][2], &axes->rows[2][0], &axes->rows[2][1], &axes->rows[2][2]};
    memset(words, 0, 4 * sizeof *words);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint32_t bits;
        memcpy(&bits, numbers[i], sizeof bits);
        bits = (bits + 0x8000) & 0xffff0000;
        memcpy(numbers[i], &bits, sizeof bits);
        words[i / 2] |= i % 2 ? bits >> 16 : bits;
    }
}

/* z is the mean of the items' directions, whichever way each runs. */
static CurveAxes axes_along(const Turning *self, ItemRange range) {
    Vector sum = {0};
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Vector way = curve_item_direction(self->items, self->order[i]);
        sum = vector_along(sum, way, vector_dot(sum, way) < 0 ? -1 : 1);
    }
    Vector z = vector_unit(sum, (Vector){0, 0, 1}),
           x = vector_unit((Vector){z.y, -z.x, 0}, (Vector){1, 0, 0});
    CurveAxes axes;
    vector_to_floats(x, axes.rows[0]);
    vector_to_floats(vector_cross(z, x), axes.rows[1]);
    vector_to_floats(z, axes.rows[2]);
    return axes;
}

/* Half the surface of its children's boxes together. */
static double children_area(const BvhNode *node) {
    double sum = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        double size[3];
        for (int axis = 0; axis < 3; axis++)
            size[axis] = ldexp(node->high[axis][slot] - node->low[axis][slot], node->exponent[axis] - 127);
        sum += size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    }
    return sum;
}

static CurveNode turned_node(const Turning *self, size_t index) {
    CurveNode node = {self->plain[index], {0}};
    CurveAxes axes = axes_along(self, (ItemRange){node.boxes.first_item, self->item_counts[index]});
    pack_axes(&axes, node.axes);
    Bounds boxes[BVH_WIDTH];
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        ItemRange range = slot_items(self, &node.boxes, slot);
        boxes[slot] = BOUNDS_EMPTY;
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            Bounds box = curve_item_bounds(self->items, self->order[i], &axes);
            bounds_join(&boxes[slot], &box);
        }
    }
    bvh_node_set_boxes(&node.boxes, boxes);
    return node;
}

static void turn_some(void *context, size_t task) {
    const Turning *self = context;
    CurveNode upright;
    pack_axes(&(CurveAxes){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, upright.axes);
    size_t end = MIN((task + 1) * NODES_PER_TASK, self->count);
    for (size_t i = task * NODES_PER_TASK; i < end && !cancel_requested(); i++) {
        upright.boxes = self->plain[i];
        CurveNode turned = self->item_counts[i] <= MAX_TURNED_ITEMS ? turned_node(self, i) : upright;
        self->nodes[i] = children_area(&turned.boxes) < children_area(&upright.boxes) ? turned : upright;
    }
}

static bool write_nodes(const CurveItems *items, const BvhNode *plain, Section *section, Bvh *bvh,
                        Error *error) {
    Turning self = {items, bvh->items.items, plain, .count = count_nodes(plain)};
    if (!(self.nodes = section_add(section, self.count * sizeof(CurveNode), &bvh->nodes, error)))
        return false;
    self.item_counts = NEW_ARRAY(uint32_t, self.count);
    count_items(&self);
    parallel_for(howmany(self.count, NODES_PER_TASK), turn_some, &self);
    free(self.item_counts);
    return cancel_point(error);
}

static bool bound_item(const void *items, uint32_t index, Bounds *box) {
    *box = curve_item_bounds(items, index, NULL);
    return !bounds_is_empty(box);
}

bool curve_nodes_build(const CurveItems *items, Section *section, Bvh *bvh, Error *error) {
    BvhInput input = {
        .item_count = items->count, .item_cost = PIECE_COST, .context = items, .bound = bound_item};
    Section scratch = section_new(PAGE_FIRST_SHARED, section->page_limit);
    bool built = bvh_build(&input, &scratch, bvh, error);
    if (built && !(built = write_nodes(items, pages_at(scratch.pages, bvh->nodes), section, bvh, error)))
        free(bvh->items.items);
    section_release(&scratch);
    return built;
}
