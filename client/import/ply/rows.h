/* Reads the rows of a PLY file's elements, as text or as binary of either byte order. */
#pragma once

#include "client/import/ply/header.h"

typedef ARRAY(double) PlyList;

/* It holds the latest row's values by their roles. Those that the element lacks are stale. */
typedef struct PlyRows {
    PlyFormat format;
    LineReader lines; /* its `rest` is what is left of a binary file too */
    double values[PLY_FIRST_LIST];
    PlyList lists[PLY_ROLE_COUNT];
} PlyRows;

bool ply_rows_next(PlyRows *rows, const PlyElement *element, Error *error);
void ply_rows_clear(PlyRows *rows);

/* Puts the row before the error's message, and in text its line. Returns false. */
bool ply_rows_blame(const PlyRows *rows, const PlyElement *element, size_t index, Error *error);

/* Whether a row's value is the index of one of `count` things of that kind, such as "vertices". */
static inline bool ply_check_index(double index, size_t count, const char *kind, Error *error) {
    return (index >= 0 && index < (double)count && index == (uint32_t)index) ||
           error_set(error, ERROR_INPUT, "index %.15g is out of range: there are %zu %s", index, count, kind);
}
