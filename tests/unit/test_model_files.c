/* Seeded meshes are written as OBJ, PLY and STL in every form, and must come back as they were. Seeded
 * polygons must be covered exactly by their triangles, and seeded damage must keep the fuzz targets'
 * property. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "client/import/mesh/polygon.h"
#include "client/import/mesh/twins.h"
#include "common/image/srgb.h"
#include "tests/fuzz/model_property.h"

enum { ROUNDS = 60, VERTICES = 40, TRIANGLES = 50 };

/* Whole numbers below 100, which every type of PLY's holds. Each vertex has a place of its own. */
typedef struct Sample {
    int positions[VERTICES][3], normals[VERTICES][3], colours[VERTICES][3];
    int triangles[TRIANGLES][3];
} Sample;

static Sample sample_new(unsigned *seed) {
    Sample sample;
    for (int i = 0; i < VERTICES; i++)
        for (int k = 0; k < 3; k++) {
            sample.positions[i][k] = k ? rand_r(seed) % 100 : i;
            sample.normals[i][k] = 1 + rand_r(seed) % 99;
            sample.colours[i][k] = rand_r(seed) % 100;
        }
    /* Their corners rise, so that none is another's twin. */
    for (int i = 0; i < TRIANGLES; i++)
        for (int k = 0; k < 3; k++)
            sample.triangles[i][k] = k * (VERTICES / 3) + rand_r(seed) % (VERTICES / 3);
    return sample;
}

static const char *one_of(unsigned *seed, const char *const *choices, size_t count) {
    return choices[rand_r(seed) % count];
}

#define ONE_OF(seed, ...) \
    one_of(seed, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static void put_numbers(FILE *file, const int numbers[3], unsigned *seed) {
    for (int k = 0; k < 3; k++)
        fprintf(file, ONE_OF(seed, " %g", "\t%+.3f", "  %E", " %.0f.", " %.0f,0"), (double)numbers[k]);
}

static void end_line(FILE *file, unsigned *seed) {
    fputs(ONE_OF(seed, "\n", "\r\n", " \n\n\t"), file);
}

static void write_obj(FILE *file, const Sample *sample, unsigned *seed) {
    for (int i = 0; i < VERTICES; i++) {
        fputs(ONE_OF(seed, "v", "V"), file);
        put_numbers(file, sample->positions[i], seed);
        put_numbers(file, sample->colours[i], seed);
        fputs(ONE_OF(seed, "\nvn", " # v 1 2 3\nvn", " 1\nvn \\\n"), file);
        put_numbers(file, sample->normals[i], seed);
        end_line(file, seed);
    }
    for (int i = 0; i < TRIANGLES; i++) {
        fputs(ONE_OF(seed, "f", "s 1\nf", "s off\nf"), file);
        for (int k = 0; k < 3; k++) {
            int index = sample->triangles[i][k];
            fprintf(file, " %d//%d", rand_r(seed) % 2 ? index + 1 : index - VERTICES,
                    rand_r(seed) % 2 ? index + 1 : index - VERTICES);
        }
        end_line(file, seed);
    }
}

static const char *const PLY_FORMATS[] = {"ascii", "binary_little_endian", "binary_big_endian"};
static const struct {
    const char *name;
    size_t size;
} PLY_TYPES[] = {{"float", 4}, {"float64", 8}, {"char", 1}, {"uint8", 1},
                 {"int16", 2}, {"ushort", 2},  {"int", 4},  {"uint32", 4}};

static void put_ply_value(FILE *file, int format, int type, int value) {
    union {
        float single;
        double twice;
        int64_t whole;
        uint8_t bytes[8];
    } number = {.whole = value};
    if (type == 0)
        number.single = (float)value;
    if (type == 1)
        number.twice = value;
    size_t size = PLY_TYPES[type].size;
    if (!format)
        fprintf(file, "%d ", value);
    for (size_t i = 0; format && i < size; i++)
        fputc(number.bytes[format == 1 ? i : size - 1 - i], file);
}

static void write_ply(FILE *file, const Sample *sample, unsigned *seed) {
    static const char *const NAMES[] = {"x", "y", "z", "nx", "ny", "nz", "red", "green", "blue", "quality"};
    enum { COUNT = COUNT_OF(NAMES) };
    int format = rand_r(seed) % 3, first = rand_r(seed) % COUNT, types[COUNT + 2];
    for (int i = 0; i < COUNT + 2; i++)
        types[i] = rand_r(seed) % (int)COUNT_OF(PLY_TYPES);
    bool faces_first = rand_r(seed) % 2;
    fprintf(file, "ply\nformat %s 1.0\n", PLY_FORMATS[format]);
    for (int element = 0; element < 2; element++) {
        bool is_face = element != faces_first;
        fprintf(file, "element %s %d\n", is_face ? "face" : "vertex", is_face ? TRIANGLES : VERTICES);
        if (is_face)
            fprintf(file, "property list %s %s vertex_index\n", PLY_TYPES[types[COUNT]].name,
                    PLY_TYPES[types[COUNT + 1]].name);
        for (int i = 0; !is_face && i < COUNT; i++)
            fprintf(file, "property %s %s\n", PLY_TYPES[types[i]].name, NAMES[(first + i) % COUNT]);
    }
    fputs("end_header\n", file);
    for (int row = 0; row < TRIANGLES + VERTICES; row++) {
        int vertex = faces_first ? row - TRIANGLES : row, face = faces_first ? row : row - VERTICES;
        bool is_face = face >= 0 && face < TRIANGLES;
        for (int i = 0; is_face && i < 4; i++)
            put_ply_value(file, format, types[COUNT + (i > 0)], i ? sample->triangles[face][i - 1] : 3);
        for (int i = 0; !is_face && i < COUNT; i++) {
            const int *vectors[] = {sample->positions[vertex], sample->normals[vertex],
                                    sample->colours[vertex], (int[]){7}};
            put_ply_value(file, format, types[i], vectors[(first + i) % COUNT / 3][(first + i) % COUNT % 3]);
        }
        if (!format)
            end_line(file, seed);
    }
}

static void write_binary_stl(FILE *file, const Sample *sample, unsigned *seed) {
    fprintf(file, "%-80s", ONE_OF(seed, "", "solid"));
    fwrite(&(uint32_t){TRIANGLES}, sizeof(uint32_t), 1, file);
    for (int i = 0; i < TRIANGLES; i++) {
        float facet[4][3] = {0};
        for (int k = 0; k < 3; k++)
            vector_to_floats(VECTOR_FROM(sample->positions[sample->triangles[i][k]]), facet[k + 1]);
        fwrite(facet, sizeof facet, 1, file);
        fwrite(&(uint16_t){0}, sizeof(uint16_t), 1, file);
    }
    fputs(ONE_OF(seed, "", "\n"), file);
}

static void write_text_stl(FILE *file, const Sample *sample, unsigned *seed) {
    fputs("solid\n", file);
    for (int i = 0; i < TRIANGLES; i++) {
        fputs("facet normal 0 0 0\nouter loop\n", file);
        for (int k = 0; k < 3; k++) {
            fputs(ONE_OF(seed, "vertex", "VERTEX"), file);
            put_numbers(file, sample->positions[sample->triangles[i][k]], seed);
            end_line(file, seed);
        }
        fputs("endloop\nendfacet\n", file);
    }
    fputs("endsolid", file);
}

static void check_vertex(const Primitive *part, uint32_t index, const Sample *sample, int vertex,
                         bool is_bare) {
    double length = vector_length(VECTOR_FROM(sample->normals[vertex]));
    assert_int_equal(!part->normals + !part->colours, is_bare ? 2 : 0);
    for (int k = 0; k < 3; k++) {
        assert_float_equal(part->positions[index][k], sample->positions[vertex][k], 0);
        if (part->normals && part->colours) {
            assert_float_equal(part->normals[index][k], (sample->normals[vertex][k] / length), 1e-6);
            assert_float_equal(part->colours[index][k], srgb_to_linear(sample->colours[vertex][k] / 255.0),
                               1e-6);
        }
    }
}

static void round_trip(ModelFile kind, void (*write)(FILE *, const Sample *, unsigned *)) {
    for (unsigned seed = 1, round = 0; round < ROUNDS; round++) {
        Sample sample = sample_new(&seed);
        FILE *file = fopen(model_path(kind), "wb");
        write(file, &sample, &seed);
        fclose(file);
        Error error;
        Scene *scene = scene_load_model(model_path(kind), &error);
        if (!scene) {
            fail_msg("round %u: %s", round, error.message);
            return;
        }
        const Primitive *part = scene->meshes[0].primitives;
        assert_int_equal(part->triangle_count, TRIANGLES);
        assert_in_range(part->vertex_count, 3, VERTICES + 10); /* an STL's are joined, but for a few */
        for (int i = 0; i < TRIANGLES; i++)
            for (int k = 0; k < 3; k++)
                check_vertex(part, part->triangles[i][k], &sample, sample.triangles[i][k], kind == MODEL_STL);
        scene_free(scene);
    }
}

static void a_mesh_comes_back_from_every_format(void **state) {
    (void)state;
    round_trip(MODEL_OBJ, write_obj);
    round_trip(MODEL_PLY, write_ply);
    round_trip(MODEL_STL, write_binary_stl);
    round_trip(MODEL_STL, write_text_stl);
}

static void add_corner(Model *model, double x, double y, unsigned plane) {
    double point[3];
    point[plane % 3] = plane & 4 ? x : -x, point[(plane + 1) % 3] = y, point[(plane + 2) % 3] = 5;
    ARRAY_PUSH(&model->corners, CORNER_AT(model->positions.count));
    ARRAY_PUSH(&model->positions, VECTOR_FROM(point));
}

/* Towers on a base, with many corners that are repeated or in line. */
static void add_skyline(Model *model, unsigned plane, unsigned *seed) {
    int width = 1 + rand_r(seed) % 20;
    add_corner(model, width, 0, plane);
    for (int x = width; x > 0; x--) {
        int height = 1 + rand_r(seed) % 3;
        add_corner(model, x, height, plane);
        add_corner(model, x - 1, height, plane);
    }
    add_corner(model, 0, 0, plane);
}

/* Its hole is joined to its first point. */
static void add_star(Model *model, unsigned plane, unsigned *seed) {
    int points = 6 + rand_r(seed) % 30;
    for (int i = 0; i <= points; i++) {
        double angle = 2 * M_PI * (i % points) / points, radius = i % points ? 4 + rand_r(seed) % 20 : 9;
        add_corner(model, radius * cos(angle), radius * sin(angle), plane);
    }
    const double hole[][2] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}, {1, 0}};
    for (size_t i = 0; i < COUNT_OF(hole); i++)
        add_corner(model, hole[i][0], hole[i][1], plane);
}

/* A thin band, whose only ears are at its two ends. */
static void add_spiral(Model *model, unsigned plane, unsigned *seed) {
    int steps = 10 + rand_r(seed) % 20;
    for (int i = 0; i < 2 * steps; i++) {
        double angle = (i < steps ? i : 2 * steps - 1 - i) / 2.0, radius = 2 + angle + (i < steps ? 0.1 : 0);
        add_corner(model, radius * cos(angle), radius * sin(angle), plane);
    }
}

static void add_dart(Model *model, unsigned plane, unsigned *seed) {
    const double dart[][2] = {{0, 0}, {2, 1}, {0, 2}, {1, 1}};
    for (int i = 0, first = rand_r(seed) % 4; i < 4; i++)
        add_corner(model, dart[(first + i) % 4][0], dart[(first + i) % 4][1], plane);
}

/* Any set of triangles between its corners has the polygon's signed area. They cover it if none is turned
 * over. */
static void a_polygon_is_covered_by_its_triangles(void **state) {
    (void)state;
    void (*const shapes[])(Model *, unsigned, unsigned *) = {add_skyline, add_star, add_spiral, add_dart};
    for (unsigned seed = 1, round = 0; round < 3000; round++) {
        Model *model = model_new();
        shapes[round % COUNT_OF(shapes)](model, rand_r(&seed), &seed);
        assert_true(model_end_face(model, (FaceStyle){0}, &(Error){0}));
        model->faces.items->has_twin =
            rand_r(&seed) % 2; /* which is walked from another corner, either way */
        uint32_t triangles[64][3];
        polygon_triangulate(model, model->faces.items, triangles);
        const Vector *at = model->positions.items;
        double area = 0;
        for (size_t i = 0; i < model->triangle_count; i++)
            area += vector_length(vector_cross(vector_subtract(at[triangles[i][1]], at[triangles[i][0]]),
                                               vector_subtract(at[triangles[i][2]], at[triangles[i][0]])));
        assert_float_equal(area, vector_length(polygon_normal(model, model->faces.items)), 1e-3);
        model_free(model);
    }
}

static void twins_are_cut_alike(void **state) {
    (void)state;
    for (unsigned seed = 1, round = 0; round < 100; round++) {
        Model *model = model_new();
        (round % 2 ? add_star : add_dart)(model, rand_r(&seed), &seed);
        assert_true(model_end_face(model, (FaceStyle){0}, &(Error){0}));
        uint32_t count = model->corners.count, start = rand_r(&seed) % count, front[64][3], back[64][3];
        for (uint32_t i = 0; i < count; i++)
            ARRAY_PUSH(&model->corners, CORNER_AT((start + count - i) % count));
        assert_true(model_end_face(model, (FaceStyle){0}, &(Error){0}));
        model_mark_twins(model);
        polygon_triangulate(model, &model->faces.items[0], front);
        polygon_triangulate(model, &model->faces.items[1], back);
        for (uint32_t i = 0; i < count - 2; i++)
            for (int k = 0; k < 3; k++)
                assert_int_equal(front[i][k], model->corners.items[count + back[i][2 - k]].position);
        model_free(model);
    }
}

static void a_changed_file_is_refused_or_sound(void **state) {
    (void)state;
    enum { CHANGED_FILES = 200 };
    for (ModelFile kind = MODEL_OBJ; kind <= MODEL_STL; kind++) {
        size_t size = strlen(MODEL_SEEDS[kind]), loaded = 0;
        for (unsigned seed = 1, round = 0; round < CHANGED_FILES; round++) {
            char *text = string_copy(MODEL_SEEDS[kind]);
            for (unsigned changes = 1 + round % 3; changes--;)
                text[rand_r(&seed) % size] =
                    *ONE_OF(&seed, "0", "1", "9", "-", "e", "/", " ", "\n", "#", "\\", "");
            loaded += check_model(kind, text, round % 8 ? size : rand_r(&seed) % size);
            free(text);
        }
        assert_in_range(loaded, CHANGED_FILES / 20, CHANGED_FILES - 1);
        assert_true(check_model(kind, MODEL_SEEDS[kind], size));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_file_is_refused_or_sound),
        cmocka_unit_test(a_mesh_comes_back_from_every_format),
        cmocka_unit_test(a_polygon_is_covered_by_its_triangles),
        cmocka_unit_test(twins_are_cut_alike),
    };
    return make_model_folder() || cmocka_run_group_tests(tests, NULL, NULL);
}
