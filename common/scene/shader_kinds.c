#include "common/scene/shader_kinds.h"

#include <string.h>

#include "common/base/memory.h"

enum { WIDTH_FLOAT = 1, WIDTH_VECTOR = 3, WIDTH_COLOR = 3 };

#define NODE(kind, ...) static const Port PORTS_##kind[] = {
#define END(kind) \
    }             \
    ;
#define INPUT(kind, name, type, ...) {PORT_INPUT, #name, WIDTH_##type, .defaults = {__VA_ARGS__}},
#define INPUT_OR(kind, name, type, other, socket) \
    {PORT_INPUT, #name, WIDTH_##type, .fallback = KIND_##other, .output = #socket},
#define SHADER_INPUT(kind, name) {PORT_SHADER_INPUT, #name, .width = 0},
#define NUMBER(kind, name, value) {PORT_NUMBER, #name, 1, .defaults = {value}},
#define FLAG(kind, name, value) {PORT_FLAG, #name, 1, .defaults = {value}},
#define CHOICE(kind, name, ...) {PORT_CHOICE, #name, .choices = #__VA_ARGS__},
#define TABLE(kind, name, columns) {PORT_TABLE, #name, .width = (columns)},
#define IMAGE(kind, name) {PORT_IMAGE, #name, .width = 0},
#define OBJECT(kind, name) {PORT_OBJECT, #name, .width = 0},
#define TEXT(kind, name) {PORT_TEXT, #name, .width = 0},
#define ATTRIBUTE(kind, name, text, socket) {PORT_ATTRIBUTE, #name, .pattern = (text), .output = #socket},
#define SHIFTED(kind, name, input, type, width, along) \
    {PORT_SHIFTED, #name, WIDTH_##type, .shifted = #input, .shift_width = #width, .axis = (along)},
#define OUTPUT(kind, name, type) {PORT_OUTPUT, #name, .width = WIDTH_##type},
#define SHADER_OUTPUT(kind, name) {PORT_SHADER_OUTPUT, #name, .width = 0},
#include "kernels/shader/nodes.h"

#define NODE(kind, blender_type, role, group) {#kind, ROLE_##role, PORTS_##kind, COUNT_OF(PORTS_##kind)},
const ShaderKind SHADER_KINDS[KIND_COUNT] = {
#include "kernels/shader/nodes.h"
};

NodeKind shader_kind_named(const char *name) {
    NodeKind kind = 0;
    while (kind < KIND_COUNT && strcmp(SHADER_KINDS[kind].name, name) != 0)
        kind++;
    return kind;
}

static uint32_t find_port(NodeKind kind, const char *name, PortKind first, PortKind last) {
    const Port *ports = SHADER_KINDS[kind].ports;
    for (uint32_t i = 0; i < SHADER_KINDS[kind].port_count; i++)
        if (ports[i].kind >= first && ports[i].kind <= last && strcmp(ports[i].name, name) == 0)
            return i;
    return UINT32_MAX;
}

uint32_t shader_kind_input(NodeKind kind, const char *name) {
    return find_port(kind, name, PORT_INPUT, PORT_TEXT);
}

uint32_t shader_kind_output(NodeKind kind, const char *name) {
    return find_port(kind, name, PORT_OUTPUT, PORT_SHADER_OUTPUT);
}

char *port_choice_word(const Port *port, uint32_t choice) {
    const char *constant = port->choices;
    for (; constant && choice; choice--)
        constant = strchr(constant + 1, ',');
    if (!constant)
        return NULL;
    const char *start = strchr(constant, '_') + 1;
    char *word = string_format("%.*s", (int)strcspn(start, ","), start);
    for (char *letter = word; *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    return word;
}
