#include "client/import/ply/rows.h"

#include <math.h>

static bool cut_off(Error *error) {
    return error_set(error, ERROR_INPUT, "the file is cut off");
}

static inline double decode(const char *bytes, PlyType type, bool big_endian) {
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {0};
    if (type.size == 1) /* each of these copies is one instruction */
        memcpy(&value, bytes, 1);
    else if (type.size == 2)
        memcpy(&value, bytes, 2);
    else if (type.size == 4)
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, 8);
    int spare_bits = 64 - 8 * type.size;
    if (big_endian)
        value.bits = __builtin_bswap64(value.bits) >> spare_bits;
    if (type.is_real)
        return type.size == sizeof(float) ? value.single : value.twice;
    return type.is_signed ? (double)((int64_t)(value.bits << spare_bits) >> spare_bits) : (double)value.bits;
}

/* `from` is the row's line, or the rest of a binary file. */
static inline bool take_value(const PlyRows *rows, Text *from, PlyType type, double *value, Error *error) {
    if (rows->format == PLY_TEXT)
        return text_take_number(from, value, error) ||
               (text_is_empty(*from) && text_is_empty(rows->lines.rest) &&
                from->end == rows->lines.rest.end && cut_off(error));
    if (text_size(*from) < type.size)
        return cut_off(error);
    *value = decode(from->at, type, rows->format == PLY_BIG_ENDIAN);
    from->at += type.size;
    return true;
}

static bool take_list(PlyRows *rows, Text *from, const PlyProperty *property, Error *error) {
    double count, value;
    if (!take_value(rows, from, property->count_type, &count, error))
        return false;
    if (!(count >= 0 && count <= UINT32_MAX) || count != (uint32_t)count)
        return error_set(error, ERROR_INPUT, "a list cannot have %g values", count);
    PlyList *list = &rows->lists[property->role];
    list->count = 0;
    for (uint32_t left = (uint32_t)count; left; left--) {
        if (!take_value(rows, from, property->type, &value, error))
            return false;
        ARRAY_PUSH(list, value);
    }
    return true;
}

static bool is_remark(Text line) {
    Text word = text_take_word(&line);
    return text_is_empty(word) || *word.at == '#' || text_is(word, "comment");
}

bool ply_rows_next(PlyRows *rows, const PlyElement *element, Error *error) {
    Text line = {0}, *from = rows->format == PLY_TEXT ? &line : &rows->lines.rest;
    while (rows->format == PLY_TEXT && is_remark(line))
        if (!line_reader_next(&rows->lines, &line))
            return cut_off(error);
    for (size_t i = 0; i < element->properties.count; i++) {
        const PlyProperty *property = &element->properties.items[i];
        if (property->count_type.size
                ? !take_list(rows, from, property, error)
                : !take_value(rows, from, property->type, &rows->values[property->role], error))
            return false;
    }
    return true;
}

void ply_rows_clear(PlyRows *rows) {
    for (PlyRole role = 0; role < PLY_ROLE_COUNT; role++)
        free(rows->lists[role].items);
}

bool ply_rows_blame(const PlyRows *rows, const PlyElement *element, size_t index, Error *error) {
    error_prefix(error, "%.*s %zu of %zu", TEXT_QUOTED(element->name), index + 1, element->count);
    return rows->format == PLY_TEXT && line_reader_blame(&rows->lines, error);
}
