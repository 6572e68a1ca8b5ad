/* The table of kernels/shader/nodes.h as data, for the code that checks and compiles any node. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/shader/kinds.h"

typedef enum PortKind {
    PORT_INPUT, /* also INPUT_OR */
    PORT_SHADER_INPUT,
    PORT_NUMBER,
    PORT_FLAG,
    PORT_CHOICE,
    PORT_TABLE,
    PORT_IMAGE,
    PORT_OBJECT,
    PORT_TEXT,
    PORT_ATTRIBUTE, /* a scene gives none from here on */
    PORT_SHIFTED,
    PORT_OUTPUT,
    PORT_SHADER_OUTPUT,
} PortKind;

/* One row of a node. The members that its kind of row does not have are 0. */
typedef struct Port {
    PortKind kind;
    const char *name;
    uint32_t width; /* of a socket, or of a table's rows */
    float defaults[3];
    NodeKind fallback;
    const char *output;  /* of the fallback; or the one that needs an attribute */
    const char *choices; /* the constants, with commas between them */
    const char *pattern;
    const char *shifted, *shift_width;
    uint32_t axis;
} Port;

typedef enum NodeRole { ROLE_PURE, ROLE_POINT, ROLE_CLOSURE, ROLE_WIRING } NodeRole;

typedef struct ShaderKind {
    const char *name;
    NodeRole role;
    const Port *ports;
    uint32_t port_count;
} ShaderKind;

extern const ShaderKind SHADER_KINDS[KIND_COUNT];

/* KIND_COUNT where there is none of that name. */
NodeKind shader_kind_named(const char *name);

/* These give a place among its ports, or UINT32_MAX. Inputs are all the ports that a scene can give. */
uint32_t shader_kind_input(NodeKind kind, const char *name);
uint32_t shader_kind_output(NodeKind kind, const char *name);

/* The word that stands for a choice's constant, or NULL past the last. Free it. */
char *port_choice_word(const Port *port, uint32_t choice);
