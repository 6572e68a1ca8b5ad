/* A program of kernels/shader/program.h while it is being compiled: a step for each instruction, in an order
 * in which they can run. Each number that a step gives has a register of its own, which operands name in the
 * place of a slot. */
#pragma once

#include <string.h>

#include "common/scene/shader.h"
#include "kernels/shader/program.h"

typedef uint32_t Operand;

/* Every NaN becomes one that cannot be taken for a register. */
static inline Operand operand_of(float value) {
    const Operand positive_nan = 0x7fc00000u;
    Operand bits;
    memcpy(&bits, &value, sizeof bits);
    return __builtin_isnan(value) ? positive_nan : bits;
}
static inline bool operand_is_constant(Operand operand) {
    return operand < OPERAND_SLOT;
}
static inline float operand_constant(Operand operand) {
    float value;
    memcpy(&value, &operand, sizeof value);
    return value;
}
static inline bool operand_equals(Operand operand, float value) {
    return operand_is_constant(operand) && operand_constant(operand) == value;
}

typedef struct Step {
    NodeKind kind;
    const ShaderInput *inputs; /* for its options; NULL where it has none but flags */
    bool flag;                 /* the value of those */
    float shift[2];
    uint32_t first_operand, operand_count; /* for its sockets, in the order of its ports */
    uint32_t first_register, register_count;
    bool is_live;
    /* It runs if this is not 0. Values take the weight of the closure operation `scope`: the last on all ways
     * from the output to those that need them. */
    Operand weight;
    uint32_t scope;
    bool is_placed; /* its scope is its own, or that of the `fac` that it reads, and its weight is set */
} Step;

static inline bool step_is_closure(const Step *step) {
    return SHADER_KINDS[step->kind].role == ROLE_CLOSURE;
}

typedef struct Steps {
    ARRAY(Step) steps;
    ARRAY(Operand) operands;
    ARRAY(uint32_t) producers; /* the step of each register */
} Steps;

static inline void steps_free(Steps *steps) {
    free(steps->steps.items);
    free(steps->operands.items);
    free(steps->producers.items);
}

/* Where a port's operands begin among a step's, or its registers if it is an output. */
static inline uint32_t port_offset(NodeKind kind, uint32_t port) {
    const Port *ports = SHADER_KINDS[kind].ports;
    bool is_output = port == SHADER_KINDS[kind].port_count || ports[port].kind == PORT_OUTPUT;
    uint32_t offset = 0;
    for (uint32_t i = 0; i < port; i++)
        if (is_output ? ports[i].kind == PORT_OUTPUT
                      : ports[i].kind == PORT_INPUT || ports[i].kind == PORT_SHIFTED)
            offset += ports[i].width;
    return offset;
}

static inline uint32_t kind_register_count(NodeKind kind) {
    return port_offset(kind, SHADER_KINDS[kind].port_count);
}
