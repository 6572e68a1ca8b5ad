/* Shader graphs, checked against the table of nodes. */
#include <string.h>

#include "common/scene/limits.h"
#include "common/scene/loading.h"

/* Of an operation's text, in bytes. Blender's names have at most 255. */
enum { MAX_TEXT = 1024 };

typedef struct ShaderLoading {
    Loading *loading;
    Error *error;
    Shader *shader;
    uint32_t *places;               /* among its operations, of each of the node's */
    uint32_t fallbacks[KIND_COUNT]; /* one more than the place of the operation that stands in for inputs */
    size_t table_numbers;
} ShaderLoading;

static bool load_link(const ShaderLoading *self, size_t operation, const InputNode *node, const Port *port,
                      ShaderInput *input) {
    if (port->kind > PORT_SHADER_INPUT)
        return error_set(self->error, ERROR_INPUT, "source: this input takes no link");
    if (node->source > operation)
        return error_set(self->error, ERROR_INPUT, "source: there are only %zu operations before this one",
                         operation);
    input->source = self->places[operation - node->source];
    NodeKind kind = self->shader->operations.items[input->source].kind;
    input->output = shader_kind_output(kind, node->output ? node->output : "");
    if (input->output == NO_INDEX)
        return error_set(self->error, ERROR_INPUT, "output: %s has none named \"%s\"",
                         SHADER_KINDS[kind].name, node->output ? node->output : "");
    uint32_t width = SHADER_KINDS[kind].ports[input->output].width;
    return width == port->width || (width == 1 && port->width == 3) ||
           error_set(self->error, ERROR_INPUT, "output: \"%s\" is of another type, and needs a conversion",
                     node->output);
}

static bool load_numbers(const ShaderLoading *self, const InputNode *node, const Port *port,
                         ShaderInput *input) {
    float *numbers = load_elements(self->loading, &node->numbers, port->width);
    if (!numbers)
        return false;
    memcpy(input->numbers, numbers, port->width * sizeof(float));
    free(numbers);
    return true;
}

static bool load_table(ShaderLoading *self, const InputNode *node, const Port *port, ShaderInput *input) {
    size_t count = node->numbers.count;
    self->table_numbers += count;
    if (self->table_numbers > LIMIT_SHADER_TABLE_NUMBERS)
        return error_set(self->error, ERROR_INPUT,
                         "numbers: they take the graph's tables past the limit of %d",
                         LIMIT_SHADER_TABLE_NUMBERS);
    if (count % port->width)
        return error_set(self->error, ERROR_INPUT, "numbers: %zu are not whole rows of %u", count,
                         port->width);
    input->index = count / port->width;
    return load_array(self->loading, &node->numbers, count, &input->table);
}

static bool load_choice(const ShaderLoading *self, const char *given, const Port *port, ShaderInput *input) {
    for (input->index = 0;; input->index++) {
        char *word = port_choice_word(port, input->index);
        if (!word)
            return error_set(self->error, ERROR_INPUT, "text: this version of Sheaf cannot render \"%s\"",
                             given);
        bool is_it = strcmp(word, given) == 0;
        free(word);
        if (is_it)
            return true;
    }
}

static bool load_text(const ShaderLoading *self, const char *given, ShaderInput *input) {
    if (strlen(given) > MAX_TEXT)
        return error_set(self->error, ERROR_INPUT, "text: it is longer than %d bytes", MAX_TEXT);
    input->text = string_copy(given);
    return true;
}

/* Whether it sets a field that its port has no use for. */
static bool has_stray_field(const InputNode *node, PortKind kind) {
    bool takes_numbers = kind == PORT_INPUT || kind == PORT_NUMBER || kind == PORT_FLAG || kind == PORT_TABLE;
    return (node->numbers.count && !takes_numbers) ||
           (node->text && kind != PORT_CHOICE && kind != PORT_TEXT) ||
           (node->image != NO_INDEX && kind != PORT_IMAGE) ||
           (node->object != NO_INDEX && kind != PORT_OBJECT);
}

static bool load_input(ShaderLoading *self, size_t operation, const InputNode *node, const Port *port,
                       ShaderInput *input) {
    if (has_stray_field(node, port->kind))
        return error_set(self->error, ERROR_INPUT, "it is given a value of the wrong kind");
    if (node->source)
        return load_link(self, operation, node, port, input);
    if (port->kind == PORT_IMAGE || port->kind == PORT_OBJECT)
        input->index = port->kind == PORT_IMAGE ? node->image : node->object;
    if (node->numbers.count)
        return port->kind == PORT_TABLE ? load_table(self, node, port, input)
                                        : load_numbers(self, node, port, input);
    if (node->text)
        return port->kind == PORT_CHOICE ? load_choice(self, node->text, port, input)
                                         : load_text(self, node->text, input);
    return true;
}

static ShaderOperation operation_of_defaults(NodeKind kind) {
    const ShaderKind *type = &SHADER_KINDS[kind];
    ShaderOperation operation = {kind, NEW_ARRAY(ShaderInput, type->port_count)};
    for (uint32_t i = 0; i < type->port_count; i++) {
        const Port *port = &type->ports[i];
        operation.inputs[i].source = NO_INDEX;
        operation.inputs[i].index = port->kind == PORT_IMAGE || port->kind == PORT_OBJECT ? NO_INDEX : 0;
        memcpy(operation.inputs[i].numbers, port->defaults, sizeof port->defaults);
    }
    return operation;
}

/* The pattern, with each `{name}` replaced by that text or choice. Free it. */
static char *attribute_name(const ShaderOperation *operation, const char *pattern) {
    char *name = string_copy("");
    for (const char *open; (open = strchr(pattern, '{')); pattern = strchr(open, '}') + 1) {
        char *field = string_format("%.*s", (int)strcspn(open + 1, "}"), open + 1), *before = name;
        uint32_t index = shader_kind_input(operation->kind, field);
        const Port *port = &SHADER_KINDS[operation->kind].ports[index];
        const ShaderInput *input = &operation->inputs[index];
        char *word = port->kind == PORT_CHOICE ? port_choice_word(port, input->index)
                                               : string_copy(input->text ? input->text : "");
        name = string_format("%s%.*s%s", before, (int)(open - pattern), pattern, word);
        free(word);
        free(before);
        free(field);
    }
    char *whole = string_format("%s%s", name, pattern);
    free(name);
    return whole;
}

/* The shader takes it over. Returns its place. */
static uint32_t add_operation(Shader *shader, ShaderOperation operation) {
    const ShaderKind *type = &SHADER_KINDS[operation.kind];
    for (uint32_t i = 0; i < type->port_count; i++)
        if (type->ports[i].kind == PORT_ATTRIBUTE)
            operation.inputs[i].text = attribute_name(&operation, type->ports[i].pattern);
    ARRAY_PUSH(&shader->operations, operation);
    return shader->operations.count - 1;
}

/* For an input that the scene has left out. */
static bool complete_input(ShaderLoading *self, const Port *port, ShaderInput *input) {
    if (port->kind == PORT_TABLE)
        return error_set(self->error, ERROR_INPUT, "inputs: \"%s\" is missing", port->name);
    if (port->kind != PORT_INPUT || !port->output)
        return true;
    if (!self->fallbacks[port->fallback])
        self->fallbacks[port->fallback] =
            1 + add_operation(self->shader, operation_of_defaults(port->fallback));
    input->source = self->fallbacks[port->fallback] - 1;
    input->output = shader_kind_output(port->fallback, port->output);
    return true;
}

static bool load_inputs(ShaderLoading *self, size_t index, const OperationNode *node,
                        ShaderOperation *operation) {
    const ShaderKind *type = &SHADER_KINDS[operation->kind];
    const InputNode **given = NEW_ARRAY(const InputNode *, type->port_count);
    bool loaded = true;
    for (size_t i = 0; loaded && i < node->inputs.count; i++) {
        const InputNode *input = &node->inputs.items[i];
        uint32_t port = shader_kind_input(operation->kind, input->name);
        if (port == NO_INDEX)
            loaded = error_set(self->error, ERROR_INPUT,
                               "this version of Sheaf cannot render that input of %s", type->name);
        else if (given[port])
            loaded = error_set(self->error, ERROR_INPUT, "name: an earlier input has the same one");
        else
            loaded =
                load_input(self, index, given[port] = input, &type->ports[port], &operation->inputs[port]);
        if (!loaded)
            node_error_at(self->error, "inputs", i, input->name);
    }
    for (uint32_t port = 0; loaded && port < type->port_count; port++)
        if (!given[port] || (!given[port]->source && !given[port]->numbers.count))
            loaded = complete_input(self, &type->ports[port], &operation->inputs[port]);
    free((void *)given);
    return loaded;
}

static bool load_operation(ShaderLoading *self, size_t index, const OperationNode *node) {
    NodeKind kind = shader_kind_named(node->kind);
    if (kind == KIND_COUNT)
        return error_set(self->error, ERROR_INPUT, "kind: this version of Sheaf cannot render \"%s\"",
                         node->kind);
    if (!load_spend(self->loading, SHADER_KINDS[kind].port_count * sizeof(ShaderInput)))
        return false;
    ShaderOperation operation = operation_of_defaults(kind);
    bool loaded = load_inputs(self, index, node, &operation);
    if (!loaded)
        for (uint32_t i = 0; i < SHADER_KINDS[kind].port_count; i++)
            operation.inputs[i].index = 0; /* a refused choice has no word for an attribute's name */
    self->places[index] = add_operation(self->shader, operation);
    return loaded;
}

static bool is_output(NodeKind kind) {
    return kind == KIND_material_output || kind == KIND_world_output || kind == KIND_light_output;
}

static bool load_shader(Loading *loading, const ShaderNode *node, Shader *shader) {
    size_t count = node->operations.count;
    if (count > LIMIT_SHADER_OPERATIONS)
        return error_set(loading->error, ERROR_INPUT, "operations: there are %zu; the limit is %d", count,
                         LIMIT_SHADER_OPERATIONS);
    shader->name = node->name ? load_name(node->name) : NULL;
    ShaderLoading self = {loading, loading->error, shader, .places = NEW_ARRAY(uint32_t, count)};
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load_operation(&self, i, &node->operations.items[i]) ||
                 node_error_at(loading->error, "operations", i, node->operations.items[i].name);
    free(self.places);
    return loaded && (is_output(shader_output(shader)) ||
                      error_set(loading->error, ERROR_INPUT, "operations: the last must be an output"));
}

bool load_shaders(Loading *loading) {
    Scene *scene = loading->scene;
    const ShaderNode *nodes = loading->nodes->shaders.items;
    if (!load_spend(loading, loading->nodes->shaders.count * sizeof(Shader)))
        return false;
    scene->shader_count = loading->nodes->shaders.count;
    scene->shaders = NEW_ARRAY(Shader, scene->shader_count);
    for (size_t i = 0; i < scene->shader_count; i++)
        if (!load_shader(loading, &nodes[i], &scene->shaders[i]))
            return node_error_at(loading->error, "shaders", i, nodes[i].name);
    return true;
}
