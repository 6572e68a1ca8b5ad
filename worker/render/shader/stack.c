#include "worker/render/shader/stack.h"

typedef struct Stack {
    uint32_t *slots;
    ARRAY(uint32_t) vacant;
    uint32_t depth;
} Stack;

static void claim(Stack *stack, Operand operand) {
    if (!operand_is_constant(operand) && stack->slots[operand - OPERAND_SLOT] == SLOT_UNUSED)
        stack->slots[operand - OPERAND_SLOT] =
            stack->vacant.count ? stack->vacant.items[--stack->vacant.count] : ++stack->depth;
}

/* Going backward, a register takes a slot at its last reader and gives it up at its writer. A node reads all
 * its inputs before it writes, so an output may have the slot of one of them. */
uint32_t *stack_assign(const Steps *steps, uint32_t *depth) {
    Stack stack = {.slots = NEW_ARRAY(uint32_t, steps->producers.count)};
    for (size_t index = steps->steps.count; index--;) {
        const Step *step = &steps->steps.items[index];
        if (!step->is_live)
            continue;
        for (uint32_t i = 0; i < step->register_count; i++)
            if (stack.slots[step->first_register + i] != SLOT_UNUSED)
                ARRAY_PUSH(&stack.vacant, stack.slots[step->first_register + i]);
        claim(&stack, step->weight);
        for (uint32_t i = 0; i < step->operand_count; i++)
            claim(&stack, steps->operands.items[step->first_operand + i]);
    }
    free(stack.vacant.items);
    *depth = stack.depth;
    return stack.slots;
}
