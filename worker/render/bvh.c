/* Embree builds a binary tree. Dynamic programming over it finds the cheapest way to gather its nodes eight
 * at a time (Ylitie, Karras and Laine 2017, section 3.4), and those are then quantised. */
#include "worker/render/bvh.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/address_space.h"
#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "worker/render/bvh_abort.h"
#include "worker/render/presplit.h"

#if EMBREE_MAJOR == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* Above this, time and memory count for more than the last few percent of speed: no spatial splits, and
 * fuller leaves. */
enum { LARGE_ITEM_COUNT = 2000000 };
#define SPLITS_PER_ITEM 0.3

/* Above this, Embree sorts by Morton code and weighs no areas. Rays then take about a fifth longer, and
 * loading a third less. */
enum { HUGE_ITEM_COUNT = 6000000 };

/* What a build takes at its peak, for each item: Embree's boxes, the forks and the nodes. */
enum { SCRATCH_PER_ITEM = 240, SCRATCH_PER_ITEM_IF_LARGE = 100 };

/* Items, whose nodes take several times as long to write as threads do to start. */
enum { WORTH_THREADS = 4096 };

typedef struct Branch {
    uint32_t count; /* of the items beneath */
    bool is_leaf;   /* if not, it is the start of a Fork */
    uint32_t items[];
} Branch;

typedef struct Fork {
    uint32_t count;
    bool is_leaf, best_as_leaf;
    uint8_t left_slots[BVH_WIDTH + 1]; /* when it may fill N slots, how many go left; 0 to stay whole */
    float costs[BVH_WIDTH];            /* when it may fill N slots, from 1 */
    Bounds boxes[2];
    const Branch *sides[2];
} Fork;

typedef struct Child {
    const Branch *branch;
    Bounds box;
} Child;

/* A node, and once it is complete all those beneath it. Its links count from its own top. */
typedef struct Subtree {
    Child top;
    ARRAY(BvhNode) nodes;
    uint32_t *items; /* the whole tree's */
    uint32_t next_item, depth;
} Subtree;

typedef struct Builder {
    const BvhInput *input;
    double area_scale;                 /* keeps costs within a float, at any size of scene */
    Subtree root, subtrees[BVH_WIDTH]; /* one for each inner child of the root */
    size_t subtree_count;
    Bvh *bvh;
    const atomic_bool *cancelled; /* for Embree's threads; may be NULL */
} Builder;

static RTCDevice embree;
static void open_embree(void) {
#ifdef __SANITIZE_THREAD__
    embree = rtcNewDevice("threads=1"); /* the sanitizer cannot see how Embree's threads synchronise */
#else
    char *options = string_format("threads=%u", address_space_max_threads()); /* 0 is one for each core */
    embree = rtcNewDevice(options);
    free(options);
#endif
}

static Bounds box_from_embree(const struct RTCBounds *b) {
    return (Bounds){{b->lower_x, b->lower_y, b->lower_z}, {b->upper_x, b->upper_y, b->upper_z}};
}

static float box_area(const Builder *builder, const Bounds *box) {
    Vector size = bounds_size(box);
    return (float)((size.x * size.y + size.y * size.z + size.z * size.x) * builder->area_scale);
}

static void *make_fork(RTCThreadLocalAllocator allocator, unsigned child_count, void *builder) {
    (void)child_count, (void)builder;
    return memset(rtcThreadLocalAlloc(allocator, sizeof(Fork), _Alignof(Fork)), 0, sizeof(Fork));
}

static void *make_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *items, size_t count,
                       void *builder) {
    (void)builder;
    Branch *leaf =
        rtcThreadLocalAlloc(allocator, sizeof(Branch) + count * sizeof(uint32_t), _Alignof(Branch));
    leaf->count = (uint32_t)count;
    leaf->is_leaf = true;
    for (size_t i = 0; i < count; i++)
        leaf->items[i] = items[i].primID;
    return leaf;
}

static void set_boxes(void *fork, const struct RTCBounds **bounds, unsigned count, void *builder) {
    (void)builder;
    for (unsigned i = 0; i < count; i++)
        ((Fork *)fork)->boxes[i] = box_from_embree(bounds[i]);
}

static bool watch_progress(void *context, double done) {
    (void)done;
    const Builder *builder = context;
    if (builder->cancelled && *builder->cancelled)
        bvh_abort();
    return true;
}

/* Embree calls this last, when both sides are complete. */
static void plan_fork(void *node, void **sides, unsigned count, void *context) {
    (void)count;
    const Builder *builder = context;
    Fork *fork = node;
    float item_cost = (float)builder->input->item_cost, costs[2][BVH_WIDTH];
    for (int side = 0; side < 2; side++) {
        const Branch *branch = fork->sides[side] = sides[side];
        float as_leaf = box_area(builder, &fork->boxes[side]) * (float)branch->count * item_cost;
        fork->count += branch->count;
        for (int slots = 1; slots < BVH_WIDTH; slots++)
            costs[side][slots] = branch->is_leaf ? as_leaf : ((const Fork *)branch)->costs[slots];
    }
    float spread[BVH_WIDTH + 1];
    for (int slots = 2; slots <= BVH_WIDTH; slots++) {
        for (int left = 1; left < slots; left++) {
            float cost = costs[0][left] + costs[1][slots - left];
            if (left == 1 || cost < spread[slots])
                spread[slots] = cost, fork->left_slots[slots] = (uint8_t)left;
        }
    }
    Bounds whole = fork->boxes[0];
    bounds_join(&whole, &fork->boxes[1]);
    float area = box_area(builder, &whole), as_node = area + spread[BVH_WIDTH],
          as_leaf = area * (float)fork->count * item_cost;
    fork->best_as_leaf = fork->count <= BVH_LEAF_ITEMS && as_leaf <= as_node;
    fork->costs[1] = fork->best_as_leaf ? as_leaf : as_node;
    for (int slots = 2; slots < BVH_WIDTH; slots++) {
        fork->costs[slots] = fminf(spread[slots], fork->costs[1]);
        if (fork->costs[1] < spread[slots])
            fork->left_slots[slots] = 0;
    }
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than Embree's tree */

static size_t gather_children(Child child, int slots, Child *children) {
    const Fork *fork = (const Fork *)child.branch;
    if (child.branch->is_leaf || !fork->left_slots[slots]) {
        *children = child;
        return 1;
    }
    int left = fork->left_slots[slots];
    __builtin_prefetch(fork->sides[1]);
    size_t count = gather_children((Child){fork->sides[0], fork->boxes[0]}, left, children);
    return count + gather_children((Child){fork->sides[1], fork->boxes[1]}, slots - left, children + count);
}

static void gather_items(Subtree *tree, const Branch *branch) {
    for (uint32_t i = 0; i < (branch->is_leaf ? branch->count : 2); i++) {
        if (branch->is_leaf)
            tree->items[tree->next_item++] = branch->items[i];
        else
            gather_items(tree, ((const Fork *)branch)->sides[i]);
    }
}

/* Of the slots in the mask `vacant`, the first that fits best. */
static int best_slot(const float fit[BVH_WIDTH], uint32_t vacant) {
    int best = __builtin_ctz(vacant);
    float best_fit = fit[best];
    for (uint32_t rest = vacant & (vacant - 1); rest; rest &= rest - 1) {
        int slot = __builtin_ctz(rest);
        best = fit[slot] > best_fit ? slot : best;
        best_fit = MAX(fit[slot], best_fit);
    }
    return best;
}

/* Slot N takes the child that lies most toward the corner whose high sides are N's bits, so that a ray's
 * octant alone gives it an order, near to far. */
static void assign_slots(const Child *children, size_t count, const Bounds *box, const Child **slots) {
    float fit[BVH_WIDTH][BVH_WIDTH];
    int wanted[BVH_WIDTH];
    for (size_t i = 0; i < count; i++) {
        Vector offset = vector_from_to(bounds_centre(box), bounds_centre(&children[i].box));
        for (int slot = 0; slot < BVH_WIDTH; slot++)
            fit[i][slot] = (float)((slot & 1 ? offset.x : -offset.x) + (slot & 2 ? offset.y : -offset.y) +
                                   (slot & 4 ? offset.z : -offset.z));
        wanted[i] = best_slot(fit[i], 0xff);
    }
    for (uint32_t waiting = (1u << count) - 1, vacant = 0xff; waiting;) {
        int best = __builtin_ctz(waiting);
        float best_fit = -INFINITY;
        for (uint32_t some = waiting; some; some &= some - 1) {
            int i = __builtin_ctz(some);
            if (!(vacant >> wanted[i] & 1))
                wanted[i] = best_slot(fit[i], vacant);
            best = fit[i][wanted[i]] > best_fit ? i : best;
            best_fit = MAX(fit[i][wanted[i]], best_fit);
        }
        slots[wanted[best]] = &children[best];
        waiting ^= 1u << best;
        vacant ^= 1u << wanted[best];
    }
}

void bvh_node_set_boxes(BvhNode *node, const Bounds boxes[BVH_WIDTH]) {
    Bounds whole = BOUNDS_EMPTY;
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        bounds_join(&whole, &boxes[slot]);
    for (int axis = 0; axis < 3; axis++) {
        int exponent;
        frexp(fmax(vector_axis(bounds_size(&whole), axis) / 255, 0x1p-100), &exponent);
        double origin = node->origin[axis] = whole.low[axis], scale = ldexp(1, -exponent);
        node->exponent[axis] = (uint8_t)(exponent + 127);
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            if (!bounds_is_empty(&boxes[slot])) {
                node->low[axis][slot] = (uint8_t)((boxes[slot].low[axis] - origin) * scale);
                node->high[axis][slot] = (uint8_t)ceil((boxes[slot].high[axis] - origin) * scale);
            }
        }
    }
}

/* Makes room for the node's inner children too, and gives them and their count. */
static size_t write_node(Subtree *tree, size_t index, Child whole, Child inner[BVH_WIDTH]) {
    Child children[BVH_WIDTH];
    const Child *slots[BVH_WIDTH] = {0};
    size_t count = gather_children(whole, BVH_WIDTH, children);
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < count; i++)
        bounds_join(&box, &children[i].box);
    assign_slots(children, count, &box, slots);
    BvhNode node = {.first_child = (uint32_t)tree->nodes.count, .first_item = tree->next_item};
    Bounds boxes[BVH_WIDTH];
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        boxes[slot] = slots[slot] ? slots[slot]->box : BOUNDS_EMPTY;
    bvh_node_set_boxes(&node, boxes);
    size_t inner_count = 0;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const Branch *branch = slots[slot] ? slots[slot]->branch : NULL;
        if (branch && (branch->is_leaf || ((const Fork *)branch)->best_as_leaf)) {
            node.meta[slot] =
                (uint8_t)(((1u << branch->count) - 1) << 5 | (tree->next_item - node.first_item));
            gather_items(tree, branch);
        } else if (branch) {
            node.meta[slot] = (uint8_t)(0x38 + slot);
            node.inner_slots |= 1u << slot;
            ARRAY_PUSH(&tree->nodes, (BvhNode){0});
            inner[inner_count++] = *slots[slot];
        }
    }
    tree->nodes.items[index] = node;
    return inner_count;
}

static void write_nodes(Subtree *tree, size_t index, Child whole, uint32_t depth) {
    Child inner[BVH_WIDTH];
    size_t first = tree->nodes.count, count = write_node(tree, index, whole, inner);
    tree->depth = MAX(tree->depth, depth);
    for (size_t i = 0; i < count && !cancel_requested(); i++)
        write_nodes(tree, first + i, inner[i], depth + 1);
}

/* NOLINTEND(misc-no-recursion) */

/* It works on a copy, since its neighbours in the array share its cache lines. */
static void write_subtree(void *subtrees, size_t index) {
    Subtree tree = ((Subtree *)subtrees)[index];
    ARRAY_PUSH(&tree.nodes, (BvhNode){0});
    write_nodes(&tree, 0, tree.top, 1);
    ((Subtree *)subtrees)[index] = tree;
}

/* Each subtree's items are one run of a known length, so the subtrees can be written side by side. */
static void write_root(Builder *builder, Child whole) {
    Bvh *bvh = builder->bvh;
    Subtree *root = &builder->root;
    bvh->items.count = bvh->items.capacity = whole.branch->count;
    bvh->items.items = root->items = NEW_ARRAY(uint32_t, bvh->items.count);
    Child inner[BVH_WIDTH];
    size_t count = builder->subtree_count = write_node(root, 0, whole, inner);
    for (size_t i = 0; i < count; i++) {
        builder->subtrees[i] = (Subtree){inner[i], .items = root->items, .next_item = root->next_item};
        root->next_item += inner[i].branch->count;
    }
    if (bvh->items.count >= WORTH_THREADS)
        parallel_for(count, write_subtree, builder->subtrees);
    else
        for (size_t i = 0; i < count; i++)
            write_subtree(builder->subtrees, i);
    bvh->depth = 1;
    for (size_t i = 0; i < count; i++)
        bvh->depth = MAX(bvh->depth, 1 + builder->subtrees[i].depth);
}

/* The root comes first, then the top of each subtree, and then the rest of each. */
static bool join_subtrees(const Builder *builder, Section *section, Error *error) {
    size_t count = 1;
    for (size_t i = 0; i < builder->subtree_count; i++)
        count += builder->subtrees[i].nodes.count;
    BvhNode *nodes = section_add(section, count * sizeof(BvhNode), &builder->bvh->nodes, error);
    if (!nodes)
        return false;
    nodes[0] = builder->root.nodes.items[0];
    for (size_t i = 0, shift = builder->subtree_count; i < builder->subtree_count; i++) {
        const Subtree *tree = &builder->subtrees[i];
        for (size_t k = 0; k < tree->nodes.count; k++) {
            BvhNode *node = &nodes[k ? k + shift : 1 + i];
            *node = tree->nodes.items[k];
            node->first_child += shift;
        }
        shift += tree->nodes.count - 1;
    }
    return true;
}

typedef struct Listing {
    struct RTCBuildArguments *arguments;
    Bounds *bounds;
} Listing;

static void list_box(void *context, uint32_t item, const Bounds *box) {
    const Listing *listing = context;
    bounds_join(listing->bounds, box);
    listing->arguments->primitives[listing->arguments->primitiveCount++] = (struct RTCBuildPrimitive){
        box->low[0], box->low[1], box->low[2], 0, box->high[0], box->high[1], box->high[2], item};
}

static bool write_tree(Builder *builder, Error *error) {
    const BvhInput *input = builder->input;
    bool large = input->item_count > LARGE_ITEM_COUNT;
    size_t extra = input->split && !large ? (size_t)(input->item_count * SPLITS_PER_ITEM) : 0;
    uint64_t scratch = (uint64_t)input->item_count * (large ? SCRATCH_PER_ITEM_IF_LARGE : SCRATCH_PER_ITEM);
    if (!cancel_point(error) || !memory_claim(0, scratch, error))
        return false;
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.primitiveArrayCapacity = input->item_count + extra + 1;
    arguments.primitives = aligned_alloc(sizeof *arguments.primitives,
                                         arguments.primitiveArrayCapacity * sizeof *arguments.primitives);
    if (!arguments.primitives)
        return error_from_errno(error, ERROR_NO_ROOM, "cannot build the scene's hierarchy");
    memory_expect_filling(arguments.primitives, input->item_count * sizeof *arguments.primitives);
    presplit(input, extra, list_box, &(Listing){&arguments, &builder->bvh->bounds});
    if (!arguments.primitiveCount || cancel_requested()) {
        free(arguments.primitives);
        return cancel_point(error);
    }
    Vector size = bounds_size(&builder->bvh->bounds);
    builder->area_scale = 1 / fmax(vector_dot(size, size), DBL_MIN);
    arguments.bvh = rtcNewBVH(embree);
    arguments.buildQuality =
        input->item_count > HUGE_ITEM_COUNT ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxDepth = 96;
    arguments.minLeafSize = arguments.maxLeafSize = large ? BVH_LEAF_ITEMS : 1;
    arguments.createNode = make_fork;
    arguments.createLeaf = make_leaf;
    arguments.setNodeBounds = set_boxes;
    arguments.setNodeChildren = plan_fork;
    arguments.buildProgress = watch_progress;
    arguments.userPtr = builder;
    const Branch *root = rtcBuildBVH(&arguments);
    free(arguments.primitives);
    if (root)
        write_root(builder, (Child){root, builder->bvh->bounds});
    rtcReleaseBVH(arguments.bvh);
    enum RTCError cause = root ? RTC_ERROR_NONE : rtcGetDeviceError(embree);
    if (!cancel_point(error))
        return false;
    return root || error_set(error, cause == RTC_ERROR_OUT_OF_MEMORY ? ERROR_NO_ROOM : ERROR_FAILED,
                             "cannot build the scene's hierarchy (Embree error %d)", cause);
}

bool bvh_build(const BvhInput *input, Section *section, Bvh *bvh, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_embree);
    *bvh = (Bvh){.bounds = BOUNDS_EMPTY};
    if (!embree)
        return error_set(error, ERROR_DEVICE, "Embree does not run on this processor");
    Builder builder = {.input = input, .bvh = bvh, .cancelled = cancel_flag()};
    ARRAY_PUSH(&builder.root.nodes, (BvhNode){0});
    bool built = write_tree(&builder, error) && join_subtrees(&builder, section, error);
    free(builder.root.nodes.items);
    for (size_t i = 0; i < builder.subtree_count; i++)
        free(builder.subtrees[i].nodes.items);
    if (!built)
        free(bvh->items.items);
    return built;
}
