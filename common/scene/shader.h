/* A shader graph as it has been loaded and checked, and what graphs read besides. docs/shaders.md explains
 * them. */
#pragma once

#include "common/base/memory.h"
#include "common/scene/shader_kinds.h"

/* What an operation has for one of its kind's ports. Where the scene gave nothing, it is the default. */
typedef struct ShaderInput {
    uint32_t source,
        output; /* an earlier operation and one of its ports; UINT32_MAX where there is no link */
    float numbers[3];
    uint32_t index; /* of a choice; of an image or an object, or UINT32_MAX; a table's number of rows */
    float *table;
    char *text; /* also an attribute's whole name */
} ShaderInput;

typedef struct ShaderOperation {
    NodeKind kind;
    ShaderInput *inputs;
} ShaderOperation;

/* The operations that inputs read by default are among its own. The last is the output. */
typedef struct Shader {
    char *name; /* for messages; may be NULL */
    ARRAY(ShaderOperation) operations;
} Shader;

static inline NodeKind shader_output(const Shader *shader) {
    return shader->operations.items[shader->operations.count - 1].kind;
}

/* Its kind must have an input of that name. */
const ShaderInput *operation_input(const ShaderOperation *operation, const char *name);

void shader_clear(Shader *shader);

typedef enum ColourSpace { COLOURS_OF_FILE, COLOURS_SRGB, COLOURS_LINEAR, COLOURS_NONE } ColourSpace;

typedef struct ImageTile {
    uint32_t number, image; /* the second is among the scene's images */
} ImageTile;

/* How a graph reads one of the root's images. */
typedef struct ImageReading {
    ColourSpace colour_space;
    bool premultiplied, channel_packed, opaque;
    ImageTile *tiles; /* none, unless it is a UDIM image */
    uint32_t tile_count;
} ImageReading;
