/* Top down, cutting where intensity times squared size is least on the two sides together. */
#include "worker/render/light_tree.h"

#include <stddef.h>

enum { BINS = 16 };

typedef struct Cluster {
    Bounds box;
    double intensity;
} Cluster;

typedef struct Cut {
    int axis, last_bin;
    double cost;
} Cut;

static void cluster_add(Cluster *cluster, const Bounds *box, double intensity) {
    bounds_join(&cluster->box, box);
    cluster->intensity += intensity;
}

static double cluster_cost(const Cluster *cluster) {
    return cluster->intensity * vector_dot(bounds_size(&cluster->box), bounds_size(&cluster->box));
}

static int bin_of(const LightLeaf *leaf, const Bounds *centres, int axis) {
    double place = (vector_axis(bounds_centre(&leaf->box), axis) - centres->low[axis]) /
                   vector_axis(bounds_size(centres), axis);
    return (int)fmin(fmax(place * BINS, 0), BINS - 1);
}

static void try_axis(const LightLeaf *leaves, uint32_t count, const Bounds *centres, int axis, Cut *best) {
    Cluster bins[BINS], before = {BOUNDS_EMPTY, 0}, after = before;
    double cost_after[BINS];
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = before;
    for (uint32_t i = 0; i < count; i++)
        cluster_add(&bins[bin_of(&leaves[i], centres, axis)], &leaves[i].box, leaves[i].intensity);
    for (int bin = BINS - 1; bin > 0; bin--) {
        cluster_add(&after, &bins[bin].box, bins[bin].intensity);
        cost_after[bin - 1] = bounds_is_empty(&after.box) ? INFINITY : cluster_cost(&after);
    }
    for (int bin = 0; bin < BINS - 1; bin++) {
        cluster_add(&before, &bins[bin].box, bins[bin].intensity);
        if (!bounds_is_empty(&before.box) && cluster_cost(&before) + cost_after[bin] < best->cost)
            *best = (Cut){axis, bin, cluster_cost(&before) + cost_after[bin]};
    }
}

static void swap_leaves(LightLeaf *a, LightLeaf *b) {
    LightLeaf kept = *a;
    *a = *b;
    *b = kept;
}

/* No cut across an axis narrows down a leaf that spans most of its node, such as a glowing floor, and it
 * would hide where the others are. Moves those to the front, and counts them. */
static uint32_t set_large_apart(LightLeaf *leaves, uint32_t count) {
    Bounds all = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++)
        bounds_join(&all, &leaves[i].box);
    double large = 0.75 * vector_length(bounds_size(&all));
    uint32_t front = 0;
    for (uint32_t i = 0; i < count; i++)
        if (vector_length(bounds_size(&leaves[i].box)) > large)
            swap_leaves(&leaves[i], &leaves[front++]);
    return front;
}

/* Returns how many it has moved to the front: some, and not all. */
static uint32_t partition(LightLeaf *leaves, uint32_t count) {
    uint32_t large = count > 2 ? set_large_apart(leaves, count) : 0;
    if (large > 0 && large < count)
        return large;
    Bounds centres = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        float centre[3];
        vector_to_floats(bounds_centre(&leaves[i].box), centre);
        bounds_include(&centres, centre);
    }
    Cut cut = {.cost = INFINITY};
    for (int axis = 0; axis < 3 && count > 2; axis++)
        if (vector_axis(bounds_size(&centres), axis) > 0)
            try_axis(leaves, count, &centres, axis, &cut);
    if (cut.cost == INFINITY)
        return count / 2;
    uint32_t front = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bin_of(&leaves[i], &centres, cut.axis) <= cut.last_bin)
            swap_leaves(&leaves[i], &leaves[front++]);
    return front;
}

/* Gives a branch the plane of its leaves, if they all lie in one to within a small part of GRAZING_HEIGHT. A
 * branch that faces every way has no other use for its axis. */
static void find_plane(const LightLeaf *leaves, uint32_t count, LightBranch *branch) {
    const double tolerance = 1e-4;
    Vector normal = VECTOR_FROM(leaves[0].normal), centre = VECTOR_FROM(branch->centre);
    double offset = leaves[0].level - vector_dot(normal, centre);
    for (uint32_t i = 0; i < count; i++) {
        Vector own = VECTOR_FROM(leaves[i].normal);
        double side = vector_dot(own, normal), own_offset = leaves[i].level - vector_dot(own, centre);
        if (side == 0 || vector_length(vector_cross(own, normal)) > tolerance ||
            fabs(own_offset * side - offset) > tolerance * branch->radius)
            return;
    }
    if (branch->cos_spread < 0) {
        branch->cos_spread = -1;
        vector_to_floats(normal, branch->axis);
    }
    branch->plane_offset = (float)(offset * vector_dot(normal, VECTOR_FROM(branch->axis)));
}

static LightBranch branch_around(const LightLeaf *leaves, uint32_t count) {
    Cluster cluster = {BOUNDS_EMPTY, 0};
    Vector axis = {0};
    for (uint32_t i = 0; i < count; i++) {
        cluster_add(&cluster, &leaves[i].box, leaves[i].intensity);
        axis = vector_add(axis, VECTOR_FROM(leaves[i].axis));
    }
    axis = vector_direction(axis);
    double cos_spread = vector_dot(axis, axis) > 0 ? 1 : -1;
    for (uint32_t i = 0; i < count; i++) {
        Vector own = VECTOR_FROM(leaves[i].axis);
        cos_spread = fmin(cos_spread, vector_dot(own, own) > 0 ? vector_dot(axis, own) : -1);
    }
    LightBranch branch = {.radius = (float)(vector_length(bounds_size(&cluster.box)) / 2),
                          .cos_spread = (float)fmax(cos_spread, -1),
                          .intensity = (float)cluster.intensity,
                          .plane_offset = FLT_MAX,
                          .child = leaves[0].emitter,
                          .count = count};
    vector_to_floats(bounds_centre(&cluster.box), branch.centre);
    vector_to_floats(axis, branch.axis);
    find_plane(leaves, count, &branch);
    return branch;
}

/* A subtree over N leaves takes the N - 1 nodes from its root on. */
static void build_node(LightLeaf *leaves, uint32_t count, LightNode *nodes,
                       uint32_t index) { /* NOLINT(misc-no-recursion) */
    uint32_t front = partition(leaves, count);
    for (int side = 0; side < 2; side++) {
        LightLeaf *first = side ? leaves + front : leaves;
        LightBranch *branch = &nodes[index].branches[side];
        *branch = branch_around(first, side ? count - front : front);
        if (branch->count > 1) {
            branch->child = index + (side ? front : 1);
            build_node(first, branch->count, nodes, branch->child);
        }
    }
}

void light_bounds_build(LightLeaf *leaves, uint32_t count,
                        LightBranch *bounds) { /* NOLINT(misc-no-recursion) */
    *bounds = branch_around(leaves, count);
    if (count == 1)
        return;
    uint32_t front = partition(leaves, count);
    light_bounds_build(leaves, front, bounds + 1);
    light_bounds_build(leaves + front, count - front, bounds + (size_t)2 * front);
}

void light_tree_build(LightLeaf *leaves, uint32_t count, LightNode *nodes) {
    if (count > 1)
        build_node(leaves, count, nodes, 0);
}
