#include "worker/render/shader/closure_tree.h"

#include "worker/render/shader/values.h"

/* A link from a closure to the operation `user`. `next` is the closure's next link, or NO_INDEX. */
typedef struct Link {
    uint32_t user, next;
    bool is_second; /* of the user's shader inputs */
} Link;

/* What is known of an operation that leads to the output through shader sockets. */
typedef struct Branch {
    uint32_t first_link; /* NO_INDEX for any other operation */
    uint32_t dominator;  /* the last operation on all ways from the output to it */
    bool is_weighed;
    Operand weight;
} Branch;

typedef struct Tree {
    Lowering lowering;
    const ShaderOperation *operations;
    uint32_t output;
    const char *root; /* the input of the output that the program is of */
    Branch *branches;
    ARRAY(Link) links;
} Tree;

/* A dominator comes later in the graph (Cooper, Harvey and Kennedy 2001, "A simple, fast dominance
 * algorithm"). */
static uint32_t common_dominator(const Tree *tree, uint32_t a, uint32_t b) {
    if (a == NO_INDEX)
        return b;
    while (a != b) {
        uint32_t *earlier = a < b ? &a : &b;
        *earlier = tree->branches[*earlier].dominator;
    }
    return a;
}

static bool is_reached(const Tree *tree, uint32_t index) {
    return index == tree->output || tree->branches[index].first_link != NO_INDEX;
}

static void link_inputs(Tree *tree, uint32_t user) {
    const ShaderOperation *operation = &tree->operations[user];
    const ShaderKind *kind = &SHADER_KINDS[operation->kind];
    for (uint32_t port = 0, seen = 0; port < kind->port_count; port++) {
        if (kind->ports[port].kind != PORT_SHADER_INPUT ||
            (user == tree->output && strcmp(kind->ports[port].name, tree->root) != 0))
            continue;
        bool is_second = seen++ > 0;
        if (operation->inputs[port].source == NO_INDEX)
            continue;
        Branch *branch = &tree->branches[operation->inputs[port].source];
        ARRAY_PUSH(&tree->links, (Link){user, branch->first_link, is_second});
        branch->first_link = tree->links.count - 1;
        branch->dominator = common_dominator(tree, branch->dominator, user);
    }
}

static void find_branches(Tree *tree) {
    for (uint32_t index = 0; index < tree->output; index++)
        tree->branches[index] = (Branch){NO_INDEX, .dominator = NO_INDEX};
    tree->branches[tree->output] = (Branch){NO_INDEX, tree->output, true, operand_of(1)};
    for (uint32_t index = tree->output + 1; index--;)
        if (is_reached(tree, index))
            link_inputs(tree, index);
}

static void place_step(Step *step, uint32_t scope, Operand weight) {
    step->is_placed = true;
    step->scope = scope;
    step->weight = weight;
}

/* `total`, plus `fac` of the weight of the operation `whole` or the rest of it. The step for that always
 * runs, so that every weight can be read. */
static Operand add_share(Tree *tree, Operand total, uint32_t whole, Operand fac, bool complement) {
    Operand weight = tree->branches[whole].weight;
    if (operand_is_constant(fac) && (complement ? operand_constant(fac) >= 1 : operand_constant(fac) <= 0))
        return total;
    if (operand_equals(total, 0) && operand_equals(fac, complement ? 0 : 1))
        return weight;
    Steps *steps = &tree->lowering.steps;
    Operand sum =
        lower_pure(&tree->lowering, KIND_closure_weight, (Operand[]){total, weight, fac}, 3, complement);
    if (!operand_is_constant(sum))
        place_step(&steps->steps.items[steps->steps.count - 1], whole, operand_of(1));
    return sum;
}

static Operand weigh(Tree *tree,
                     uint32_t index) { /* NOLINT(misc-no-recursion): no deeper than the graph is long */
    Branch *branch = &tree->branches[index];
    if (branch->is_weighed)
        return branch->weight;
    Operand total = operand_of(0);
    for (uint32_t next = branch->first_link; next != NO_INDEX; next = tree->links.items[next].next) {
        Link link = tree->links.items[next];
        const ShaderOperation *user = &tree->operations[link.user];
        if (operand_equals(weigh(tree, link.user), 0))
            continue;
        bool mixes = user->kind == KIND_mix_shader;
        total = add_share(tree, total, link.user,
                          mixes ? lower_input(&tree->lowering, user, "fac", 0) : operand_of(1),
                          mixes && !link.is_second);
    }
    branch->is_weighed = true;
    return branch->weight = total;
}

static void add_closure(Step *step, uint32_t index, Operand weight) {
    place_step(step, index, weight);
    step->is_live = !operand_equals(weight, 0);
}

static bool is_zero(Tree *tree, const ShaderOperation *operation, const char *name, uint32_t width) {
    bool zero = true;
    for (uint32_t component = 0; component < width; component++)
        zero &= operand_equals(lower_input(&tree->lowering, operation, name, component), 0);
    return zero;
}

static void add_principled_transparency(Tree *tree, uint32_t index) {
    Operand alpha = lower_input(&tree->lowering, &tree->operations[index], "alpha", 0), one = operand_of(1);
    Operand weight = add_share(tree, operand_of(0), index, alpha, true);
    add_closure(lowering_add_step(&tree->lowering, KIND_transparent_bsdf, (Operand[]){one, one, one}, 3),
                index, weight);
}

/* Only a coat or a sheen makes its emission depend on more than three inputs. */
static void add_principled_emission(Tree *tree, uint32_t index) {
    Lowering *lowering = &tree->lowering;
    const ShaderOperation *node = &tree->operations[index];
    if (is_zero(tree, node, "emission_strength", 1) || is_zero(tree, node, "emission_color", 3))
        return;
    if (!is_zero(tree, node, "coat_weight", 1) || !is_zero(tree, node, "sheen_weight", 1)) {
        add_closure(lower_effect(lowering, node, (Site){0}), index, tree->branches[index].weight);
        return;
    }
    Operand operands[4];
    for (uint32_t component = 0; component < 3; component++)
        operands[component] = lower_input(lowering, node, "emission_color", component);
    operands[3] = lower_input(lowering, node, "emission_strength", 0);
    Operand weight = add_share(tree, operand_of(0), index, lower_input(lowering, node, "alpha", 0), false);
    add_closure(lowering_add_step(lowering, KIND_emission, operands, 4), index, weight);
}

static void lower_closure(Tree *tree, uint32_t index, ShaderProgram program) {
    const ShaderOperation *operation = &tree->operations[index];
    bool is_principled = operation->kind == KIND_principled_bsdf && program != PROGRAM_VOLUME;
    if ((!is_principled && !PROGRAM_HOLDS(program, operation->kind)) || operand_equals(weigh(tree, index), 0))
        return;
    if (is_principled && program == PROGRAM_SHADOW)
        add_principled_transparency(tree, index);
    else if (is_principled && program == PROGRAM_EMISSION)
        add_principled_emission(tree, index);
    else
        add_closure(lower_effect(&tree->lowering, operation, (Site){0}), index, tree->branches[index].weight);
}

static void mark_needed(Tree *tree, Operand operand, uint32_t scope) {
    if (operand_is_constant(operand))
        return;
    Steps *steps = &tree->lowering.steps;
    Step *producer = &steps->steps.items[steps->producers.items[operand - OPERAND_SLOT]];
    producer->is_live = true;
    if (!producer->is_placed)
        producer->scope = common_dominator(tree, producer->scope, scope);
}

/* A value is first asked for under a closure that has been weighed, and so has every operation above that. So
 * the weight of its scope is ready before its step. */
static void mark_live_steps(Tree *tree) {
    Steps *steps = &tree->lowering.steps;
    for (size_t index = steps->steps.count; index--;) {
        Step *step = &steps->steps.items[index];
        if (!step->is_live)
            continue;
        if (!step->is_placed)
            step->weight = tree->branches[step->scope].weight;
        mark_needed(tree, step->weight, step->scope);
        for (uint32_t i = 0; i < step->operand_count; i++)
            mark_needed(tree, steps->operands.items[step->first_operand + i], step->scope);
    }
}

bool shader_steps(const Shader *shader, ShaderProgram program, Steps *steps, Error *error) {
    uint32_t count = shader->operations.count;
    Tree tree = {lowering_new(shader, error), shader->operations.items, count - 1,
                 program == PROGRAM_VOLUME ? "volume" : "surface", .branches = NEW_ARRAY(Branch, count)};
    find_branches(&tree);
    const ShaderOperation *output = &tree.operations[tree.output];
    if (program == PROGRAM_SURFACE && operation_input(output, "displacement")->source != NO_INDEX)
        add_closure(lower_effect(&tree.lowering, output, (Site){.displacing = true}), tree.output,
                    operand_of(1));
    for (uint32_t index = 0; index < tree.output; index++)
        if (is_reached(&tree, index) && SHADER_KINDS[tree.operations[index].kind].role == ROLE_CLOSURE)
            lower_closure(&tree, index, program);
    bool lowered = !tree.lowering.failed;
    if (lowered)
        mark_live_steps(&tree);
    *steps = tree.lowering.steps;
    lowering_end(&tree.lowering);
    free(tree.branches);
    free(tree.links.items);
    return lowered;
}
