/* The trees of some groups of pieces, in pages of their own. Whoever asks for the same pieces has the same
 * trees, whatever scene they came from, so the snapshots of an animation build them once. */
#pragma once

#include "worker/render/part.h"

typedef struct PieceGroups {
    PieceList pieces;
    ARRAY(size_t) ends; /* in `pieces`, of each group */
} PieceGroups;

typedef struct Trees {
    Section section;
    PartList parts;
    size_t *starts; /* in `parts`, of each group, and then the end of the last */
} Trees;

/* Their pages are numbered after those of the textures. Give them back with memo_release. */
const Trees *trees_get(const PieceGroups *groups, const Materials *materials, Error *error);

/* Appends their bytes to another section, and their parts, as they lie there, to `parts`. */
bool trees_copy(const Trees *trees, Section *section, PartList *parts, Error *error);

void piece_groups_free(PieceGroups *groups);
