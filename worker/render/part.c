#include "worker/render/part.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/base/tally.h"
#include "common/scene/culling.h"
#include "worker/render/curve_part.h"
#include "worker/render/shader/triangle_values.h"

/* What testing a triangle costs beside testing a node, with the threads that it leaves idle. */
#define TRIANGLE_COST 0.6

/* A few milliseconds of work for a thread. */
enum { TRIANGLES_PER_TASK = 1 << 16 };

enum { PART_MOST_TRIANGLES = 1 << 24, BYTES_WITH_SPLITS = 2 * sizeof(Triangle), MOST_ATTRIBUTE_BYTES = 256 };

/* Some of a piece's triangles, few enough that their attributes fit a page. */
typedef struct Slice {
    const Piece *piece;
    uint32_t first, count; /* among the primitive's triangles */
    uint32_t first_id;     /* among the part's */
    uint32_t row_count;    /* of each one's attributes */
    bool mirrored;
    Ref attributes;
    uint32_t step_count; /* of the part; the rows of a triangle's steps count among `row_count` */
} Slice;

typedef struct SliceList {
    Slice *items;
    size_t count, capacity;
    uint32_t triangle_count;
} SliceList;

static const Slice *slice_of(const SliceList *slices, uint32_t id) {
    size_t low = 0;
    for (size_t size = slices->count; size > 1; size -= size / 2)
        low += slices->items[low + size / 2].first_id <= id ? size / 2 : 0;
    return &slices->items[low];
}

/* A mirror would turn a triangle inside out, so two corners change places. */
static int slice_corner(const Slice *slice, int corner) {
    return slice->mirrored && corner ? 3 - corner : corner;
}

static uint32_t slice_vertex(const Slice *slice, uint32_t index, int corner) {
    return slice->piece->primitive->triangles[slice->first + index][slice_corner(slice, corner)];
}

/* NULL for a standard surface. */
static const CompiledShader *shader_of(const Piece *piece, const Materials *materials) {
    return surface_is_graph(piece->surface)
               ? shaders_of_material(&materials->shaders, piece->surface & SURFACE_MATERIAL_MASK)
               : NULL;
}

static uint32_t attribute_rows(const Piece *piece, const Materials *materials) {
    uint32_t surface = piece->surface;
    if (surface_is_graph(surface))
        return 1 + triangle_value_rows(shader_of(piece, materials), piece->primitive);
    return 1 + 2 * (uint32_t)__builtin_popcount(surface >> SURFACE_UV_SHIFT) +
           (surface & SURFACE_TANGENTS ? 1 : 0) + (surface & SURFACE_COLOURS ? 3 : 0);
}

static void place_corners(const Slice *slice, uint32_t index, Triangle *triangle) {
    const Piece *piece = slice->piece;
    float *corners[3] = {triangle->a, triangle->b, triangle->c};
    for (int corner = 0; corner < 3; corner++) {
        const float *position = piece->primitive->positions[slice_vertex(slice, index, corner)];
        vector_to_floats(transform_point(&piece->transform, VECTOR_FROM(position)), corners[corner]);
    }
}

static Triangle slice_triangle(const Slice *slice, uint32_t index) {
    const Piece *piece = slice->piece;
    Triangle triangle = {.id = slice->first_id + index,
                         .surface = piece->surface,
                         .attributes = slice->attributes + index * slice->row_count};
    if (piece->cuts_away && primitive_is_cutaway(piece->primitive, slice->first + index))
        triangle.surface = (triangle.surface & ~SURFACE_SIDES_MASK) | SURFACE_CUTAWAY;
    place_corners(slice, index, &triangle);
    return triangle;
}

/* It has only its corners, which are all that the tree's builder asks about. */
static Triangle triangle_with_id(const SliceList *slices, uint32_t id) {
    const Slice *slice = slice_of(slices, id);
    Triangle triangle = {0};
    place_corners(slice, id - slice->first_id, &triangle);
    return triangle;
}

static bool has_area(const Triangle *triangle) {
    Vector span = triangle_span(triangle->a, triangle->b, triangle->c);
    return vector_dot(span, span) > 0;
}

/* Returns the extent to pad it for: the test of a triangle rounds a few times by its size. */
static float triangle_box(const Triangle *triangle, Bounds *box) {
    *box = BOUNDS_EMPTY;
    bounds_include(box, triangle->a);
    bounds_include(box, triangle->b);
    bounds_include(box, triangle->c);
    return 4 * (float)vector_length(bounds_size(box));
}

static Deformation slice_deformation(const Slice *slice) {
    const Piece *piece = slice->piece;
    return (Deformation){piece->primitive, &piece->transform, piece->in_place, slice->step_count};
}

static bool bound_steps(const void *slices, uint32_t id, Bounds *box) {
    const Slice *slice = slice_of(slices, id);
    Deformation deformation = slice_deformation(slice);
    *box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < 3 * slice->step_count; i++) {
        float corner[3];
        uint32_t vertex = slice_vertex(slice, id - slice->first_id, (int)(i % 3));
        vector_to_floats(deformation_position(&deformation, vertex, i / 3), corner);
        bounds_include(box, corner);
    }
    bounds_pad(box, 4 * (float)vector_length(bounds_size(box)));
    return true;
}

static bool bound_triangle(const void *slices, uint32_t id, Bounds *box) {
    Triangle triangle = triangle_with_id(slices, id);
    bounds_pad(box, triangle_box(&triangle, box));
    return has_area(&triangle);
}

static void split_triangle(const void *slices, uint32_t id, int axis, float position, Bounds sides[2]) {
    Triangle triangle = triangle_with_id(slices, id);
    const float *corners[4] = {triangle.a, triangle.b, triangle.c, triangle.a};
    float extent = triangle_box(&triangle, &sides[0]);
    sides[0] = sides[1] = BOUNDS_EMPTY;
    for (int edge = 0; edge < 3; edge++) {
        const float *from = corners[edge], *to = corners[edge + 1];
        bounds_include(&sides[from[axis] > position], from);
        if ((from[axis] > position) != (to[axis] > position)) {
            float cut[3];
            Vector way = vector_from_to(VECTOR_FROM(from), VECTOR_FROM(to));
            vector_to_floats(vector_along(VECTOR_FROM(from), way,
                                          ((double)position - from[axis]) / vector_axis(way, axis)),
                             cut);
            bounds_include(&sides[0], cut);
            bounds_include(&sides[1], cut);
        }
    }
    for (int side = 0; side < 2; side++)
        if (!bounds_is_empty(&sides[side]))
            bounds_pad(&sides[side], extent);
}

static double triangle_least_area(const void *slices, uint32_t id) {
    Triangle triangle = triangle_with_id(slices, id);
    Vector span = triangle_span(triangle.a, triangle.b, triangle.c);
    return fabs(span.x) + fabs(span.y) + fabs(span.z);
}

/* As direction_pack() in kernels/maths.h. */
static uint32_t direction_pack(Vector v) {
    v = vector_scale(v, 1 / (fabs(v.x) + fabs(v.y) + fabs(v.z)));
    double fold = v.z < 0 ? -v.z : 0, x = v.x + (v.x < 0 ? -fold : fold), y = v.y + (v.y < 0 ? -fold : fold);
    return (uint32_t)(x * 32767 + 32768.5) | (uint32_t)(y * 32767 + 32768.5) << 16;
}

/* Returns false, and writes nothing, unless all three have a length. */
static bool pack_directions(const float *const given[3], const Transform *transform, uint32_t *words) {
    Vector turned[3];
    for (int corner = 0; corner < 3; corner++) {
        turned[corner] = transform_direction(transform, VECTOR_FROM(given[corner]));
        if (!(vector_dot(turned[corner], turned[corner]) > 0))
            return false;
    }
    for (int corner = 0; corner < 3; corner++)
        words[corner] = direction_pack(turned[corner]);
    return true;
}

typedef union Row {
    uint32_t words[4];
    float numbers[4];
} Row;

static void write_attributes(const Slice *slice, uint32_t index, const Transform *for_normals, Row *row) {
    const Primitive *primitive = slice->piece->primitive;
    uint32_t surface = slice->piece->surface, a = slice_vertex(slice, index, 0),
             b = slice_vertex(slice, index, 1), c = slice_vertex(slice, index, 2);
    if (primitive->normals)
        pack_directions(
            (const float *[]){primitive->normals[a], primitive->normals[b], primitive->normals[c]},
            for_normals, row->words);
    row++->words[3] = NO_INDEX;
    for (int set = 0; set < UV_SET_COUNT; set++) {
        if (surface >> (SURFACE_UV_SHIFT + set) & 1) {
            float(*uvs)[2] = primitive->uvs[set];
            *row++ = (Row){.numbers = {uvs[a][0], uvs[a][1], uvs[b][0], uvs[b][1]}};
            *row++ = (Row){.numbers = {uvs[c][0], uvs[c][1]}};
        }
    }
    if (surface & SURFACE_TANGENTS) {
        float(*tangents)[4] = primitive->tangents;
        if (pack_directions((const float *[]){tangents[a], tangents[b], tangents[c]},
                            &slice->piece->transform, row->words))
            row->numbers[3] = (tangents[a][3] < 0) != slice->mirrored ? -1 : 1;
        row++;
    }
    for (int corner = 0; corner < 3 && surface & SURFACE_COLOURS; corner++)
        memcpy(row++, primitive->colours[slice_vertex(slice, index, corner)], sizeof(Row));
}

/* They lie just before its attributes. */
static void write_steps(const Slice *slice, uint32_t index, Row *attributes) {
    Deformation deformation = slice_deformation(slice);
    Row *rows = attributes - 3 * (size_t)slice->step_count;
    for (uint32_t i = 0; i < 3 * slice->step_count; i++) {
        uint32_t vertex = slice_vertex(slice, index, (int)(i % 3));
        vector_to_floats(deformation_position(&deformation, vertex, i / 3), rows[i].numbers);
        if (slice->piece->primitive->normals)
            rows[i].words[3] = direction_pack(deformation_normal(&deformation, vertex, i / 3));
    }
}

/* Returns its index among the part's emitters, or NO_INDEX. */
static uint32_t add_glow(Part *part, const Slice *slice, uint32_t index, const Materials *materials) {
    Glow glow = {.radiance = (float)materials_emission(materials, slice->piece->surface,
                                                       slice->piece->primitive, slice->first + index)};
    if (!(glow.radiance > 0))
        return NO_INDEX;
    Triangle triangle = slice_triangle(slice, index);
    if (!has_area(&triangle))
        return NO_INDEX;
    glow.emitter = (Emitter){.surface = triangle.surface, .attributes = triangle.attributes};
    memcpy(glow.emitter.a, triangle.a, sizeof triangle.a);
    memcpy(glow.emitter.b, triangle.b, sizeof triangle.b);
    memcpy(glow.emitter.c, triangle.c, sizeof triangle.c);
    ARRAY_PUSH(&part->glows, glow);
    return (uint32_t)part->glows.count - 1;
}

static bool piece_emits(const Piece *piece, const Materials *materials) {
    const Material *material = &materials->items[piece->surface & SURFACE_MATERIAL_MASK];
    return vector_average(VECTOR_FROM(material->emission)) > 0;
}

typedef struct SliceRows {
    const Slice *slice;
    const TriangleValues *values; /* NULL for a standard surface */
    uint32_t directory_rows;      /* which lie before `rows` */
    Row *rows;
} SliceRows;

static void write_graph_attributes(const SliceRows *self, uint32_t index) {
    const Slice *slice = self->slice;
    TriangleHead *head = (TriangleHead *)(self->rows + (size_t)index * slice->row_count + 1);
    *head = (TriangleHead){slice->piece->instance, self->directory_rows + index * slice->row_count};
    size_t first = (size_t)(slice->first + index) * 3;
    triangle_values_write(self->values, slice->piece->primitive,
                          (size_t[]){first, first + slice_corner(slice, 1), first + slice_corner(slice, 2)},
                          (float *)(head + 1));
}

static void write_some_attributes(void *context, size_t task) {
    const SliceRows *self = context;
    const Slice *slice = self->slice;
    Transform for_normals = transform_for_normals(&slice->piece->transform);
    size_t end = MIN((task + 1) * TRIANGLES_PER_TASK, slice->count);
    for (size_t index = task * TRIANGLES_PER_TASK; index < end; index++) {
        write_attributes(slice, index, &for_normals, self->rows + index * slice->row_count);
        write_steps(slice, index, self->rows + index * slice->row_count);
        if (self->values)
            write_graph_attributes(self, index);
    }
}

static Row *write_rows(Slice *slice, const TriangleValues *values, Section *section, Error *error) {
    size_t directory_size = values ? values->count * sizeof(uint32_t) : 0;
    uint32_t directory_rows = howmany(directory_size, sizeof(Row));
    Row *rows = section_add(section, (directory_rows + (size_t)slice->count * slice->row_count) * sizeof(Row),
                            &slice->attributes, error);
    if (!rows)
        return NULL;
    if (values)
        memcpy(rows, values->directory, directory_size);
    directory_rows += 3 * slice->step_count; /* The first triangle's steps lie between. */
    slice->attributes += directory_rows;
    parallel_for(howmany(slice->count, TRIANGLES_PER_TASK), write_some_attributes,
                 &(SliceRows){slice, values, directory_rows, rows + directory_rows});
    return rows + directory_rows;
}

static Row *write_graph_rows(Slice *slice, const CompiledShader *shader, Section *section, Error *error) {
    TriangleValues values;
    Row *rows = triangle_values_open(&values, shader, slice->piece->primitive, error)
                    ? write_rows(slice, &values, section, error)
                    : NULL;
    triangle_values_close(&values);
    return rows;
}

static bool write_slice(Part *part, Slice *slice, const Materials *materials, Section *section,
                        Error *error) {
    const CompiledShader *shader = shader_of(slice->piece, materials);
    Row *rows =
        shader ? write_graph_rows(slice, shader, section, error) : write_rows(slice, NULL, section, error);
    if (rows && piece_emits(slice->piece, materials))
        for (uint32_t index = 0; index < slice->count; index++)
            rows[(size_t)index * slice->row_count].words[3] = add_glow(part, slice, index, materials);
    return rows != NULL;
}

typedef struct Gathering {
    const SliceList *slices;
    const Bvh *bvh;
    Triangle *triangles;
} Gathering;

enum { GATHERING_STEP = 16 };

/* The tree's order may be far from the mesh's, so each step asks for all its indices, then all its positions,
 * before it waits for any. */
static void gather_triangles(void *context, size_t task) {
    const Gathering *self = context;
    const uint32_t *ids = self->bvh->items.items;
    size_t end = MIN((task + 1) * TRIANGLES_PER_TASK, self->bvh->items.count);
    for (size_t first = task * TRIANGLES_PER_TASK; first < end; first += GATHERING_STEP) {
        size_t count = MIN(GATHERING_STEP, end - first);
        const Slice *slices[GATHERING_STEP];
        uint32_t indices[GATHERING_STEP];
        for (size_t i = 0; i < count; i++) {
            slices[i] = slice_of(self->slices, ids[first + i]);
            indices[i] = ids[first + i] - slices[i]->first_id;
            __builtin_prefetch(slices[i]->piece->primitive->triangles[slices[i]->first + indices[i]]);
        }
        for (size_t i = 0; i < 3 * count; i++)
            __builtin_prefetch(
                slices[i / 3]
                    ->piece->primitive->positions[slice_vertex(slices[i / 3], indices[i / 3], (int)(i % 3))]);
        for (size_t i = 0; i < count; i++)
            self->triangles[first + i] = slice_triangle(slices[i], indices[i]);
    }
}

/* The tree comes first, so that its scaffolding is gone before the rest takes memory. */
static bool add_part(SliceList *slices, const Materials *materials, Section *section, PartList *parts,
                     Error *error) {
    BvhInput input = {slices->triangle_count, TRIANGLE_COST,  slices,
                      bound_triangle,         split_triangle, triangle_least_area};
    uint32_t step_count = slices->items[0].step_count;
    if (step_count)
        input = (BvhInput){slices->triangle_count, TRIANGLE_COST, slices, .bound = bound_steps};
    Bvh bvh;
    if (!bvh_build(&input, section, &bvh, error))
        return false;
    Part part = {.nodes = bvh.nodes,
                 .depth = bvh.depth,
                 .step_count = step_count,
                 .triangle_count = bvh.items.count,
                 .bounds = bvh.bounds};
    bool written = section_add(section, bvh.items.count * sizeof(Triangle), &part.triangles, error);
    for (size_t i = 0; written && i < slices->count; i++)
        written = write_slice(&part, &slices->items[i], materials, section, error);
    if (written)
        parallel_for(bvh.items.count / TRIANGLES_PER_TASK + 1, gather_triangles,
                     &(Gathering){slices, &bvh, pages_at(section->pages, part.triangles)});
    if (bvh.items.count)
        ARRAY_PUSH(parts, part);
    free(bvh.items.items);
    tally_add(TALLY_TRIANGLES_BUILT, slices->triangle_count);
    slices->count = slices->triangle_count = 0;
    return written;
}

/* All of a part's triangles have as many as the piece that needs most. */
static uint32_t steps_needed(const PieceList *pieces) {
    uint32_t count = 0;
    for (size_t i = 0; i < pieces->count; i++)
        count = MAX(count, deformation_step_count(pieces->items[i].primitive, pieces->items[i].in_place));
    return count;
}

/* Before the first tree is built. Nodes and split triangles come on top, and are claimed as they are made. */
static bool check_room(const PieceList *pieces, const Materials *materials, const Section *section,
                       Error *error) {
    uint64_t size = 0, glows = 0, step_rows = 3 * (uint64_t)steps_needed(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        uint64_t count = piece->primitive->triangle_count;
        size += count * (sizeof(Triangle) + (attribute_rows(piece, materials) + step_rows) * sizeof(Row));
        glows += piece_emits(piece, materials) ? count : 0;
    }
    return memory_check_device(section_size(section) + size, error) &&
           memory_claim(0, size + glows * sizeof(Glow), error);
}

bool parts_build(const PieceList *pieces, const Materials *materials, Section *section, PartList *parts,
                 Error *error) {
    uint64_t part_limit =
        (uint64_t)fmin(PART_MOST_TRIANGLES, (double)section->page_limit / BYTES_WITH_SPLITS);
    SliceList slices = {0};
    uint32_t step_count = steps_needed(pieces);
    bool built = check_room(pieces, materials, section, error);
    for (size_t i = 0; built && i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        bool mirrored = transform_determinant(&piece->transform) < 0;
        uint32_t row_count = attribute_rows(piece, materials) + 3 * step_count;
        /* Half of a page at the most leaves room for a graph's directory. */
        uint64_t slice_limit =
            MAX(section->page_limit / MAX(MOST_ATTRIBUTE_BYTES, 2 * row_count * sizeof(Row)), 1);
        for (uint32_t first = 0, count; built && first < piece->primitive->triangle_count; first += count) {
            count = (uint32_t)fmin(piece->primitive->triangle_count - first,
                                   fmin((double)slice_limit, (double)(part_limit - slices.triangle_count)));
            ARRAY_PUSH(&slices, (Slice){piece, first, count, slices.triangle_count, row_count, mirrored, 0,
                                        step_count});
            slices.triangle_count += count;
            if (slices.triangle_count == part_limit)
                built = add_part(&slices, materials, section, parts, error);
        }
    }
    built = built && (!slices.count || add_part(&slices, materials, section, parts, error));
    free(slices.items);
    return built && curve_parts_build(pieces, materials, section, parts, error);
}

void parts_free(PartList *parts) {
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i].glows.items);
    free(parts->items);
    *parts = (PartList){0};
}
