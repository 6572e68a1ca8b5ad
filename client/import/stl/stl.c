/* The importer of STL, in text or in binary. A facet's own normal is ignored: it only repeats the corners'
 * order, and is often zero or wrong. */
#include <sys/param.h>

#include "client/import/mesh/model_import.h"
#include "common/net/checksum.h"
#include "common/scene/limits.h"

enum { COMMENT_SIZE = 80, HEADER_SIZE = 84 };

typedef struct __attribute__((packed)) Facet {
    float normal[3], corners[3][3];
    uint16_t attribute;
} Facet;

/* A vertex is written again for each of its facets, and those lie near one another in most files. So
 * remembering the latest vertex for each hash finds nearly all the repeats, in a table that never grows. */
enum { RECENT_VERTICES = 1 << 16 };

typedef struct RecentVertex {
    uint32_t hash;     /* its upper half, which spares most looks at the position itself */
    uint32_t position; /* one more than its index, or 0 */
} RecentVertex;

typedef struct StlReader {
    Model *model;
    RecentVertex *recent;
} StlReader;

static bool is_at(const Model *model, uint32_t index, Vector place) {
    Vector position = model->positions.items[index];
    return position.x == place.x && position.y == place.y && position.z == place.z;
}

static void add_corner(StlReader *reader, Vector place, uint32_t colour) {
    Model *model = reader->model;
    uint64_t hash = checksum_of(&place, sizeof place);
    RecentVertex *recent = &reader->recent[hash % RECENT_VERTICES];
    if (!recent->position || recent->hash != hash >> 32 || !is_at(model, recent->position - 1, place)) {
        ARRAY_PUSH(&model->positions, place);
        *recent = (RecentVertex){hash >> 32, model->positions.count};
    }
    ARRAY_PUSH(&model->corners, (Corner){recent->position - 1, NO_INDEX, NO_INDEX, colour});
}

/* A facet's attribute may hold five bits of each colour, in one of two ways:
 *
 *                     The header has       Bit 15 is set where        The lowest bits are
 *   Materialise       "COLOR=" and RGBA    the header's colour holds  red
 *   VisCAM, SolidView anything else        the facet has a colour     blue */
typedef struct Palette {
    uint32_t header_colour; /* NO_INDEX but for Materialise's way */
    uint32_t *colours;      /* for each attribute, one more than the index of its colour, or 0 */
} Palette;

static uint32_t header_colour(Model *model, const uint8_t *comment) {
    const uint8_t *mark = memmem(comment, COMMENT_SIZE - 3, "COLOR=", strlen("COLOR="));
    const uint8_t *bytes = mark ? mark + strlen("COLOR=") : NULL;
    return bytes ? model_add_colour(model, (double[]){bytes[0], bytes[1], bytes[2]}) : NO_INDEX;
}

static uint32_t facet_colour(Model *model, Palette *palette, uint16_t attribute) {
    bool materialise = palette->header_colour != NO_INDEX;
    if (materialise == (attribute >> 15))
        return palette->header_colour;
    if (!palette->colours[attribute]) {
        double colour[3];
        for (int i = 0; i < 3; i++)
            colour[materialise ? i : 2 - i] = (attribute >> 5 * i & 31) * (UINT8_MAX / 31.0);
        palette->colours[attribute] = model_add_colour(model, colour) + 1;
    }
    return palette->colours[attribute] - 1;
}

static bool read_facets(StlReader *reader, Bytes file, size_t count, Error *error) {
    Model *model = reader->model;
    const Facet *facets = (const Facet *)(file.data + HEADER_SIZE);
    /* Some writers name a colour in the header and leave every attribute 0, which would be black. */
    bool has_attributes = false;
    for (size_t i = 0; i < count && !has_attributes; i++)
        has_attributes = facets[i].attribute;
    model->has_byte_colours = true;
    Palette palette = {header_colour(model, file.data), NEW_ARRAY(uint32_t, UINT16_MAX + 1)};
    bool read = true;
    for (size_t i = 0; i < count && read; i++) {
        uint32_t colour =
            has_attributes ? facet_colour(model, &palette, facets[i].attribute) : palette.header_colour;
        for (int corner = 0; corner < 3; corner++)
            add_corner(reader, VECTOR_FROM(facets[i].corners[corner]), colour);
        read = model_end_face(model, (FaceStyle){0}, error) || error_prefix(error, "facet %zu", i + 1);
    }
    free(palette.colours);
    return read;
}

static size_t announced_count(Bytes file) {
    uint32_t count;
    memcpy(&count, file.data + COMMENT_SIZE, sizeof count);
    return count;
}

static bool read_binary(StlReader *reader, Bytes file, SceneSummary *summary, Error *error) {
    if (file.size < HEADER_SIZE)
        return error_set(error, ERROR_INPUT, "the file is cut off before its first triangle");
    size_t count = announced_count(file), room = (file.size - HEADER_SIZE) / sizeof(Facet);
    if (!count && (file.size - HEADER_SIZE) % sizeof(Facet) == 0)
        count = room; /* a writer that streams cannot go back to fill it in */
    if (count > LIMIT_TRIANGLES)
        return error_set(error, ERROR_INPUT, "it announces %zu triangles; the limit is %d", count,
                         LIMIT_TRIANGLES);
    if (count > room)
        return error_set(error, ERROR_INPUT, "the file is cut off: it has %zu of its %zu triangles", room,
                         count);
    if (count < room)
        summary_warn(summary, "%zu bytes after its last triangle are ignored",
                     file.size - HEADER_SIZE - count * sizeof(Facet));
    return read_facets(reader, file, count, error);
}

typedef struct Solid {
    FaceStyle style;
    size_t corner_count; /* of the facet so far */
    bool is_open;
} Solid;

/* A name is the rest of its line, unless the whole file is on that line. */
static Text take_name(Text *line) {
    Text rest = *line, name = {line->at, line->at};
    for (Text word; !text_is_empty(word = text_take_word(&rest)); name.end = word.end)
        if (text_is(word, "facet") && text_is(text_take_word(&(Text){rest.at, rest.end}), "normal"))
            break;
    line->at = name.end;
    return text_trimmed(name);
}

/* Only the words that place a vertex or end something matter. */
static bool read_word(StlReader *reader, Solid *solid, Text word, Text *line, Error *error) {
    Model *model = reader->model;
    if (text_is(word, "vertex")) {
        Vector at;
        if (!text_take_number(line, &at.x, error) || !text_take_number(line, &at.y, error) ||
            !text_take_number(line, &at.z, error))
            return false;
        add_corner(reader, at, NO_INDEX);
        solid->corner_count++;
        solid->is_open = true;
    } else if (text_is(word, "solid")) {
        solid->style.object = model->objects.count;
        ARRAY_PUSH(&model->objects, model_keep_name(model, take_name(line)));
    } else if (text_is(word, "endloop") || text_is(word, "endfacet") || text_is(word, "endsolid")) {
        if (solid->corner_count == 1 || solid->corner_count == 2)
            return error_set(error, ERROR_INPUT, "the facet has only %zu of its 3 vertices",
                             solid->corner_count);
        solid->corner_count = 0;
        solid->is_open = !text_is(word, "endsolid");
        if (!solid->is_open)
            take_name(line);
        return model_end_face(model, solid->style, error);
    } else if (text_is(word, "end") && text_is(text_take_word(line), "solid")) {
        solid->is_open = solid->corner_count;
        take_name(line);
    }
    return true;
}

static bool read_text(StlReader *reader, Bytes file, Error *error) {
    LineReader lines;
    if (!line_reader_open(&lines, file, error))
        return false;
    Solid solid = {0};
    for (Text line; line_reader_next(&lines, &line);)
        for (Text word; !text_is_empty(word = text_take_word(&line));)
            if (!read_word(reader, &solid, word, &line, error))
                return text_is_empty(lines.rest) && !memmem(line.at, text_size(line), "end", strlen("end"))
                           ? error_set(error, ERROR_INPUT, "the file is cut off in line %zu", lines.number)
                           : line_reader_blame(&lines, error);
    return !solid.is_open ||
           error_set(error, ERROR_INPUT, "the file is cut off: it does not end with endsolid");
}

static bool begins_as_text(Bytes file) {
    enum { FIRST_FACET_END = 512 };
    static const char WIDE[] = "s\0o\0l\0i\0d", FACET[] = "outer loop";
    return (file.size >= 2 && (!memcmp(file.data, "\xff\xfe", 2) || !memcmp(file.data, "\xfe\xff", 2))) ||
           memmem(file.data, MIN(file.size, sizeof WIDE), WIDE, sizeof WIDE - 1) ||
           memmem(file.data, MIN(file.size, FIRST_FACET_END), FACET, sizeof FACET - 1);
}

/* The word "solid" tells nothing, as many binary files begin with it too. But unless a binary file has 150
 * million triangles, the last byte of its count is below any that text holds. The exceptions are UTF-16, and
 * a solid's name that is padded with zeros. */
static bool is_binary(Bytes file) {
    if (file.size >= HEADER_SIZE && file.size == HEADER_SIZE + announced_count(file) * sizeof(Facet))
        return true;
    for (size_t i = 0; i < file.size && i < HEADER_SIZE; i++)
        if (file.data[i] < '\t')
            return !begins_as_text(file);
    return false;
}

static bool read_stl(Model *model, Bytes file, const char *path, Source *source, Error *error) {
    (void)path;
    StlReader reader = {model, NEW_ARRAY(RecentVertex, RECENT_VERTICES)};
    bool read = is_binary(file) ? read_binary(&reader, file, source->bundle->summary, error)
                                : read_text(&reader, file, error);
    free(reader.recent);
    return read && (model->faces.count || error_set(error, ERROR_INPUT, "it holds no faces"));
}

bool import_stl(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return model_import(read_stl, source, path, options, error);
}
