#include "worker/render/curve_part.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "worker/render/curve_nodes.h"

_Static_assert(sizeof(Strand) == sizeof(Triangle) && offsetof(Strand, id) == offsetof(Triangle, id) &&
                   offsetof(Strand, surface) == offsetof(Triangle, surface) &&
                   offsetof(Strand, attributes) == offsetof(Triangle, attributes),
               "a hit's Strand is read as a Triangle");

/* A tree has up to this many items for each point, past which a ray's tests hardly fall. It is cut into no
 * more in all than bvh.c gives a leaf each. */
enum { ITEMS_PER_POINT = 4, MIN_ITEM_BUDGET = 1 << 16, MAX_ITEM_BUDGET = 2000000 };

/* A part takes no more points than these allow. The bytes are those of a point that is a strand of its own,
 * with its items and their nodes. */
enum { PART_MAX_POINTS = 1 << 24, PART_MAX_STRANDS = ITEM_STRAND_MASK + 1, MAX_BYTES_PER_POINT = 128 };

/* Of an item with its share of the nodes, at the most. */
enum { MAX_BYTES_PER_ITEM = 128 };

/* An attribute's place in a directory has 28 bits. */
enum { MAX_ATTRIBUTE_BYTES = 1 << 30 };

/* Interpolation reads two elements past the one that it is at, and gives them no weight. */
enum { SPARE_ROWS = 2 };

enum { STRANDS_PER_TASK = 4096, STRAND_ROWS = sizeof(Strand) / REF_UNIT };

/* Some of a piece's curves, which share their attributes. */
typedef struct Tuft {
    const Piece *piece;
    uint32_t first, count;                  /* among the primitive's curves */
    uint32_t first_point, point_count;      /* among its vertices */
    uint32_t strands_before, points_before; /* in the part */
    Ref attributes;
} Tuft;

typedef struct Tufts {
    Tuft *items;
    size_t count, capacity;
    uint32_t strand_count, point_count;
} Tufts;

/* ---- Attributes ---- */

static const CompiledShader *shader_of(const Piece *piece, const Materials *materials) {
    return shaders_of_material(&materials->shaders, piece->surface & SURFACE_MATERIAL_MASK);
}

/* As if every curve had one point. */
static size_t attribute_bytes_per_point(const Piece *piece, const Materials *materials) {
    if (!surface_is_graph(piece->surface))
        return piece->surface & SURFACE_COLOURS ? REF_UNIT : 0;
    return shader_of(piece, materials)->attributes.count * REF_UNIT;
}

/* Gives the row after the first. `size` is of all that follows that, and `rows_before` are a directory's. */
static void *add_rows(Tuft *tuft, uint32_t rows_before, size_t size, Section *section, Error *error) {
    uint32_t(*rows)[4] = section_add(section, (size_t)(rows_before + 1 + SPARE_ROWS) * REF_UNIT + size,
                                     &tuft->attributes, error);
    if (!rows)
        return NULL;
    tuft->attributes += rows_before;
    rows[rows_before][3] = NO_INDEX;
    return rows + rows_before + 1;
}

static bool write_colours(Tuft *tuft, Section *section, Error *error) {
    size_t size = tuft->piece->surface & SURFACE_COLOURS ? (size_t)tuft->point_count * REF_UNIT : 0;
    void *rows = add_rows(tuft, 0, size, section, error);
    if (rows && size)
        memcpy(rows, tuft->piece->primitive->colours[tuft->first_point], size);
    return rows != NULL;
}

/* The numbers that a tuft has of an attribute. */
typedef struct Values {
    const float *numbers;
    size_t count;
    uint32_t entry; /* in a directory, but for its place */
} Values;

static Values values_of(const Tuft *tuft, const char *name) {
    const NamedAttribute *source = attribute_list_find(tuft->piece->primitive->attributes, name);
    if (!source)
        return (Values){0};
    bool is_flat = source->domain == DOMAIN_CURVE;
    return (Values){source->values + (size_t)(is_flat ? tuft->first : tuft->first_point) * source->width,
                    (size_t)(is_flat ? tuft->count : tuft->point_count) * source->width,
                    source->width | (is_flat ? DIRECTORY_FLAT : 0)};
}

static bool write_values(Tuft *tuft, const Names *names, Section *section, Error *error) {
    size_t size = sizeof(TriangleHead);
    for (size_t i = 0; i < names->count; i++)
        size += values_of(tuft, names->items[i]).count * sizeof(float);
    uint32_t directory_rows = howmany(names->count * sizeof(uint32_t), REF_UNIT);
    TriangleHead *head = add_rows(tuft, directory_rows, size, section, error);
    if (!head)
        return false;
    *head = (TriangleHead){tuft->piece->instance, directory_rows};
    uint32_t *directory = pages_at(section->pages, tuft->attributes - directory_rows), place = 0;
    for (size_t i = 0; i < names->count; i++) {
        Values values = values_of(tuft, names->items[i]);
        directory[i] = values.entry | place << DIRECTORY_PLACE_SHIFT;
        if (values.count)
            memcpy((float *)(head + 1) + place, values.numbers, values.count * sizeof(float));
        place += values.count;
    }
    return true;
}

static bool write_attributes(Tuft *tuft, const Materials *materials, Section *section, Error *error) {
    return surface_is_graph(tuft->piece->surface)
               ? write_values(tuft, &shader_of(tuft->piece, materials)->attributes, section, error)
               : write_colours(tuft, section, error);
}

/* ---- Strands ---- */

typedef struct Laying {
    const Tuft *tuft;
    const StrandBlock *block;
} Laying;

/* A strand has no back to cull, and a standard surface on it is no pane: light cannot go straight through. */
static uint32_t strand_surface(uint32_t surface) {
    return surface_is_graph(surface) ? surface : surface & ~(SURFACE_SIDES_MASK | SURFACE_PANE);
}

static void lay_strand(const Tuft *tuft, uint32_t index, double radius_scale, const StrandBlock *block) {
    static const uint32_t shapes[] = {[CURVES_RIBBON] = STRAND_RIBBON,
                                      [CURVES_ROUND] = STRAND_ROUND,
                                      [CURVES_POLYLINE] = STRAND_POLYLINE,
                                      [CURVES_SPHERES] = STRAND_SPHERE};
    const Primitive *primitive = tuft->piece->primitive;
    const Curves *curves = &primitive->curves;
    uint32_t start = curve_start(curves, tuft->first + index),
             count = curve_start(curves, tuft->first + index + 1) - start, id = tuft->strands_before + index;
    Strand *strand = &block->strands[id];
    *strand = (Strand){.points = (block->strand_count - id) * STRAND_ROWS + tuft->points_before + start -
                                 tuft->first_point,
                       .segment_count = count - 1,
                       .shape = shapes[curves->shape],
                       .id = id | STRAND_ID,
                       .subdivisions = curves->shape == CURVES_RIBBON ? curves->subdivisions : 0,
                       .index = index,
                       .first_point = start - tuft->first_point,
                       .surface = strand_surface(tuft->piece->surface),
                       .attributes = tuft->attributes};
    float(*points)[4] = (float(*)[4])strand + strand->points;
    for (uint32_t i = 0; i < count; i++) {
        vector_to_floats(
            transform_point(&tuft->piece->transform, VECTOR_FROM(primitive->positions[start + i])),
            points[i]);
        points[i][3] = (float)(curves->radii[start + i] * radius_scale);
    }
    if (curves->shape == CURVES_ROUND)
        strand->subdivisions = round_subdivisions(strand);
}

static void lay_some(void *context, size_t task) {
    const Laying *self = context;
    double radius_scale = cbrt(fabs(transform_determinant(&self->tuft->piece->transform)));
    for (size_t i = task * STRANDS_PER_TASK; i < MIN((task + 1) * STRANDS_PER_TASK, self->tuft->count); i++)
        lay_strand(self->tuft, i, radius_scale, self->block);
}

static size_t block_bytes(const StrandBlock *block) {
    return block->strand_count * sizeof(Strand) + (size_t)block->point_count * REF_UNIT;
}

static bool write_tree(const CurveItems *items, const Bvh *bvh, Section *section, PartList *parts,
                       Error *error) {
    size_t item_bytes = roundup(bvh->items.count * sizeof(CurveItem), (size_t)2 * REF_UNIT);
    Part part = {.nodes = bvh->nodes,
                 .depth = bvh->depth,
                 .triangle_count = items->block->strand_count,
                 .bounds = bvh->bounds,
                 .has_curves = true};
    uint8_t *bytes = section_add(section, item_bytes + block_bytes(items->block), &part.triangles, error);
    if (!bytes)
        return false;
    part.triangles += item_bytes / REF_UNIT;
    CurveItem *next = memcpy(bytes + item_bytes, items->block->strands, block_bytes(items->block));
    for (size_t i = 0; i < bvh->items.count; i++)
        *--next = items->items[bvh->items.items[i]];
    ARRAY_PUSH(parts, part);
    return true;
}

static bool add_tree(const StrandBlock *block, Section *section, PartList *parts, Error *error) {
    uint64_t budget = MAX((uint64_t)block->point_count * ITEMS_PER_POINT, MIN_ITEM_BUDGET);
    CurveItems items =
        curve_items_cut(block, MIN(budget, MIN(MAX_ITEM_BUDGET, section->page_limit / MAX_BYTES_PER_ITEM)));
    Bvh bvh;
    bool built = curve_nodes_build(&items, section, &bvh, error);
    if (built) {
        built = !bvh.items.count || write_tree(&items, &bvh, section, parts, error);
        free(bvh.items.items);
    }
    free(items.items);
    return built;
}

/* Leaves the list empty. */
static bool add_part(Tufts *tufts, const Materials *materials, Section *section, PartList *parts,
                     Error *error) {
    StrandBlock block = {NULL, tufts->strand_count, tufts->point_count};
    bool built = memory_claim(0, 2 * block_bytes(&block), error);
    block.strands = built ? memory_new(1, block_bytes(&block)) : NULL;
    for (Tuft *tuft = tufts->items; built && tuft < tufts->items + tufts->count; tuft++)
        if ((built = write_attributes(tuft, materials, section, error)))
            parallel_for(howmany(tuft->count, STRANDS_PER_TASK), lay_some, &(Laying){tuft, &block});
    built = built && add_tree(&block, section, parts, error);
    free(block.strands);
    tufts->count = tufts->strand_count = tufts->point_count = 0;
    return built;
}

/* Takes the piece's curves from `first` on: one, and more while they have at most `max_points` together. */
static uint32_t add_tuft(Tufts *tufts, const Piece *piece, uint32_t first, uint64_t max_points) {
    const Curves *curves = &piece->primitive->curves;
    uint32_t start = curve_start(curves, first), end = first + 1;
    while (end < curves->count && curve_start(curves, end + 1) - start <= max_points &&
           tufts->strand_count + end - first < PART_MAX_STRANDS)
        end++;
    Tuft tuft = {piece,
                 first,
                 end - first,
                 start,
                 curve_start(curves, end) - start,
                 tufts->strand_count,
                 tufts->point_count,
                 0};
    ARRAY_PUSH(tufts, tuft);
    tufts->strand_count += tuft.count;
    tufts->point_count += tuft.point_count;
    return end;
}

bool curve_parts_build(const PieceList *pieces, const Materials *materials, Section *section, PartList *parts,
                       Error *error) {
    uint64_t part_limit = MAX(MIN(PART_MAX_POINTS, section->page_limit / MAX_BYTES_PER_POINT), 1);
    Tufts tufts = {0};
    bool built = true;
    for (size_t i = 0; built && i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        for (uint32_t first = 0; built && first < piece->primitive->curves.count;) {
            uint64_t tuft_limit = MIN(section->page_limit / 2, MAX_ATTRIBUTE_BYTES) /
                                  MAX(attribute_bytes_per_point(piece, materials), 1);
            first = add_tuft(&tufts, piece, first, MIN(tuft_limit, part_limit - tufts.point_count));
            if (tufts.point_count >= part_limit || tufts.strand_count == PART_MAX_STRANDS)
                built = add_part(&tufts, materials, section, parts, error);
        }
    }
    built = built && (!tufts.count || add_part(&tufts, materials, section, parts, error));
    free(tufts.items);
    return built;
}
