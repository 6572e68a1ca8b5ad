/* The assets of one root while it is being read, and the account of the memory that is made from them. */
#pragma once

#include "common/scene/format/root.h"

typedef struct SceneInput {
    Root root;
    Bytes *assets;         /* one for each of the root's */
    uint64_t given, spent; /* bytes of input, and bytes that were made from them */
} SceneInput;

/* Takes every asset that the root lists. Clear it whether or not this succeeds. */
bool scene_input_fill(SceneInput *input, Bytes root, AssetReader *reader, void *context, Error *error);
void scene_input_clear(SceneInput *input);

/* Fails for one that the root does not list. */
bool scene_input_find(const SceneInput *input, const Hash *hash, Bytes *bytes, Error *error);

/* Accounts for memory that is about to be allocated, as memory_claim has it. A few bytes can ask for any
 * amount, so this fails once the total is out of all proportion to the input. It is also a cancel point. */
bool scene_input_spend(SceneInput *input, uint64_t kept, uint64_t scratch, Error *error);
