#include "common/scene/format/scene_input.h"

#include <inttypes.h>

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/scene/limits.h"

bool scene_input_fill(SceneInput *input, Bytes root, AssetReader *reader, void *context, Error *error) {
    *input = (SceneInput){.reader = reader, .context = context, .given = root.size};
    if (!root_parse(root, &input->root, error))
        return false;
    input->assets = NEW_ARRAY(Bytes, input->root.asset_count);
    for (size_t i = 0; i < input->root.asset_count; i++)
        input->given += input->root.assets[i].size;
    return true;
}

void scene_input_clear(SceneInput *input) {
    free(input->root.assets);
    free(input->assets);
}

bool scene_input_find(const SceneInput *input, const Hash *hash, uint32_t *index, Error *error) {
    const Root *root = &input->root;
    const RootAsset *found = bsearch(hash, root->assets, root->asset_count, sizeof *found, hash_compare);
    if (!found)
        return error_set(error, ERROR_INPUT, "asset %s is not among those that the root lists",
                         hash_text(hash).text);
    *index = (uint32_t)(found - root->assets);
    return true;
}

bool scene_input_read(SceneInput *input, uint32_t index, Bytes *bytes, Error *error) {
    const RootAsset *listed = &input->root.assets[index];
    *bytes = input->assets[index];
    if (!bytes->data && !input->reader(input->context, &listed->hash, bytes, error))
        return false;
    input->assets[index] = *bytes;
    return bytes->size == listed->size ||
           error_set(error, ERROR_INPUT, "asset %s has %zu bytes, where the scene's root says %" PRIu64,
                     hash_text(&listed->hash).text, bytes->size, listed->size);
}

bool scene_input_read_all(SceneInput *input, Error *error) {
    for (uint32_t i = 0; i < input->root.asset_count; i++)
        if (!scene_input_read(input, i, &(Bytes){0}, error))
            return false;
    return true;
}

bool scene_input_spend(SceneInput *input, uint64_t kept, uint64_t scratch, Error *error) {
    input->spent += kept + scratch;
    if (input->spent > LIMIT_EXPANSION_BASE + LIMIT_EXPANSION * input->given)
        return error_set(error, ERROR_INPUT,
                         "it takes the scene to %" PRIu64 " bytes from %" PRIu64
                         " in its assets; the limit is %" PRIu64 " MiB and %d times their size",
                         input->spent, input->given, LIMIT_EXPANSION_BASE >> 20, LIMIT_EXPANSION);
    return cancel_point(error) && memory_claim(kept, scratch, error);
}
