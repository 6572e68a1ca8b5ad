/* Turns the operations of a graph into steps, as their values are asked for. What nothing asks for gets no
 * step, and nor does a PURE node whose inputs are constants: it is worked out at once. */
#pragma once

#include "common/scene/limits.h"
#include "worker/render/shader/steps.h"

/* Where a value is evaluated: at the point, or at one of the shifts beside it. Those that make the
 * displacement come before it has bent the normal, and so are apart from all others. */
typedef struct Site {
    uint32_t shift; /* 0, or 1 + twice a place in `widths` + an axis */
    bool displacing;
} Site;

typedef struct Lowering {
    const Shader *shader;
    Steps steps;
    uint32_t *known; /* for each operation and site, one more than the place in `results` of its outputs */
    ARRAY(Operand) results;
    float widths[LIMIT_SHADER_SHIFTS];
    uint32_t width_count;
    Error *error;
    bool failed; /* past a limit; the operands that it gives from then on mean nothing */
} Lowering;

Lowering lowering_new(const Shader *shader, Error *error);

/* Frees all but its steps. */
void lowering_end(Lowering *lowering);

/* One component of an operation's socket. */
Operand lower_input(Lowering *lowering, const ShaderOperation *operation, const char *name,
                    uint32_t component);

/* Adds a step for an operation that has no outputs to ask for. Returns it, until the next is added. */
Step *lower_effect(Lowering *lowering, const ShaderOperation *operation, Site site);

/* Likewise, for a step that has no operation, and those operands. */
Step *lowering_add_step(Lowering *lowering, NodeKind kind, const Operand *operands, uint32_t count);

/* The first output of such a step of a PURE kind, or the constant that it comes to. */
Operand lower_pure(Lowering *lowering, NodeKind kind, const Operand *operands, uint32_t count, bool flag);
