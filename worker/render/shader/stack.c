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

static void append_steps(Steps *ordered, const Steps *steps, bool closures) {
    for (const Step *step = steps->steps.items; step < steps->steps.items + steps->steps.count; step++)
        if (step->is_live && step_is_closure(step) == closures)
            ARRAY_PUSH(&ordered->steps, *step);
}

static uint32_t depth_of(const Steps *steps) {
    uint32_t depth;
    free(stack_assign(steps, &depth));
    return depth;
}

/* Closures write nothing, so as the last steps they take the lowest slots, and just those that they would
 * take with no others. */
bool stack_put_closures_last(Steps *steps, uint32_t *handed) {
    Steps ordered = {.operands = steps->operands, .producers = steps->producers};
    append_steps(&ordered, steps, true);
    *handed = depth_of(&ordered);
    ordered.steps.count = 0;
    append_steps(&ordered, steps, false);
    append_steps(&ordered, steps, true);
    bool fits = *handed < SHADER_STACK_HANDED && depth_of(&ordered) < SHADER_STACK_USUAL;
    free(fits ? steps->steps.items : ordered.steps.items);
    if (fits)
        *steps = ordered;
    return fits;
}
