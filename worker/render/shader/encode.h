/* From steps to the words of kernels/shader/program.h. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/shader/steps.h"

typedef ARRAY(uint32_t) Words;
typedef ARRAY(const char *) Names;

/* Pads them to a whole row of four. */
static inline void words_fill_row(Words *words) {
    while (words->count % 4)
        ARRAY_PUSH(words, 0);
}

/* What the programs of a scene ask of the rest of the renderer. The names belong to the scene. */
typedef struct ShaderNeeds {
    Names instance_attributes;
    Words objects;         /* whose ShaderInstances come first */
    bool *images;          /* for each of the scene's */
    const uint32_t *grids; /* the answer to those that are grids: a Ref for each of the scene's */
    uint32_t features;     /* the FEATURE_ bits of the nodes and of the stack */
    bool has_patterns;     /* in the program of some surface */
} ShaderNeeds;

typedef struct BlockData {
    const ShaderInput *input;
    uint32_t place;
} BlockData;

/* One graph's block, while its programs are added. */
typedef struct Block {
    const Scene *scene;
    ShaderNeeds *needs;
    Words words;
    Names attributes;      /* in the order of a part's directory */
    ARRAY(BlockData) data; /* the tables and images that it has */
} Block;

void block_clear(Block *block);

/* Appends a program of the live steps, and the tables and images that they read. Sets `place` to its start.
 */
bool block_add_program(Block *block, const Steps *steps, uint32_t *place, Error *error);

/* The same for PROGRAM_SURFACE, whose steps it may put in another order. Sets all that `head` says of it. */
bool block_add_surface(Block *block, Steps *steps, ShaderHead *head, Error *error);

/* The outputs of a PURE step whose operands are constants. */
void step_fold(const Steps *steps, const Step *step, float *values);
