/* Runs the programs of program.h. The table of nodes gives the code that fetches each node's inputs and
 * stores its outputs.
 *
 * A GPU's driver inlines all of this, so a kernel should call shader_run() from one place only. */
#pragma once

#include "kernels/shader/functions.h"

enum { SHADER_STACK_SIZE = HAS(LARGE_STACK) ? SHADER_STACK_LARGE : SHADER_STACK_USUAL };

/* The words of an instruction that are still to be read, and what they refer to. */
typedef struct Decoder {
    GLOBAL const uint32_t *next;
    GLOBAL const uint32_t *block;
    float *stack;
} Decoder;

INLINE float operand_value(const float *stack, uint32_t operand) {
    return operand >= OPERAND_SLOT ? stack[operand - OPERAND_SLOT] : uint_as_float(operand);
}

INLINE void decode_floats(Decoder *decoder, float *value) {
    *value = operand_value(decoder->stack, *decoder->next++);
}

INLINE void decode_vectors(Decoder *decoder, float3 *value) {
    GLOBAL const uint32_t *operands = decoder->next;
    *value = FLOAT3(operand_value(decoder->stack, operands[0]), operand_value(decoder->stack, operands[1]),
                    operand_value(decoder->stack, operands[2]));
    decoder->next += 3;
}

INLINE ShaderTable decode_table(Decoder *decoder) {
    ShaderTable table = {(GLOBAL const float *)(decoder->block + decoder->next[0]), decoder->next[1]};
    decoder->next += 2;
    return table;
}

INLINE GLOBAL const ShaderImage *decode_image(Decoder *decoder) {
    uint32_t place = *decoder->next++;
    return place ? (GLOBAL const ShaderImage *)(decoder->block + place) : 0;
}

INLINE void store_floats(Decoder *decoder, float value) {
    decoder->stack[*decoder->next++] = value;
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
#define NUMBER(kind, name, rest...) in->name = uint_as_float(*decoder->next++);
#define FLAG(kind, name, rest...) in->name = *decoder->next++ != 0;
#define CHOICE(kind, name, rest...) in->name = *decoder->next++;
#define TABLE(kind, name, rest...) in->name = decode_table(decoder);
#define IMAGE(kind, name) in->name = decode_image(decoder);
#define OBJECT(kind, name) in->name = *decoder->next++;
#define ATTRIBUTE(kind, name, rest...) in->name = *decoder->next++;
#define OUTPUT(kind, name, type) \
    in->wants_##name = decoder->next[(output += WORDS_##type) - 1] != SLOT_UNUSED;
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
        Decoder decoder = {words, point->block, stack};                                                    \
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

#define IS_HELD_PURE(program, kind) true
#define IS_HELD_POINT(program, kind) true
#define IS_HELD_CLOSURE PROGRAM_HOLDS

INLINE void run_instruction(const KernelGlobals *kg, ShaderPoint *point, ShaderProgram program,
                            GLOBAL const Instruction *instruction, float *stack) {
    float weight = operand_value(stack, instruction->weight);
    if (weight == 0.0f)
        return;
    point->shift = FLOAT2(instruction->shift[0], instruction->shift[1]);
    switch (instruction->kind_and_length & INSTRUCTION_KIND_MASK) {
/* clang-format off */
#define NODE(kind, blender_type, role, group) WITH_FUNCTION_##role(                \
    case KIND_##kind:                                                              \
        if (HAS(group) && IS_HELD_##role(program, KIND_##kind))                    \
            run_##kind(kg, point, instruction_words(instruction), stack, weight);  \
        break;)
/* clang-format on */
#include "kernels/shader/nodes.h"
    default:
        break;
    }
}

/* `program` must be a constant, so that the code of the closures that it cannot hold folds away.
 *
 * A warp runs one kind of node at a time, so the votes keep its threads together. Those that skip an
 * instruction would otherwise get ahead of the rest for good. And closures, which cost most and end most
 * programs, wait until the threads of every graph in the warp have come to one. */
INLINE void shader_run(const KernelGlobals *kg, ShaderPoint *point, ShaderProgram program) {
    float stack[SHADER_STACK_SIZE];
    GLOBAL const uint32_t *next = point->block + shader_head(point)->programs[program];
    uint32_t warp = warp_active_mask();
    for (uint32_t word = *next; warp_any(warp, word != 0); word = *next) {
        bool gives_value = word && !(word & INSTRUCTION_IS_CLOSURE);
        if (warp_any(warp, gives_value) ? gives_value : word != 0) {
            run_instruction(kg, point, program, (GLOBAL const Instruction *)next, stack);
            next += word >> INSTRUCTION_LENGTH_SHIFT;
        }
    }
}
