/* The importer of PLY: Turk, "The PLY polygon file format", 1994, with what MeshLab and scanners add to it.
 */
#include "client/import/mesh/model_import.h"
#include "client/import/ply/artec.h"
#include "common/image/srgb.h"

/* The spherical harmonic of degree 0, which is 1 / (2 sqrt(pi)). */
#define HARMONIC_0 0.28209479177387814

typedef struct PlyReader {
    Model *model;
    PlyHeader header;
    PlyRows rows;
    ArtecReader artec;
    const PlyElement *vertices, *materials; /* the second may be NULL */
    bool has_normals, has_uvs, has_colours; /* for each vertex, at its own index in the model's pools */
    bool colours_are_blank;                 /* those of the vertices are all one grey */
} PlyReader;

typedef bool RowTaker(PlyReader *reader, const PlyElement *element, Error *error);

static bool read_rows(PlyReader *reader, const PlyElement *element, RowTaker *take, Error *error) {
    for (size_t i = 0; element->properties.count && i < element->count; i++)
        if (!ply_rows_next(&reader->rows, element, error) || (take && !take(reader, element, error)))
            return ply_rows_blame(&reader->rows, element, i, error);
    return true;
}

/* Some writers call a colour's bytes `char`. */
static uint32_t add_colour(PlyReader *reader, const double *values, PlyType type) {
    double colour[3];
    for (int i = 0; i < 3; i++)
        colour[i] = values[i] < 0 && type.size == 1 ? values[i] + UINT8_MAX + 1 : values[i];
    reader->model->has_byte_colours |= !type.is_real;
    return model_add_colour(reader->model, colour);
}

static bool take_vertex(PlyReader *reader, const PlyElement *element, Error *error) {
    (void)error;
    Model *model = reader->model;
    const double *values = reader->rows.values;
    ARRAY_PUSH(&model->positions, VECTOR_FROM(values + PLY_X));
    if (reader->has_normals)
        model_add_normal(model, values + PLY_NORMAL_X);
    if (reader->has_uvs)
        model_add_uv(model, values + PLY_U);
    if (ply_element_has(element, PLY_RADIUS, 1))
        ARRAY_PUSH(&model->radii, (float)values[PLY_RADIUS]);
    if (ply_element_has(element, PLY_RED, 3)) {
        add_colour(reader, values + PLY_RED, element->types[PLY_RED]);
    } else if (reader->has_colours) {
        double colour[3];
        for (int i = 0; i < 3; i++)
            colour[i] = fmin(0.5 + HARMONIC_0 * values[PLY_SPLAT_RED + i], 1);
        model_add_colour(model, colour);
    }
    return true;
}

static bool is_one_grey(const Model *model) {
    for (size_t i = 0; i < model->colours.count; i++)
        for (int k = 0; k < 3; k++)
            if (model->colours.items[i].values[k] != model->colours.items[0].values[0])
                return false;
    return true;
}

static bool read_vertices(PlyReader *reader, Error *error) {
    const PlyElement *element = reader->vertices;
    if (!ply_element_has(element, PLY_X, 3))
        return error_set(error, ERROR_INPUT, "element vertex: it lacks one of the properties x, y and z");
    reader->has_normals = ply_element_has(element, PLY_NORMAL_X, 3);
    reader->has_uvs = ply_element_has(element, PLY_U, 2);
    reader->has_colours = ply_element_has(element, PLY_RED, 3) || ply_element_has(element, PLY_SPLAT_RED, 3);
    if (!read_rows(reader, element, take_vertex, error))
        return false;
    reader->colours_are_blank = is_one_grey(reader->model);
    return true;
}

static bool add_corner(PlyReader *reader, double index, Error *error) {
    if (!ply_check_index(index, reader->model->positions.count, "vertices", error))
        return false;
    uint32_t vertex = (uint32_t)index;
    ARRAY_PUSH(&reader->model->corners,
               (Corner){vertex, reader->has_normals ? vertex : NO_INDEX, reader->has_uvs ? vertex : NO_INDEX,
                        reader->has_colours ? vertex : NO_INDEX});
    return true;
}

/* After the plain surface, the model has one for each texture and then one for each material. */
static FaceStyle style_of_row(const PlyReader *reader, const PlyElement *element) {
    const double *values = reader->rows.values;
    size_t texture_count = reader->header.textures.count;
    double texture = ply_element_has(element, PLY_TEXTURE, 1) ? values[PLY_TEXTURE] : 0;
    double material = ply_element_has(element, PLY_MATERIAL, 1) ? values[PLY_MATERIAL] : -1;
    if (texture >= 0 && texture < (double)texture_count)
        return (FaceStyle){.surface = 1 + (uint32_t)texture};
    if (reader->materials && material >= 0 && material < (double)reader->materials->count)
        return (FaceStyle){.surface = 1 + texture_count + (uint32_t)material};
    return (FaceStyle){0};
}

/* MeshLab writes colours for both vertices and faces where it has either, and fills the others with one grey.
 */
static void colour_face(PlyReader *reader, const PlyElement *element, Corner *corners, size_t count) {
    const PlyList *list = &reader->rows.lists[PLY_CORNER_COLOURS];
    if (!reader->colours_are_blank)
        return;
    if (ply_element_has(element, PLY_RED, 3)) {
        uint32_t colour = add_colour(reader, reader->rows.values + PLY_RED, element->types[PLY_RED]);
        for (size_t i = 0; i < count; i++)
            corners[i].colour = colour;
    } else if (ply_element_has(element, PLY_CORNER_COLOURS, 1) && list->count >= 3 * count) {
        for (size_t i = 0; i < count; i++)
            corners[i].colour = add_colour(reader, list->items + i * (list->count / count),
                                           element->types[PLY_CORNER_COLOURS]);
    }
}

static bool take_face(PlyReader *reader, const PlyElement *element, Error *error) {
    Model *model = reader->model;
    const PlyList *indices = &reader->rows.lists[PLY_INDICES], *uvs = &reader->rows.lists[PLY_CORNER_UVS];
    size_t count = indices->count;
    for (size_t i = 0; i < count; i++)
        if (!add_corner(reader, indices->items[i], error))
            return false;
    Corner *corners = model->corners.items + model->corners.count - count;
    if (ply_element_has(element, PLY_CORNER_UVS, 1) && uvs->count >= 2 * count)
        for (size_t i = 0; i < count; i++)
            corners[i].uv = model_add_uv(model, uvs->items + 2 * i);
    colour_face(reader, element, corners, count);
    return model_end_face(model, style_of_row(reader, element), error);
}

/* An index of -1 begins a new strip, and a repeated one only joins two. Every other triangle runs backwards.
 */
static bool take_strips(PlyReader *reader, const PlyElement *element, Error *error) {
    const PlyList *list = &reader->rows.lists[PLY_INDICES];
    for (size_t i = 0, length = 0; i < list->count; i++) {
        length = list->items[i] == -1 || list->items[i] == UINT32_MAX ? 0 : length + 1;
        if (length < 3)
            continue;
        double a = list->items[i - 1 - length % 2], b = list->items[i - 2 + length % 2], c = list->items[i];
        if (a != b && b != c && c != a &&
            !(add_corner(reader, a, error) && add_corner(reader, b, error) && add_corner(reader, c, error) &&
              model_end_face(reader->model, style_of_row(reader, element), error)))
            return false;
    }
    return true;
}

static bool take_material(PlyReader *reader, const PlyElement *element, Error *error) {
    (void)error;
    const double *colour = reader->rows.values + PLY_RED;
    double range = element->types[PLY_RED].is_real ? 1 : UINT8_MAX;
    Surface surface = surface_plain(NULL);
    for (int i = 0; i < 3; i++)
        surface.material.base_colour[i] = (float)srgb_to_linear(fmin(fmax(colour[i] / range, 0), 1));
    ARRAY_PUSH(&reader->model->surfaces, surface);
    return true;
}

static bool take_artec_row(PlyReader *reader, const PlyElement *element, Error *error) {
    return ply_element_has(element, PLY_U, 2) ? artec_take_vertex(&reader->artec, &reader->rows, error)
                                              : artec_take_face(&reader->artec, &reader->rows, error);
}

static bool is_from_artec(const PlyElement *element) {
    return (text_is(element->name, "multi_texture_vertex") && ply_element_has(element, PLY_U, 2)) ||
           (text_is(element->name, "multi_texture_face") && ply_element_has(element, PLY_FACE, 1) &&
            ply_element_has(element, PLY_UV_INDICES, 1));
}

static bool read_other_element(PlyReader *reader, const PlyElement *element, Error *error) {
    if (is_from_artec(element))
        return read_rows(reader, element, take_artec_row, error);
    RowTaker *take = text_is(element->name, "face")        ? take_face
                     : text_is(element->name, "tristrips") ? take_strips
                                                           : NULL;
    if (take && element->count && !ply_element_has(element, PLY_INDICES, 1))
        return error_set(error, ERROR_INPUT, "element %.*s: it has no list vertex_indices",
                         TEXT_QUOTED(element->name));
    return read_rows(reader, element, element == reader->materials ? take_material : take, error);
}

/* Faces need the vertices, which may come after them. So what lies before those is first passed over. */
static bool read_elements(PlyReader *reader, Error *error) {
    const PlyElement *elements = reader->header.elements.items,
                     *end = elements + reader->header.elements.count;
    LineReader start = reader->rows.lines;
    for (const PlyElement *element = elements; element < reader->vertices; element++)
        if (!read_rows(reader, element, NULL, error))
            return false;
    if (!read_vertices(reader, error))
        return false;
    LineReader after_vertices = reader->rows.lines;
    reader->rows.lines = start;
    for (const PlyElement *element = elements; element < end; element++) {
        if (element == reader->vertices)
            reader->rows.lines = after_vertices;
        else if (!read_other_element(reader, element, error))
            return false;
    }
    return true;
}

static const PlyElement *find_element(const PlyHeader *header, const char *name) {
    for (size_t i = 0; i < header->elements.count; i++)
        if (text_is(header->elements.items[i].name, name))
            return &header->elements.items[i];
    return NULL;
}

static bool read_body(PlyReader *reader, SceneSummary *summary, Error *error) {
    Model *model = reader->model;
    const PlyElement *materials = find_element(&reader->header, "material");
    reader->materials = materials && ply_element_has(materials, PLY_RED, 3) ? materials : NULL;
    reader->rows.format = reader->header.format;
    if (!(reader->vertices = find_element(&reader->header, "vertex")))
        return error_set(error, ERROR_INPUT, "its header has no element vertex");
    for (size_t i = 0; i < reader->header.textures.count; i++) {
        Surface surface = surface_plain(NULL);
        if (!text_is_empty(reader->header.textures.items[i]))
            surface.maps[MAP_COLOUR] = MAP_NAMED(model_keep(model, reader->header.textures.items[i]));
        ARRAY_PUSH(&model->surfaces, surface);
    }
    if (ply_element_has(reader->vertices, PLY_SPLAT_RED, 3))
        summary_warn(summary, "its Gaussian splats are drawn as plain points");
    return read_elements(reader, error);
}

static bool read_ply(Model *model, Bytes file, const char *path, Source *source, Error *error) {
    PlyReader reader = {.model = model, .artec = {.model = model, .search = source->textures, .path = path}};
    bool read = line_reader_open(&reader.rows.lines, file, error) &&
                ply_header_read(&reader.header, &reader.rows.lines, error) &&
                read_body(&reader, source->bundle->summary, error);
    ply_rows_clear(&reader.rows);
    ply_header_clear(&reader.header);
    return read;
}

bool import_ply(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return model_import(read_ply, source, path, options, error);
}
