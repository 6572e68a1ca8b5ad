/* A scene's shader graphs as the host lays them out and the interpreter reads them. C and OpenCL C both
 * include this file.
 *
 * A graph becomes a block of words: a ShaderHead, its tables and images, and up to four programs. A program
 * is a list of instructions, one for each node that is left after folding, and then a word of 0. Values pass
 * from node to node in a stack of floats, a slot for each component.
 *
 * A node is a closure or else a pattern, which only gives values. A surface's program has all its patterns
 * ahead of its closures, so that each kind can run in a stage of its own. What the closures read is then in
 * the lowest slots. */
#pragma once

#include "kernels/hidden_from.h"
#include "kernels/light/links.h"
#include "kernels/scene_data.h"
#include "kernels/shader/kinds.h"

/* A GPU sets the stack aside for every thread, so only a frame with FEATURE_LARGE_STACK has the large one. So
 * does a frame with a graph whose closures read more than can be handed from stage to stage. Its patterns and
 * its closures may then come in any order, and one stage runs both. */
enum { SHADER_STACK_HANDED = 4 * HANDED_VALUE_ROWS, SHADER_STACK_USUAL = 64, SHADER_STACK_LARGE = 1024 };

/* An operand is the bits of a float, or this NaN plus the slot that holds one. */
#define OPERAND_SLOT 0xffc00000u

/* The slot of an output that nothing reads. */
enum { SLOT_UNUSED };

/* An instruction is this, and then some words for each of its node's rows, in their order:
 *
 *     INPUT, INPUT_OR, SHIFTED    an operand for each component
 *     NUMBER, FLAG, CHOICE        a float, 0 or 1, and the constant
 *     TABLE                       its place in the block, and its number of rows
 *     IMAGE                       the place of a ShaderImage in the block, or 0
 *     OBJECT                      the index of a ShaderInstance, or NO_INDEX
 *     ATTRIBUTE                   its place in a part's directory, and above that among an instance's values
 *     OUTPUT                      a slot for each component
 *
 * Blocks and instructions begin at whole rows of four words, so that a row is one load. */
typedef struct Instruction {
    uint32_t kind_and_length; /* in words, from INSTRUCTION_LENGTH_SHIFT */
    /* An operand: a closure's weight in the mix. Any other node has that of the closures that need it. Where
     * it is 0, the instruction is skipped. */
    uint32_t weight;
    float shift[2]; /* how far from the point it is evaluated, in footprints of a pixel */
} Instruction;

enum {
    INSTRUCTION_IS_CLOSURE = 1 << 15,
    INSTRUCTION_KIND_MASK = INSTRUCTION_IS_CLOSURE - 1,
    INSTRUCTION_LENGTH_SHIFT = 16
};

typedef enum ShaderProgram {
    PROGRAM_SURFACE,  /* yields all closures */
    PROGRAM_SHADOW,   /* only transparency, for a graph that may have any */
    PROGRAM_EMISSION, /* only emission, for a graph in which that varies */
    PROGRAM_VOLUME,   /* the medium and the emission of what the output's `volume` is linked to */
    PROGRAM_COUNT
} ShaderProgram;

#define IS_MEDIUM(closure) ((closure) >= KIND_volume_absorption && (closure) <= KIND_principled_volume)

/* The compiler leaves the other closures out of a program, and so its kernel needs no code for them. For a
 * shadow, a Principled BSDF becomes a Transparent one. */
#define PROGRAM_HOLDS(program, closure)                                                                    \
    ((program) == PROGRAM_SHADOW ? (closure) == KIND_transparent_bsdf                                      \
     : (program) == PROGRAM_EMISSION                                                                       \
         ? (closure) == KIND_emission || (closure) == KIND_background || (closure) == KIND_principled_bsdf \
     : (program) == PROGRAM_VOLUME ? IS_MEDIUM(closure) || (closure) == KIND_emission                      \
                                   : !IS_MEDIUM(closure))

/* What the triangles that wear a graph are, besides a surface or in place of one. */
enum { BOUNDS_NOTHING, BOUNDS_VOLUME, BOUNDS_ONLY_VOLUME };

/* Places are counted in words from the head itself. */
typedef struct ShaderHead {
    uint32_t programs[PROGRAM_COUNT];
    uint32_t closures;    /* the first of the surface's */
    uint32_t handed_rows; /* of four slots each, which its patterns leave for them */
    uint32_t bends_point; /* its patterns change the point's normal, and perhaps its position */
    uint32_t corrects_bumps;
    uint32_t bounds;
    float pass_index;
} ShaderHead;

/* ---- Images ---- */

enum {
    IMAGE_SRGB = 1 << 0,
    IMAGE_STRAIGHT = 1 << 1,     /* each texel's colour is to be multiplied by its alpha */
    IMAGE_WAS_DIVIDED = 1 << 2,  /* the decoder divided each texel's colour by its alpha, unless that is 0 */
    IMAGE_ALPHA_COVERS = 1 << 3, /* a lookup's colour has been multiplied by its alpha */
    IMAGE_OPAQUE = 1 << 4,
};

enum { FIRST_UDIM_TILE = 1001, UDIM_COLUMNS = 10 };

/* One file of an image. A UDIM image is a list of these that ends in a `number` of 0. */
typedef struct ShaderImage {
    uint32_t number; /* of its tile, or NO_INDEX for an image that has no tiles */
    uint32_t texture, flags;
} ShaderImage;

/* ---- Attributes ----
 * After their first row, the attributes of a triangle that wears a graph are a TriangleHead and then values.
 * The triangles of a part share a directory, with a word for each attribute that the graph reads. */

typedef struct TriangleHead {
    uint32_t instance;  /* added to its placement's first; with TRIANGLE_IN_OBJECT_SPACE */
    uint32_t directory; /* how many rows before its first row that lies */
} TriangleHead;

/* Its mesh has a tree of its own, so its normals have not been turned into the world. */
#define TRIANGLE_IN_OBJECT_SPACE 0x80000000u

enum {
    DIRECTORY_WIDTH_MASK = 7,  /* 0 where the part lacks the attribute */
    DIRECTORY_FLAT = 8,        /* it has one value, and not one for each corner */
    DIRECTORY_PLACE_SHIFT = 4, /* in words after the TriangleHead */
};

/* The two halves of an ATTRIBUTE's word. Either may be ATTRIBUTE_NOWHERE. */
enum { ATTRIBUTE_INSTANCE_SHIFT = 16, ATTRIBUTE_NOWHERE = 0xffff };

/* ShaderInstance.flags has these above its HIDDEN_FROM_ bits. */
enum {
    INSTANCE_HOLDOUT = 1 << 6,
    INSTANCE_CATCHES_NOTHING = 1 << 7, /* it is no shadow catcher */
    INSTANCE_OBJECT_DENSITY = 1 << 12, /* its media's densities are per unit of its own space */
    INSTANCE_HAS_ATTRIBUTES = 1 << 13, /* unlike a lamp's or the world's */
};

/* Its matrices are between the object's space and the world as graphs see it, less Graphs.origin. The scene's
 * instance attributes follow, four floats each. The first has the bits of NO_INDEX where the instance lacks
 * one, and the second is then 0, or the Ref of its VoxelGrid of that name. */
typedef struct ShaderInstance {
    float to_object[3][4], to_world[3][4];
    uint32_t flags;
    float terminator_cosine, terminator_frequency; /* kernels/split/terminator.h explains them */
    uint32_t links; /* kernels/light/links.h explains this, and the high half of `flags` */
    uint32_t pass_index;
    uint32_t padding[3]; /* to a whole row */
} ShaderInstance;
