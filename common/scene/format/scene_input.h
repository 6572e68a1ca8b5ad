/* The assets of one root while it is being read, and the account of the memory that is made from them. */
#pragma once

#include "common/scene/format/root.h"

typedef struct SceneInput {
    Root root;
    AssetReader *reader;
    void *context;
    Bytes *assets;         /* one for each of the root's, whose data is NULL until it is read */
    uint64_t given, spent; /* bytes of input, and bytes that were made from them */
} SceneInput;

/* Reads no asset yet, since what was made from one may be in memory already. Clear it whether or not this
 * succeeds. */
bool scene_input_fill(SceneInput *input, Bytes root, AssetReader *reader, void *context, Error *error);
void scene_input_clear(SceneInput *input);

/* The asset's place in the root's list. Fails for one that is not there. */
bool scene_input_find(const SceneInput *input, const Hash *hash, uint32_t *index, Error *error);

/* Fails as the reader does, or where the asset's size is not the one listed. */
bool scene_input_read(SceneInput *input, uint32_t index, Bytes *bytes, Error *error);
bool scene_input_read_all(SceneInput *input, Error *error);

/* Accounts for memory that is about to be allocated, as memory_claim has it. A few bytes can ask for any
 * amount, so this fails once the total is out of all proportion to the input. It is also a cancel point. */
bool scene_input_spend(SceneInput *input, uint64_t kept, uint64_t scratch, Error *error);
