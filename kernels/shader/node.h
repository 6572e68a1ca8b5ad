/* What the function of a node is written with. For the rows of a node `kind`,
 *
 *     NODE_FUNCTION(kind) { ... }
 *
 * has `in`, with a member for each input and option, and `out`, with one for each output, which starts as 0.
 * `in->wants_NAME` tells whether anything reads that output, and `in->weight` is a closure's weight in the
 * mix. Unless it is PURE, it may also use `point` and `kg`. */
#pragma once

#include "kernels/shader/point.h"

typedef float Socket_FLOAT;
typedef float3 Socket_VECTOR;
typedef float3 Socket_COLOR;

/* It has at least one row. */
typedef struct ShaderTable {
    GLOBAL const float *numbers;
    uint32_t rows;
} ShaderTable;

#define CHOICE(kind, name, rest...) enum { rest };
#include "kernels/shader/nodes.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define NODE(kind, rest...)        \
    typedef struct Inputs_##kind { \
        float weight;
#define END(kind) \
    }             \
    Inputs_##kind;
#define INPUT(kind, name, type, rest...) Socket_##type name;
#define INPUT_OR(kind, name, type, rest...) Socket_##type name;
#define SHIFTED(kind, name, input, type, rest...) Socket_##type name;
#define NUMBER(kind, name, rest...) float name;
#define FLAG(kind, name, rest...) bool name;
#define CHOICE(kind, name, rest...) uint32_t name;
#define TABLE(kind, name, rest...) ShaderTable name;
#define IMAGE(kind, name) GLOBAL const ShaderImage *name; /* null for none */
#define OBJECT(kind, name) uint32_t name;                 /* for shader_instance(), or NO_INDEX */
#define ATTRIBUTE(kind, name, rest...) uint32_t name;     /* for point_attribute() */
#define OUTPUT(kind, name, type) bool wants_##name;
#include "kernels/shader/nodes.h"

/* C has no empty struct. */
#define NODE(kind, rest...)         \
    typedef struct Outputs_##kind { \
        float unused;
#define END(kind) \
    }             \
    Outputs_##kind;
#define OUTPUT(kind, name, type) Socket_##type name;
#include "kernels/shader/nodes.h"
/* NOLINTEND(bugprone-macro-parentheses) */

#define MAYBE_UNUSED __attribute__((unused))

#define NODE_FUNCTION(kind)                                                                        \
    INLINE void node_##kind(MAYBE_UNUSED const KernelGlobals *kg, MAYBE_UNUSED ShaderPoint *point, \
                            MAYBE_UNUSED const Inputs_##kind *in, MAYBE_UNUSED Outputs_##kind *out)
