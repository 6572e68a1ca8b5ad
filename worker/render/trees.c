#include "worker/render/trees.h"

#include "common/base/memo.h"

typedef struct TreesInput {
    const PieceGroups *groups;
    const Materials *materials;
} TreesInput;

static bool build_trees(void *value, void *context, Error *error) {
    Trees *trees = value;
    const TreesInput *input = context;
    const PieceGroups *groups = input->groups;
    trees->section =
        section_new(input->materials->pages->section.end, input->materials->pages->section.page_limit);
    trees->starts = NEW_ARRAY(size_t, groups->ends.count + 1);
    for (size_t i = 0, first = 0; i < groups->ends.count; first = groups->ends.items[i++]) {
        PieceList group = {.count = groups->ends.items[i] - first};
        group.items = group.count ? &groups->pieces.items[first] : NULL;
        if (!parts_build(&group, input->materials, &trees->section, &trees->parts, error))
            return false;
        trees->starts[i + 1] = trees->parts.count;
    }
    return true;
}

static void clear_trees(void *value) {
    Trees *trees = value;
    section_release(&trees->section);
    parts_free(&trees->parts);
    free(trees->starts);
}

static const MemoType TREES = {sizeof(Trees), build_trees, clear_trees};

/* All that parts_build reads of a piece and its material. It has no padding. */
typedef struct PieceKey {
    Hash before, mesh, material;
    Transform transform;
    uint32_t primitive, surface;
    uint32_t cuts_away, instance;
} PieceKey;

static Hash trees_key(const PieceGroups *groups, const Materials *materials) {
    uint64_t layout[] = {materials->pages->section.end, materials->pages->section.page_limit};
    Hash key = hash_of(layout, sizeof layout);
    memo_key_add(&key, groups->ends.items, groups->ends.count * sizeof(size_t));
    for (size_t i = 0; i < groups->pieces.count; i++) {
        const Piece *piece = &groups->pieces.items[i];
        PieceKey next = {key,
                         piece->mesh->hash,
                         materials_part_key(materials, piece->surface),
                         piece->transform,
                         (uint32_t)(piece->primitive - piece->mesh->primitives),
                         piece->surface,
                         piece->cuts_away,
                         piece->instance};
        key = hash_of(&next, sizeof next);
    }
    return key;
}

const Trees *trees_get(const PieceGroups *groups, const Materials *materials, Error *error) {
    Hash key = trees_key(groups, materials);
    return memo_get(&TREES, &key, &(TreesInput){groups, materials}, error);
}

/* Nodes name each other and their triangles by index, so only the Refs to attributes need mending. */
static Part move_part(const Part *original, const Section *section, const Relocation *relocation) {
    Part part = *original;
    part.nodes = relocate(relocation, part.nodes);
    part.triangles = relocate(relocation, part.triangles);
    Triangle *triangles = pages_at(section->pages, part.triangles);
    for (size_t i = 0; i < part.triangle_count; i++)
        triangles[i].attributes = relocate(relocation, triangles[i].attributes);
    part.glows.items = NEW_ARRAY(Glow, part.glows.count);
    part.glows.capacity = part.glows.count;
    for (size_t i = 0; i < part.glows.count; i++) {
        Glow *glow = &part.glows.items[i];
        *glow = original->glows.items[i];
        glow->emitter.attributes = relocate(relocation, glow->emitter.attributes);
    }
    return part;
}

bool trees_copy(const Trees *trees, Section *section, PartList *parts, Error *error) {
    Relocation relocation;
    if (!section_append(section, &trees->section, &relocation, error))
        return false;
    for (size_t i = 0; i < trees->parts.count; i++)
        ARRAY_PUSH(parts, move_part(&trees->parts.items[i], section, &relocation));
    return true;
}

void piece_groups_free(PieceGroups *groups) {
    free(groups->pieces.items);
    free(groups->ends.items);
}
