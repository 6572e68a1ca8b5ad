#include "worker/render/shader/values.h"

#include "worker/render/shader/encode.h"

enum { SITE_COUNT = 2 * (1 + 2 * LIMIT_SHADER_SHIFTS) };

/* No node has more operands, or more numbers in its outputs. */
enum { MAX_OPERANDS = 96 };

/* An operation has a step at each site at the most, but an operand has only so many bits for a register. */
enum { MAX_REGISTERS = UINT32_MAX - OPERAND_SLOT - MAX_OPERANDS };

Lowering lowering_new(const Shader *shader, Error *error) {
    return (Lowering){shader, .known = NEW_ARRAY(uint32_t, shader->operations.count * SITE_COUNT),
                      .error = error};
}

void lowering_end(Lowering *lowering) {
    free(lowering->known);
    free(lowering->results.items);
}

Step *lowering_add_step(Lowering *lowering, NodeKind kind, const Operand *operands, uint32_t count) {
    Steps *steps = &lowering->steps;
    Step step = {kind,
                 .first_operand = steps->operands.count,
                 .operand_count = count,
                 .first_register = steps->producers.count,
                 .register_count = kind_register_count(kind),
                 .scope = NO_INDEX};
    if (step.first_register > MAX_REGISTERS && !lowering->failed)
        lowering->failed = !error_set(lowering->error, ERROR_INPUT, "its bumps make it too large");
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(&steps->operands, operands[i]);
    for (uint32_t i = 0; i < step.register_count; i++)
        ARRAY_PUSH(&steps->producers, steps->steps.count);
    ARRAY_PUSH(&steps->steps, step);
    return &steps->steps.items[steps->steps.count - 1];
}

/* Gives the outputs of the last step a place in `results`, and takes the step back where they are constants.
 */
static uint32_t finish_step(Lowering *lowering) {
    Steps *steps = &lowering->steps;
    const Step *step = &steps->steps.items[steps->steps.count - 1];
    bool folds = SHADER_KINDS[step->kind].role == ROLE_PURE;
    for (uint32_t i = 0; i < step->operand_count; i++)
        folds &= operand_is_constant(steps->operands.items[step->first_operand + i]);
    float values[MAX_OPERANDS];
    if (folds)
        step_fold(steps, step, values);
    uint32_t place = lowering->results.count;
    for (uint32_t i = 0; i < step->register_count; i++)
        ARRAY_PUSH(&lowering->results,
                   folds ? operand_of(values[i]) : OPERAND_SLOT + step->first_register + i);
    if (folds) {
        steps->operands.count = step->first_operand;
        steps->producers.count = step->first_register;
        steps->steps.count--;
    }
    return place;
}

Operand lower_pure(Lowering *lowering, NodeKind kind, const Operand *operands, uint32_t count, bool flag) {
    lowering_add_step(lowering, kind, operands, count)->flag = flag;
    uint32_t place = finish_step(lowering);
    return lowering->results.items[place];
}

static Site shifted_site(Lowering *lowering, Site site, float width, uint32_t axis) {
    uint32_t index = 0;
    while (index < lowering->width_count && lowering->widths[index] != width)
        index++;
    if (index == LIMIT_SHADER_SHIFTS) {
        lowering->failed =
            !error_set(lowering->error, ERROR_INPUT, "its bumps have more than %d different filter widths",
                       LIMIT_SHADER_SHIFTS);
        return site;
    }
    if (index == lowering->width_count)
        lowering->widths[lowering->width_count++] = width;
    return (Site){1 + 2 * index + axis, site.displacing};
}

/* An operation reads only earlier ones, so the recursion is no deeper than a graph is long. */
/* NOLINTBEGIN(misc-no-recursion) */

static Operand lower_component(Lowering *lowering, const ShaderInput *input, Site site, uint32_t component) {
    if (input->source == NO_INDEX || lowering->failed)
        return operand_of(input->numbers[component]);
    const ShaderOperation *source = &lowering->shader->operations.items[input->source];
    uint32_t *known =
        &lowering->known[(size_t)input->source * SITE_COUNT + (size_t)2 * site.shift + site.displacing];
    if (!*known) {
        lower_effect(lowering, source, site);
        *known = 1 + finish_step(lowering);
    }
    bool is_number = SHADER_KINDS[source->kind].ports[input->output].width == 1;
    return lowering->results
        .items[*known - 1 + port_offset(source->kind, input->output) + (is_number ? 0 : component)];
}

/* Most BSDFs are isotropic, and then the default tangent would cost every triangle an attribute for nothing.
 */
static bool is_idle_tangent(Lowering *lowering, const ShaderOperation *operation, const Port *port) {
    if (SHADER_KINDS[operation->kind].role != ROLE_CLOSURE || strcmp(port->name, "tangent") != 0)
        return false;
    uint32_t amount = shader_kind_input(
        operation->kind, operation->kind == KIND_principled_bsdf ? "anisotropic" : "anisotropy");
    return amount != NO_INDEX &&
           operand_equals(lower_component(lowering, &operation->inputs[amount], (Site){0}, 0), 0);
}

/* A closure takes a normal of no length for the surface's own, so most need no pattern to give it that. */
static bool is_own_normal(const Lowering *lowering, const ShaderOperation *operation, const Port *port,
                          const ShaderInput *input) {
    return SHADER_KINDS[operation->kind].role == ROLE_CLOSURE && input->source != NO_INDEX &&
           (strcmp(port->name, "normal") == 0 || strcmp(port->name, "coat_normal") == 0) &&
           lowering->shader->operations.items[input->source].kind == KIND_geometry &&
           input->output == shader_kind_output(KIND_geometry, "normal");
}

Step *lower_effect(Lowering *lowering, const ShaderOperation *operation, Site site) {
    const ShaderKind *kind = &SHADER_KINDS[operation->kind];
    Operand operands[MAX_OPERANDS];
    uint32_t count = 0;
    for (uint32_t index = 0; index < kind->port_count; index++) {
        const Port *port = &kind->ports[index];
        const ShaderInput *input = &operation->inputs[index];
        Site from = site;
        if (port->kind == PORT_SHIFTED) {
            input = operation_input(operation, port->shifted);
            from = shifted_site(lowering, site, operation_input(operation, port->shift_width)->numbers[0],
                                port->axis);
        } else if (port->kind != PORT_INPUT) {
            continue;
        }
        bool is_idle =
            is_idle_tangent(lowering, operation, port) || is_own_normal(lowering, operation, port, input);
        for (uint32_t component = 0; component < port->width; component++)
            operands[count++] = is_idle ? operand_of(0) : lower_component(lowering, input, from, component);
    }
    Step *step = lowering_add_step(lowering, operation->kind, operands, count);
    step->inputs = operation->inputs;
    if (site.shift)
        step->shift[(site.shift - 1) % 2] = lowering->widths[(site.shift - 1) / 2];
    return step;
}

/* NOLINTEND(misc-no-recursion) */

Operand lower_input(Lowering *lowering, const ShaderOperation *operation, const char *name,
                    uint32_t component) {
    return lower_component(lowering, operation_input(operation, name), (Site){0}, component);
}
