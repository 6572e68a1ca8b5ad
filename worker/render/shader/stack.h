/* Gives each register a slot of the interpreter's stack, from the step that writes it to the last that reads
 * it. */
#pragma once

#include "worker/render/shader/steps.h"

/* A slot for each register, or SLOT_UNUSED where no live step reads it. `depth` is the highest. Free them. */
uint32_t *stack_assign(const Steps *steps, uint32_t *depth);

/* Moves the closures behind all patterns, if the usual stack has room for that and the pattern stage can hand
 * on all that they read. Sets `handed` to the highest slot of those. Steps.producers means nothing
 * afterwards. */
bool stack_put_closures_last(Steps *steps, uint32_t *handed);

static inline Operand operand_in_stack(Operand operand, const uint32_t *slots) {
    return operand_is_constant(operand) ? operand : OPERAND_SLOT + slots[operand - OPERAND_SLOT];
}
