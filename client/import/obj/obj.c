/* The importer of Wavefront's OBJ. It goes through the file twice: first for the vertices and the material
 * libraries, and then for the faces, which may so come before what they name. */
#include <jansson.h>

#include "client/import/mesh/model_import.h"
#include "client/import/obj/libraries.h"
#include "common/scene/limits.h"

/* The colour of a vertex that has none, where others do. Blender writes the same. */
static const double NO_COLOUR[3] = {-1, -1, -1};

typedef struct ObjReader {
    Model *model;
    Libraries *libraries;
    SceneSummary *summary;
    ARRAY(char) joined; /* the latest statement, if it took several lines */

    ARRAY(Float3) polypaint; /* ZBrush's colours for the vertices before them */
    bool names_objects, names_materials;

    /* For the second pass. Negative indices count back from the values that have been passed. */
    size_t positions_passed, uvs_passed, normals_passed;
    FaceStyle style;
    json_t *objects; /* by name, the index of each */
    bool has_points, has_lines, has_free_forms;
} ObjReader;

typedef bool StatementReader(ObjReader *reader, Text keyword, Text rest, Error *error);

/* A backslash at the end of a line joins the next to it. One that ends a comment is part of a Windows path.
 */
static Text join_lines(ObjReader *reader, LineReader *lines, Text line) {
    reader->joined.count = 0;
    for (bool goes_on = true; goes_on;) {
        goes_on = !text_is_empty(line) && line.end[-1] == '\\';
        for (const char *at = line.at; at < line.end - goes_on; at++)
            ARRAY_PUSH(&reader->joined, *at);
        ARRAY_PUSH(&reader->joined, ' ');
        goes_on = goes_on && line_reader_next(lines, &line);
    }
    return (Text){reader->joined.items, reader->joined.items + reader->joined.count};
}

static bool read_statements(ObjReader *reader, LineReader lines, StatementReader *read, Error *error) {
    for (Text line; line_reader_next(&lines, &line);) {
        if (!text_is_empty(line) && line.end[-1] == '\\' && text_before(line, '#').end == line.end)
            line = join_lines(reader, &lines, line);
        Text keyword = text_take_word(&line);
        if (!read(reader, keyword, line, error))
            return line_reader_blame(&lines, error);
    }
    return true;
}

/* ---- The first pass ---- */

static void fill_colours_up_to(Model *model, size_t count) {
    while (model->colours.count < count)
        model_add_colour(model, NO_COLOUR);
}

/* "#MRGB" is followed by eight hexadecimal digits for each vertex: a mask, and then red, green and blue. */
static void read_polypaint(ObjReader *reader, Text digits) {
    enum { DIGITS = 8 };
    for (; text_size(digits) >= DIGITS; digits.at += DIGITS) {
        char group[DIGITS + 1] = {0};
        unsigned long bits = strtoul(memcpy(group, digits.at, DIGITS), NULL, 16);
        Float3 colour;
        for (int i = 0; i < 3; i++)
            colour.values[i] = (float)(bits >> 8 * (2 - i) & UINT8_MAX) / UINT8_MAX;
        ARRAY_PUSH(&reader->polypaint, colour);
    }
}

static void apply_polypaint(ObjReader *reader) {
    Model *model = reader->model;
    size_t count = reader->polypaint.count;
    if (!count || count > model->positions.count)
        return;
    fill_colours_up_to(model, model->positions.count);
    memcpy(model->colours.items + model->colours.count - count, reader->polypaint.items,
           count * sizeof(Float3));
    reader->polypaint.count = 0;
}

/* Takes at least `needed` numbers, and up to `max`. Gives their count, or 0 on failure. */
static size_t read_numbers(Text rest, double *numbers, size_t needed, size_t max, Error *error) {
    rest = text_without_comment(rest);
    size_t count = text_take_numbers(&rest, numbers, max);
    return count >= needed || text_take_number(&rest, numbers, error) ? count : 0;
}

/* A fourth number alone is a weight, which only curves use. Three or more after the position are a colour. */
static bool read_position(ObjReader *reader, Text rest, Error *error) {
    Model *model = reader->model;
    double numbers[6];
    size_t count = read_numbers(rest, numbers, 3, 6, error);
    if (!count)
        return false;
    if (model->positions.count == LIMIT_VERTICES)
        return error_set(error, ERROR_INPUT, "it takes the file past the limit of %d vertices",
                         LIMIT_VERTICES);
    apply_polypaint(reader);
    if (count == 6) {
        fill_colours_up_to(model, model->positions.count);
        model_add_colour(model, numbers + 3);
    }
    ARRAY_PUSH(&model->positions, VECTOR_FROM(numbers));
    return true;
}

static bool read_definition(ObjReader *reader, Text keyword, Text rest, Error *error) {
    double numbers[3] = {0};
    if (text_is(keyword, "v"))
        return read_position(reader, rest, error);
    if (text_is(keyword, "vt")) {
        if (!read_numbers(rest, numbers, 1, 2, error))
            return false;
        model_add_uv(reader->model, numbers);
    } else if (text_is(keyword, "vn")) {
        if (!read_numbers(rest, numbers, 3, 3, error))
            return false;
        model_add_normal(reader->model, numbers);
    } else if (text_is(keyword, "mtllib")) {
        return libraries_add(reader->libraries, rest, error);
    } else if (text_is(keyword, "#MRGB")) {
        read_polypaint(reader, text_take_word(&rest));
    }
    reader->names_objects |= text_is(keyword, "o");
    reader->names_materials |= text_is(keyword, "usemtl");
    return true;
}

/* Some writers give every vertex a black colour where they mean none. */
static void settle_colours(ObjReader *reader) {
    Model *model = reader->model;
    apply_polypaint(reader);
    bool are_black = true;
    for (size_t i = 0; i < model->colours.count && are_black; i++)
        for (int k = 0; k < 3; k++)
            are_black &= model->colours.items[i].values[k] <= 0;
    if (are_black && model->surfaces.count > 1)
        model->colours.count = 0;
}

/* ---- The second pass ---- */

/* Takes a whole number and the slash after it off a corner's word. It is 0 where there is none. */
static inline bool take_index(Text *word, int64_t *index) {
    bool is_negative = word->at < word->end && *word->at == '-';
    word->at += is_negative || (word->at < word->end && *word->at == '+');
    for (*index = 0; word->at < word->end && *word->at != '/'; word->at++) {
        if (*word->at < '0' || *word->at > '9' || *index > INT64_MAX / 100)
            return false;
        *index = *index * 10 + (*word->at - '0');
    }
    word->at += word->at < word->end;
    *index = is_negative ? -*index : *index;
    return true;
}

static inline bool resolve(int64_t index, size_t passed, size_t count, const char *kind, uint32_t *resolved,
                           Error *error) {
    uint64_t from_zero = index < 0 ? (int64_t)passed + index : index - 1;
    *resolved = from_zero;
    return from_zero < count ||
           error_set(error, ERROR_INPUT, "index %lld is out of range: there are %zu %s, counted from 1",
                     (long long)index, index < 0 ? passed : count, kind);
}

/* Writers put 0 for a UV or a normal that they lack, and some give indices of those without writing any. */
static bool read_corner(ObjReader *reader, Text word, Error *error) {
    Model *model = reader->model;
    Text rest = word;
    int64_t position, uv, normal;
    if (!take_index(&rest, &position) || !take_index(&rest, &uv) || !take_index(&rest, &normal))
        return error_set(error, ERROR_INPUT, "\"%.*s\" is not a corner of a face", TEXT_QUOTED(word));
    Corner corner = CORNER_AT(0);
    if (!resolve(position, reader->positions_passed, model->positions.count, "vertices", &corner.position,
                 error) ||
        (uv && model->uvs.count &&
         !resolve(uv, reader->uvs_passed, model->uvs.count, "UVs", &corner.uv, error)) ||
        (normal && model->normals.count &&
         !resolve(normal, reader->normals_passed, model->normals.count, "normals", &corner.normal, error)))
        return false;
    if (corner.position < model->colours.count &&
        model->colours.items[corner.position].values[0] != NO_COLOUR[0])
        corner.colour = corner.position;
    ARRAY_PUSH(&model->corners, corner);
    return true;
}

static bool read_face(ObjReader *reader, Text rest, Error *error) {
    size_t count = 0;
    rest = text_without_comment(rest);
    for (Text word; !text_is_empty(word = text_take_word(&rest)); count++)
        if (!read_corner(reader, word, error))
            return false;
    reader->has_lines |= count < 3;
    return model_end_face(reader->model, reader->style, error);
}

static void choose_object(ObjReader *reader, Text name) {
    Model *model = reader->model;
    char *key = text_copy(name);
    const json_t *known = json_object_get(reader->objects, key);
    reader->style.object = known ? (size_t)json_integer_value(known) : model->objects.count;
    if (!known) {
        json_object_set_new_nocheck(reader->objects, key, json_integer(reader->style.object));
        ARRAY_PUSH(&model->objects, model_keep_name(model, name));
    }
    free(key);
}

static uint32_t smoothing_group(Text word) {
    int64_t number;
    return text_is(word, "on") ? 1 : take_index(&word, &number) ? (uint32_t)number : 0;
}

/* Maya and 3ds Max name no objects, and have a group for each. Any statement that is not here is passed over.
 */
static bool read_element(ObjReader *reader, Text keyword, Text rest, Error *error) {
    if (text_is(keyword, "f") || text_is(keyword, "fo"))
        return read_face(reader, rest, error);
    if (text_is(keyword, "usemtl"))
        return libraries_find(reader->libraries, rest, &reader->style.surface, error);
    if (text_is(keyword, reader->names_objects ? "o" : "g"))
        choose_object(reader, text_trimmed(rest));
    else if (text_is(keyword, "s"))
        reader->style.smoothing_group = smoothing_group(text_without_comment(text_take_word(&rest)));
    reader->positions_passed += text_is(keyword, "v");
    reader->uvs_passed += text_is(keyword, "vt");
    reader->normals_passed += text_is(keyword, "vn");
    reader->has_points |= text_is(keyword, "p");
    reader->has_lines |= text_is(keyword, "l");
    reader->has_free_forms |= text_is(keyword, "surf") || text_is(keyword, "curv");
    return true;
}

/* Bare vertices are more likely the start of a file that was cut off than a cloud of points. */
static bool check_what_is_drawn(const ObjReader *reader, Error *error) {
    const Model *model = reader->model;
    const char *advice = "free-form curves and surfaces are not read; export them as a polygon mesh";
    if (model->faces.count) {
        if (reader->has_free_forms)
            summary_warn(reader->summary, "%s", advice);
        if (reader->has_points || reader->has_lines)
            summary_warn(reader->summary, "its points and lines are left out");
        return true;
    }
    if (reader->has_free_forms)
        return error_set(error, ERROR_INPUT, "it holds no faces, and %s", advice);
    if (reader->has_lines || !(reader->has_points || model->colours.count || model->normals.count))
        return error_set(error, ERROR_INPUT, "it holds no faces%s", reader->has_lines ? ", only lines" : "");
    if (!reader->has_points)
        summary_warn(reader->summary, "it holds no faces, so its vertices are drawn as points");
    return true;
}

static bool read_passes(ObjReader *reader, LineReader lines, Error *error) {
    if (!read_statements(reader, lines, read_definition, error))
        return false;
    settle_colours(reader);
    /* Some scanners leave out `usemtl` where there is nothing to choose from. */
    if (!reader->names_materials && reader->model->surfaces.count == 2)
        reader->style.surface = 1;
    return read_statements(reader, lines, read_element, error) && check_what_is_drawn(reader, error);
}

static bool read_obj(Model *model, Bytes file, const char *path, Source *source, Error *error) {
    ObjReader reader = {model, libraries_new(model, source, path), source->bundle->summary,
                        .objects = json_object()};
    LineReader lines;
    bool read = line_reader_open(&lines, file, error) && read_passes(&reader, lines, error);
    libraries_free(reader.libraries);
    json_decref(reader.objects);
    free(reader.joined.items);
    free(reader.polypaint.items);
    return read;
}

bool import_obj(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return model_import(read_obj, source, path, options, error);
}
