#include "client/import/mesh/parts.h"

#include "client/import/mesh/point_radius.h"
#include "client/import/mesh/polygon.h"
#include "common/scene/limits.h"

/* How many of the vertices at one position a corner is compared with. At the tip of a faceted cone there may
 * be thousands, and to miss a match there costs only a copy. */
enum { MAX_COMPARED = 12 };

typedef struct Vertex {
    uint32_t corner;  /* the first of the model's that it stands for */
    uint32_t earlier; /* one more than the index of the vertex before it at that position, or 0 */
} Vertex;

/* The maker's `latest` has for each position one more than the index of its last vertex in this part, or 0.
 */
typedef struct Welder {
    const PartMaker *maker;
    WornMaterial material;
    ARRAY(Vertex) vertices;
    bool has_normals;
} Welder;

Vector part_maker_turn(const PartMaker *maker, Vector vector) {
    return maker->z_up ? (Vector){vector.x, vector.z, -vector.y} : vector;
}

static void place(const PartMaker *maker, Vector position, float *to) {
    vector_to_floats(part_maker_turn(maker, vector_subtract(position, maker->origin)), to);
}

static void *new_array(const PartMaker *maker, NodeArray *array, size_t count, size_t element_size) {
    void *data = memory_expect_filling(memory_new(count, element_size), count * element_size);
    *array = (NodeArray){ARRAY_PUSH(&maker->bundle->allocations, data), count, .lasting = true};
    return data;
}

/* Many writers give every corner values of its own, so it is not enough to compare the indices. */
static bool same_value(const void *pool, size_t size, uint32_t a, uint32_t b) {
    return a == b || (a != NO_INDEX && b != NO_INDEX &&
                      memcmp((const char *)pool + a * size, (const char *)pool + b * size, size) == 0);
}

static bool look_alike(const Welder *welder, const Corner *a, const Corner *b) {
    const Model *model = welder->maker->model;
    return same_value(model->normals.items, sizeof(Float3), a->normal, b->normal) &&
           (!welder->material.reads_uvs || same_value(model->uvs.items, sizeof(Float2), a->uv, b->uv)) &&
           (!welder->material.reads_colours ||
            same_value(model->colours.items, sizeof(Float3), a->colour, b->colour));
}

static uint32_t weld(Welder *welder, uint32_t corner_index) {
    const Corner *corners = welder->maker->model->corners.items, *corner = &corners[corner_index];
    uint32_t *latest = &welder->maker->latest[corner->position];
    for (uint32_t next = *latest, compared = 0; next && compared < MAX_COMPARED; compared++) {
        const Vertex *vertex = &welder->vertices.items[next - 1];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `latest` is all 0 until there are vertices */
        if (look_alike(welder, &corners[vertex->corner], corner))
            return next - 1;
        next = vertex->earlier;
    }
    ARRAY_PUSH(&welder->vertices, (Vertex){corner_index, *latest});
    welder->has_normals |= corner->normal != NO_INDEX;
    *latest = welder->vertices.count;
    return *latest - 1;
}

static void write_triangles(Welder *welder, const FaceRun *runs, size_t run_count, PartNode *part) {
    const Model *model = welder->maker->model;
    size_t count = 0;
    for (const FaceRun *run = runs; run < runs + run_count; run++)
        for (uint32_t i = run->first; i < run->first + run->count; i++)
            count += model->faces.items[i].corner_count - 2;
    uint32_t(*triangles)[3] = new_array(welder->maker, &part->triangles, count, sizeof *triangles);
    for (const FaceRun *run = runs; run < runs + run_count; run++)
        for (uint32_t i = run->first; i < run->first + run->count; i++) {
            const Face *face = &model->faces.items[i];
            polygon_triangulate(model, face, triangles);
            for (uint32_t left = face->corner_count - 2; left--; triangles++)
                for (int k = 0; k < 3; k++)
                    (*triangles)[k] = weld(welder, face->first_corner + (*triangles)[k]);
        }
}

static void write_colour(const Model *model, uint32_t index, float *to) {
    memcpy(to, index == NO_INDEX ? &(Float3){{1, 1, 1}} : &model->colours.items[index], sizeof(Float3));
    to[3] = 1;
}

static void write_vertices(const Welder *welder, PartNode *part) {
    const PartMaker *maker = welder->maker;
    const Model *model = maker->model;
    size_t count = welder->vertices.count;
    float(*positions)[3] = new_array(maker, &part->positions, count, sizeof *positions);
    float(*normals)[3] =
        welder->has_normals ? new_array(maker, &part->normals, count, sizeof *normals) : NULL;
    float(*uvs)[2] = welder->material.reads_uvs ? new_array(maker, &part->uv0, count, sizeof *uvs) : NULL;
    float(*colours)[4] =
        welder->material.reads_colours ? new_array(maker, &part->colours, count, sizeof *colours) : NULL;
    for (size_t i = 0; i < count; i++) {
        const Corner *corner = &model->corners.items[welder->vertices.items[i].corner];
        maker->latest[corner->position] = 0;
        place(maker, corner_position(model, corner), positions[i]);
        if (normals && corner->normal != NO_INDEX)
            vector_to_floats(part_maker_turn(maker, VECTOR_FROM(model->normals.items[corner->normal].values)),
                             normals[i]);
        if (uvs) {
            Float2 uv = corner->uv == NO_INDEX ? (Float2){0} : model->uvs.items[corner->uv];
            uvs[i][0] = uv.values[0], uvs[i][1] = 1 - uv.values[1];
        }
        if (colours)
            write_colour(model, corner->colour, colours[i]);
    }
}

PartNode part_of_faces(const PartMaker *maker, const FaceRun *runs, size_t run_count, WornMaterial material) {
    PartNode part = NODE_DEFAULT(Part);
    part.material = material.index;
    Welder welder = {.maker = maker, .material = material};
    write_triangles(&welder, runs, run_count, &part);
    write_vertices(&welder, &part);
    free(welder.vertices.items);
    return part;
}

PartNode part_of_points(const PartMaker *maker, WornMaterial material) {
    const Model *model = maker->model;
    size_t count = 0;
    for (size_t i = 0; i < model->positions.count; i++)
        count += position_is_sound(model->positions.items[i]);
    PartNode part = NODE_DEFAULT(Part);
    part.material = material.index;
    CurvesNode *spheres = part.curves.items = ARRAY_PUSH(&maker->bundle->allocations, NEW(CurvesNode));
    part.curves.count = 1;
    *spheres = NODE_DEFAULT(Curves);
    spheres->shape = CURVES_SPHERES;

    float(*positions)[3] = new_array(maker, &part.positions, count, sizeof *positions);
    float(*colours)[4] =
        material.reads_colours ? new_array(maker, &part.colours, count, sizeof *colours) : NULL;
    float *radii = new_array(maker, &spheres->radii, count, sizeof *radii);
    spheres->radii.worth_compressing = true;
    for (size_t from = 0, to = 0; from < model->positions.count; from++) {
        if (!position_is_sound(model->positions.items[from]))
            continue;
        place(maker, model->positions.items[from], positions[to]);
        if (colours)
            write_colour(model, from < model->colours.count ? from : NO_INDEX, colours[to]);
        radii[to++] = from < model->radii.count ? model->radii.items[from] : 0;
    }
    float usual_radius = -1;
    for (size_t i = 0; i < count; i++)
        if (!(radii[i] > 0 && radii[i] < LIMIT_MAGNITUDE))
            radii[i] = usual_radius = usual_radius < 0 ? point_radius(positions, count) : usual_radius;
    return part;
}
