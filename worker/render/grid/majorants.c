#include "worker/render/grid/majorants.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/parallel.h"
#include "kernels/grid/layout.h"
#include "worker/render/vector.h"

/* Cells along the box's longest side. A ray pays for each that it crosses, so they are no smaller than a few
 * voxels. The lattice of probes is as fine as the finest cells. */
enum { MIN_CELLS = 16, MAX_CELLS = 64, VOXELS_PER_CELL = 4, LATTICE_SIDE = MAX_CELLS };

/* A grid is probed in the smallest blocks of which it has no more than this, or else leaf by leaf. */
enum { MAX_BLOCKS = 1 << 16 };

/* From a block's least voxel to its greatest. Those between meet what a ramp makes of middling values. */
enum { PROBES_PER_BLOCK = 4 };

enum { LEAVES_PER_TASK = 64 };

typedef struct Survey {
    MediumProbe *probe;
    const void *context;
    Box bounds;
    Majorants head;
    pthread_mutex_t lock; /* of the cells */
    MajorantCell *cells;
    uint32_t lattice[3];
    const Voxels *voxels; /* the grid that is being probed */
    uint32_t block_side;
    double reach; /* how many voxels away a voxel still counts in the blend */
} Survey;

/* What was seen, and where it may hold. */
typedef struct Sighting {
    MajorantCell seen;
    Box box;
} Sighting;

typedef ARRAY(Sighting) Sightings;

static const MajorantCell NOTHING_SEEN = {.low = FLT_MAX};

static void join(MajorantCell *cell, MajorantCell other) {
    cell->low = MIN(cell->low, other.low);
    cell->high = MAX(cell->high, other.high);
    cell->emission = MAX(cell->emission, other.emission);
}

/* What is negative or not finite counts as 0. */
static float settled(float value) {
    return value > 0 && value <= FLT_MAX ? value : 0;
}

static MajorantCell look_at(const Survey *survey, Vector point) {
    float position[3];
    vector_to_floats(point, position);
    MediumSample sample = survey->probe(survey->context, position);
    return (MajorantCell){settled(sample.extinction), settled(sample.extinction), settled(sample.emission),
                          0};
}

static void mark_cells(Survey *survey, const Sighting *sighting) {
    const Majorants *head = &survey->head;
    uint32_t first[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        double from = (vector_axis(sighting->box.lower, axis) - head->corner[axis]) * head->scale[axis],
               to = (vector_axis(sighting->box.upper, axis) - head->corner[axis]) * head->scale[axis];
        first[axis] = (uint32_t)fmin(fmax(from, 0), head->size[axis]);
        end[axis] = (uint32_t)fmin(fmax(ceil(to), 0), head->size[axis]);
    }
    for (uint32_t x = first[0]; x < end[0]; x++)
        for (uint32_t y = first[1]; y < end[1]; y++)
            for (uint32_t z = first[2]; z < end[2]; z++)
                join(&survey->cells[(x * head->size[1] + y) * head->size[2] + z], sighting->seen);
}

/* Minima and maxima come out the same in any order. Frees the list. */
static void record(Survey *survey, Sightings sightings) {
    pthread_mutex_lock(&survey->lock);
    for (size_t i = 0; i < sightings.count; i++)
        mark_cells(survey, &sightings.items[i]);
    pthread_mutex_unlock(&survey->lock);
    free(sightings.items);
}

/* ---- The lattice ---- */

/* Roberts' R3 sequence, whose steps are the inverse powers of the root of x^4 = x + 1. */
static double jitter(size_t index, int axis) {
    static const double STEPS[] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    double value = 0.5 + (double)index * STEPS[axis];
    return value - floor(value);
}

/* One row along z. A probe speaks for all within a step of it, so that no point lacks one. */
static void probe_row(void *context, size_t row) {
    Survey *survey = context;
    const uint32_t *counts = survey->lattice;
    Vector size = vector_from_to(survey->bounds.lower, survey->bounds.upper),
           step = {size.x / counts[0], size.y / counts[1], size.z / counts[2]};
    size_t x = row / counts[1], y = row % counts[1];
    Sightings sightings = {0};
    for (uint32_t z = 0; z < counts[2] && !cancel_requested(); z++) {
        size_t index = row * counts[2] + z;
        Vector point = vector_add(survey->bounds.lower, (Vector){((double)x + jitter(index, 0)) * step.x,
                                                                 ((double)y + jitter(index, 1)) * step.y,
                                                                 (z + jitter(index, 2)) * step.z});
        ARRAY_PUSH(&sightings, (Sighting){look_at(survey, point),
                                          {vector_subtract(point, step), vector_add(point, step)}});
    }
    record(survey, sightings);
}

/* ---- The voxels ---- */

static Vector voxel_offset(uint32_t slot) {
    uint32_t x = slot / (LEAF_SIDE * LEAF_SIDE), y = slot / LEAF_SIDE % LEAF_SIDE;
    return (Vector){x, y, slot % LEAF_SIDE};
}

/* Only its order among the leaf's other voxels matters. */
static float voxel_rank(const Voxels *voxels, size_t leaf, uint32_t slot) {
    size_t index = leaf * LEAF_VOXELS + slot;
    if (voxels->codes)
        return voxels->codes[index];
    const float *value = voxels->values + index * voxels->width;
    return voxels->width == 1 ? *value : fabsf(value[0]) + fabsf(value[1]) + fabsf(value[2]);
}

/* Where the voxels of a cube that begins at `corner` count, in object space. */
static Box reach_of(const Survey *survey, Vector corner, uint32_t side) {
    const Vector ones = {1, 1, 1};
    Box box = {vector_along(corner, ones, -survey->reach),
               vector_along(corner, ones, side - 1 + survey->reach)};
    return box_transform(box, &survey->voxels->to_object);
}

/* `first` is the slot of the block's corner in the leaf. */
static Sighting probe_block(const Survey *survey, size_t leaf, uint32_t first) {
    const Voxels *voxels = survey->voxels;
    uint32_t side = survey->block_side, least = first, greatest = first;
    float min = INFINITY, max = -INFINITY;
    for (uint32_t x = 0; x < side; x++) {
        for (uint32_t y = 0; y < side; y++) {
            uint32_t start = first + (x * LEAF_SIDE + y) * LEAF_SIDE;
            for (uint32_t slot = start; slot < start + side; slot++) {
                float rank = voxel_rank(voxels, leaf, slot);
                if (rank < min)
                    min = rank, least = slot;
                if (rank > max)
                    max = rank, greatest = slot;
            }
        }
    }
    Vector origin = vector_scale(VECTOR_FROM(voxels->leaves[leaf]), LEAF_SIDE),
           from = vector_add(origin, voxel_offset(least)),
           way = vector_from_to(voxel_offset(least), voxel_offset(greatest));
    Sighting sighting = {NOTHING_SEEN, reach_of(survey, vector_add(origin, voxel_offset(first)), side)};
    for (uint32_t i = 0; i < (least == greatest ? 1 : PROBES_PER_BLOCK); i++) {
        Vector voxel = vector_along(from, way, i / (PROBES_PER_BLOCK - 1.0));
        join(&sighting.seen, look_at(survey, transform_point(&voxels->to_object, voxel)));
    }
    return sighting;
}

static void probe_leaves(void *context, size_t task) {
    Survey *survey = context;
    uint32_t side = survey->block_side;
    size_t end = MIN((task + 1) * LEAVES_PER_TASK, survey->voxels->leaf_count);
    Sightings sightings = {0};
    for (size_t leaf = task * LEAVES_PER_TASK; leaf < end && !cancel_requested(); leaf++)
        for (uint32_t x = 0; x < LEAF_SIDE; x += side)
            for (uint32_t y = 0; y < LEAF_SIDE; y += side)
                for (uint32_t z = 0; z < LEAF_SIDE; z += side)
                    ARRAY_PUSH(&sightings, probe_block(survey, leaf, (x * LEAF_SIDE + y) * LEAF_SIDE + z));
    record(survey, sightings);
}

static void probe_tiles(void *context, size_t task) {
    Survey *survey = context;
    const Voxels *voxels = survey->voxels;
    size_t end = MIN((task + 1) * LEAVES_PER_TASK, voxels->tile_count);
    Sightings sightings = {0};
    for (size_t tile = task * LEAVES_PER_TASK; tile < end && !cancel_requested(); tile++) {
        Box box = reach_of(survey, vector_scale(VECTOR_FROM(voxels->tiles[tile]), LEAF_SIDE), LEAF_SIDE);
        ARRAY_PUSH(&sightings, (Sighting){look_at(survey, box_centre(box)), box});
    }
    record(survey, sightings);
}

static void probe_grid(Survey *survey, const Voxels *voxels) {
    survey->voxels = voxels;
    survey->block_side = LEAF_SIDE;
    for (uint64_t blocks = voxels->leaf_count; survey->block_side > 2 && 8 * blocks <= MAX_BLOCKS;
         blocks *= 8)
        survey->block_side /= 2;
    parallel_for(howmany(voxels->leaf_count, LEAVES_PER_TASK), probe_leaves, survey);
    parallel_for(howmany(voxels->tile_count, LEAVES_PER_TASK), probe_tiles, survey);
}

/* ---- The whole ---- */

static double cells_along_longest(const SceneVolume *volume) {
    uint32_t leaves = 0;
    for (uint32_t i = 0; volume && i < volume->grid_count; i++)
        for (int axis = 0; axis < 3; axis++)
            leaves = MAX(leaves, volume->grids[i].voxels->size[axis]);
    return fmin(fmax((double)leaves * LEAF_SIDE / VOXELS_PER_CELL, MIN_CELLS), MAX_CELLS);
}

/* The cells' box is a little larger than the medium's, so that rounding leaves no point of it outside, and so
 * that a flat one has a thickness. */
static void divide(Survey *survey, double cells) {
    const Box *bounds = &survey->bounds;
    Vector size = vector_from_to(bounds->lower, bounds->upper);
    double longest = fmax(fmax(size.x, size.y), fmax(size.z, 1e-18));
    for (int axis = 0; axis < 3; axis++) {
        double lower = vector_axis(bounds->lower, axis), side = vector_axis(size, axis),
               margin = 1e-4 * longest + 1e-6 * fabs(lower);
        survey->head.size[axis] = (uint32_t)fmax(round(cells * side / longest), 1);
        survey->head.corner[axis] = (float)(lower - margin);
        survey->head.scale[axis] = (float)(survey->head.size[axis] / (side + 2 * margin));
        survey->lattice[axis] = (uint32_t)fmax(round(LATTICE_SIDE * side / longest), 2);
    }
}

bool majorants_add(Section *section, Box bounds, const SceneVolume *volume, MediumProbe *probe,
                   const void *context, Ref *ref, Error *error) {
    Survey survey = {probe, context, bounds, .reach = volume && volume->cubic ? 2 : 1};
    pthread_mutex_init(&survey.lock, NULL);
    if (box_is_empty(bounds))
        survey.bounds = (Box){{0, 0, 0}, {0, 0, 0}};
    divide(&survey, cells_along_longest(volume));
    size_t count = (size_t)survey.head.size[0] * survey.head.size[1] * survey.head.size[2];
    survey.cells = NEW_ARRAY(MajorantCell, count);
    for (size_t i = 0; i < count; i++)
        survey.cells[i] = NOTHING_SEEN;
    parallel_for((size_t)survey.lattice[0] * survey.lattice[1], probe_row, &survey);
    for (uint32_t i = 0; volume && i < volume->grid_count; i++)
        probe_grid(&survey, volume->grids[i].voxels);
    for (size_t i = 0; i < count; i++)
        survey.cells[i].low = MIN(survey.cells[i].low, survey.cells[i].high);
    Majorants *majorants = section_add(section, sizeof *majorants + count * sizeof(MajorantCell), ref, error);
    if (majorants) {
        *majorants = survey.head;
        memcpy(majorants + 1, survey.cells, count * sizeof(MajorantCell));
    }
    pthread_mutex_destroy(&survey.lock);
    free(survey.cells);
    return majorants != NULL;
}
