#include "client/import/ply/header.h"

#include <math.h>

#include "common/scene/limits.h"

static const struct {
    const char *name, *sized_name;
    PlyType type;
} TYPES[] = {
    {"char", "int8", {1, true, false}},    {"uchar", "uint8", {1, false, false}},
    {"short", "int16", {2, true, false}},  {"ushort", "uint16", {2, false, false}},
    {"int", "int32", {4, true, false}},    {"uint", "uint32", {4, false, false}},
    {"long", "int64", {8, true, false}},   {"ulong", "uint64", {8, false, false}},
    {"float", "float32", {4, true, true}}, {"double", "float64", {8, true, true}},
};

enum { MAX_NAMES = 4 };

static const char *const NAMES[PLY_ROLE_COUNT][MAX_NAMES] = {
    [PLY_X] = {"x"},
    [PLY_Y] = {"y"},
    [PLY_Z] = {"z"},
    [PLY_NORMAL_X] = {"nx", "normal_x"},
    [PLY_NORMAL_Y] = {"ny", "normal_y"},
    [PLY_NORMAL_Z] = {"nz", "normal_z"},
    [PLY_RED] = {"red", "r", "diffuse_red"},
    [PLY_GREEN] = {"green", "g", "diffuse_green"},
    [PLY_BLUE] = {"blue", "b", "diffuse_blue"},
    [PLY_SPLAT_RED] = {"f_dc_0"},
    [PLY_SPLAT_GREEN] = {"f_dc_1"},
    [PLY_SPLAT_BLUE] = {"f_dc_2"},
    [PLY_U] = {"u", "s", "texture_u", "texture_s"},
    [PLY_V] = {"v", "t", "texture_v", "texture_t"},
    [PLY_RADIUS] = {"radius"},
    [PLY_TEXTURE] = {"texnumber", "tx"},
    [PLY_FACE] = {"tn"},
    [PLY_MATERIAL] = {"material_index"},
    [PLY_INDICES] = {"vertex_indices", "vertex_index", "vertex_indexes"},
    [PLY_CORNER_UVS] = {"texcoord"},
    [PLY_CORNER_COLOURS] = {"color"},
    [PLY_UV_INDICES] = {"texture_vertex_indices"},
};

static PlyRole role_of(Text name, bool is_list) {
    for (PlyRole role = 0; role < PLY_ROLE_COUNT; role++)
        for (int i = 0; i < MAX_NAMES && NAMES[role][i]; i++)
            if (text_is(name, NAMES[role][i]) && is_list == (role >= PLY_FIRST_LIST))
                return role;
    return PLY_IGNORED;
}

static bool read_type(Text word, PlyType *type, Error *error) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_is(word, TYPES[i].name) || text_is(word, TYPES[i].sized_name)) {
            *type = TYPES[i].type;
            return true;
        }
    return error_set(error, ERROR_INPUT, "\"%.*s\" is not a type of PLY's", TEXT_QUOTED(word));
}

static bool read_property(PlyHeader *header, Text line, Error *error) {
    if (!header->elements.count)
        return error_set(error, ERROR_INPUT, "a property comes before any element");
    PlyProperty property = {0};
    Text word = text_take_word(&line);
    bool is_list = text_is(word, "list");
    if ((is_list && !read_type(text_take_word(&line), &property.count_type, error)) ||
        !read_type(is_list ? text_take_word(&line) : word, &property.type, error))
        return false;
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    PlyRole role = role_of(text_take_word(&line), is_list);
    if (!element->types[role].size) {
        element->types[role] = property.type;
        property.role = role;
    }
    ARRAY_PUSH(&element->properties, property);
    return true;
}

static bool read_element(PlyHeader *header, Text line, Error *error) {
    Text name = text_take_word(&line);
    double count;
    if (!text_take_number(&line, &count, error))
        return false;
    if (count < 0 || count != floor(count))
        return error_set(error, ERROR_INPUT, "element %.*s: %g is no count", TEXT_QUOTED(name), count);
    int limit = text_is(name, "face") ? LIMIT_TRIANGLES : LIMIT_VERTICES;
    if (count > limit)
        return error_set(error, ERROR_INPUT, "element %.*s: its count is %.0f; the limit is %d",
                         TEXT_QUOTED(name), count, limit);
    ARRAY_PUSH(&header->elements, (PlyElement){.name = name, .count = (size_t)count});
    return true;
}

static bool read_format(PlyHeader *header, Text word, Error *error) {
    header->format = text_is(word, "ascii")                  ? PLY_TEXT
                     : text_is(word, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                     : text_is(word, "binary_big_endian")    ? PLY_BIG_ENDIAN
                                                             : PLY_UNSTATED;
    return header->format ||
           error_set(error, ERROR_INPUT, "\"%.*s\" is not a format of PLY's", TEXT_QUOTED(word));
}

/* Any other line is a remark. Some writers leave out the word "comment". */
static bool read_line(PlyHeader *header, Text keyword, Text line, Error *error) {
    if (text_is(keyword, "format"))
        return read_format(header, text_take_word(&line), error);
    if (text_is(keyword, "element"))
        return read_element(header, line, error);
    if (text_is(keyword, "property"))
        return read_property(header, line, error);
    if (text_is(keyword, "comment") && text_is(text_take_word(&line), "TextureFile"))
        ARRAY_PUSH(&header->textures, text_unquoted(text_trimmed(line)));
    return true;
}

bool ply_header_read(PlyHeader *header, LineReader *lines, Error *error) {
    Text line = {0};
    while (line_reader_next(lines, &line) && text_is_empty(line))
        continue;
    if (!text_is(text_take_word(&line), "ply"))
        return error_set(error, ERROR_INPUT, "not a PLY file: it does not begin with \"ply\"");
    while (line_reader_next(lines, &line)) {
        Text keyword = text_take_word(&line);
        if (text_is(keyword, "end_header"))
            return header->format || error_set(error, ERROR_INPUT, "its header has no format line");
        if (!read_line(header, keyword, line, error))
            return line_reader_blame(lines, error);
    }
    return error_set(error, ERROR_INPUT, "the file is cut off: it has no end_header");
}

void ply_header_clear(PlyHeader *header) {
    for (size_t i = 0; i < header->elements.count; i++)
        free(header->elements.items[i].properties.items);
    free(header->elements.items);
    free(header->textures.items);
}

bool ply_element_has(const PlyElement *element, PlyRole first, int count) {
    for (int i = 0; i < count; i++)
        if (!element->types[first + i].size)
            return false;
    return true;
}
