/* Runs the programs of program.h. The table of nodes gives the code that fetches each node's inputs and
 * stores its outputs.
 *
 * A GPU's driver inlines all of this, so a kernel should run programs from one place only. */
#pragma once

#include "kernels/shader/functions.h"

enum { SHADER_STACK_SIZE = HAS(LARGE_STACK) ? SHADER_STACK_LARGE : SHADER_STACK_USUAL };

/* The words of an instruction that are still to be read, and what they refer to. */
typedef struct Decoder {
    GLOBAL const uint4 *rows;
    uint32_t next; /* a constant once a node's decoding is inlined, so that a GPU loads each row just once */
    GLOBAL const uint32_t *block;
    float *stack;
} Decoder;

INLINE uint32_t peek_word(const Decoder *decoder, uint32_t ahead) {
    uint32_t place = decoder->next + ahead;
    uint4 row = decoder->rows[place / 4];
    return place % 4 == 0 ? row.x : place % 4 == 1 ? row.y : place % 4 == 2 ? row.z : row.w;
}

INLINE uint32_t take_word(Decoder *decoder) {
    uint32_t word = peek_word(decoder, 0);
    decoder->next++;
    return word;
}

INLINE float operand_value(const float *stack, uint32_t operand) {
    return operand >= OPERAND_SLOT ? stack[operand - OPERAND_SLOT] : uint_as_float(operand);
}

INLINE void decode_floats(Decoder *decoder, float *value) {
    *value = operand_value(decoder->stack, take_word(decoder));
}

INLINE void decode_vectors(Decoder *decoder, float3 *value) {
    float x, y, z;
    decode_floats(decoder, &x);
    decode_floats(decoder, &y);
    decode_floats(decoder, &z);
    *value = FLOAT3(x, y, z);
}

INLINE ShaderTable decode_table(Decoder *decoder) {
    GLOBAL const float *numbers = (GLOBAL const float *)(decoder->block + take_word(decoder));
    ShaderTable table = {numbers, take_word(decoder)};
    return table;
}

INLINE GLOBAL const ShaderImage *decode_image(Decoder *decoder) {
    uint32_t place = take_word(decoder);
    return place ? (GLOBAL const ShaderImage *)(decoder->block + place) : 0;
}

INLINE void store_floats(Decoder *decoder, float value) {
    decoder->stack[take_word(decoder)] = value;
}

INLINE void store_vectors(Decoder *decoder, float3 value) {
    store_floats(decoder, value.x);
    store_floats(decoder, value.y);
    store_floats(decoder, value.z);
}

#define DECODE_FLOAT decode_floats
#define DECODE_VECTOR decode_vectors
#define DECODE_COLOR decode_vectors
#define STORE_FLOAT store_floats
#define STORE_VECTOR store_vectors
#define STORE_COLOR store_vectors
enum { WORDS_FLOAT = 1, WORDS_VECTOR = 3, WORDS_COLOR = 3 };

/* A node's outputs come last among its rows, so this leaves the decoder at the first of them. */
#define NODE(kind, rest...)                                                                  \
    INLINE void load_##kind(MAYBE_UNUSED Decoder *decoder, MAYBE_UNUSED Inputs_##kind *in) { \
        MAYBE_UNUSED uint32_t output = 0;
#define END(kind) }
#define INPUT(kind, name, type, rest...) DECODE_##type(decoder, &in->name);
#define INPUT_OR(kind, name, type, rest...) DECODE_##type(decoder, &in->name);
#define SHIFTED(kind, name, input, type, rest...) DECODE_##type(decoder, &in->name);
#define NUMBER(kind, name, rest...) in->name = uint_as_float(take_word(decoder));
#define FLAG(kind, name, rest...) in->name = take_word(decoder) != 0;
#define CHOICE(kind, name, rest...) in->name = take_word(decoder);
#define TABLE(kind, name, rest...) in->name = decode_table(decoder);
#define IMAGE(kind, name) in->name = decode_image(decoder);
#define OBJECT(kind, name) in->name = take_word(decoder);
#define ATTRIBUTE(kind, name, rest...) in->name = take_word(decoder);
#define OUTPUT(kind, name, type) \
    in->wants_##name = peek_word(decoder, (output += WORDS_##type) - 1) != SLOT_UNUSED;
#include "kernels/shader/nodes.h"

#define NODE(kind, rest...) \
    INLINE void store_##kind(MAYBE_UNUSED Decoder *decoder, MAYBE_UNUSED const Outputs_##kind *out) {
#define END(kind) }
#define OUTPUT(kind, name, type) STORE_##type(decoder, out->name);
#include "kernels/shader/nodes.h"

#define WITH_FUNCTION_PURE(rest...) rest
#define WITH_FUNCTION_POINT(rest...) rest
#define WITH_FUNCTION_CLOSURE(rest...) rest
#define WITH_FUNCTION_WIRING(rest...)

#define NODE(kind, blender_type, role, group)                                                              \
    WITH_FUNCTION_##role(MAYBE_UNUSED OUTLINE void run_##kind(const KernelGlobals *kg, ShaderPoint *point, \
                                                              GLOBAL const uint32_t *words, float *stack,  \
                                                              float weight) {                              \
        Decoder decoder = {(GLOBAL const uint4 *)words, 0, point->block, stack};                           \
        Inputs_##kind in;                                                                                  \
        Outputs_##kind out = {0};                                                                          \
        in.weight = weight;                                                                                \
        load_##kind(&decoder, &in);                                                                        \
        node_##kind(kg, point, &in, &out);                                                                 \
        store_##kind(&decoder, &out);                                                                      \
    })
#include "kernels/shader/nodes.h"

INLINE GLOBAL const uint32_t *instruction_words(GLOBAL const Instruction *instruction) {
    return (GLOBAL const uint32_t *)(instruction + 1);
}

/* Which of a program's instructions are run. A kernel has no code for the others. */
enum { RUNS_PATTERNS = 1, RUNS_CLOSURES = 2, RUNS_ALL = RUNS_PATTERNS | RUNS_CLOSURES };

#define IS_HELD_PURE(program, runs, kind) ((runs)&RUNS_PATTERNS)
#define IS_HELD_POINT IS_HELD_PURE
#define IS_HELD_CLOSURE(program, runs, kind) ((runs)&RUNS_CLOSURES && PROGRAM_HOLDS(program, kind))

INLINE void run_instruction(const KernelGlobals *kg, ShaderPoint *point, ShaderProgram program, uint32_t runs,
                            GLOBAL const Instruction *instruction, float *stack) {
    float weight = operand_value(stack, instruction->weight);
    if (weight == 0.0f)
        return;
    point->shift = FLOAT2(instruction->shift[0], instruction->shift[1]);
    switch (instruction->kind_and_length & INSTRUCTION_KIND_MASK) {
/* clang-format off */
#define NODE(kind, blender_type, role, group) WITH_FUNCTION_##role(                \
    case KIND_##kind:                                                              \
        if (HAS(group) && IS_HELD_##role(program, runs, KIND_##kind))              \
            run_##kind(kg, point, instruction_words(instruction), stack, weight);  \
        break;)
/* clang-format on */
#include "kernels/shader/nodes.h"
    default:
        break;
    }
}

/* From the block's word `start`, up to the program's end or an instruction of a kind that it does not run.
 * `program` and `runs` must be constants, so that the code of the other nodes folds away.
 *
 * A warp runs one kind of node at a time, so the votes keep its threads together. Those that skip an
 * instruction would otherwise get ahead of the rest for good. And closures, which cost most, wait until the
 * threads of every graph in the warp have come to one. */
INLINE void run_instructions(const KernelGlobals *kg, ShaderPoint *point, ShaderProgram program,
                             uint32_t runs, uint32_t start, float *stack) {
    GLOBAL const uint32_t *next = point->block + start;
    for (uint32_t warp = warp_active_mask();;) {
        uint32_t word = *next;
        bool is_closure = runs & RUNS_CLOSURES && word & INSTRUCTION_IS_CLOSURE;
        bool is_pattern = runs & RUNS_PATTERNS && word && !(word & INSTRUCTION_IS_CLOSURE);
        if (!warp_any(warp, is_closure || is_pattern))
            return;
        if (runs == RUNS_ALL && warp_any(warp, is_pattern) ? is_pattern : is_closure || is_pattern) {
            run_instruction(kg, point, program, runs, (GLOBAL const Instruction *)next, stack);
            next += word >> INSTRUCTION_LENGTH_SHIFT;
        }
    }
}

/* A whole program, which must be a constant. */
INLINE void shader_run(const KernelGlobals *kg, ShaderPoint *point, ShaderProgram program) {
    float stack[SHADER_STACK_SIZE];
    run_instructions(kg, point, program, RUNS_ALL, shader_head(point)->programs[program], stack);
}
