/* A constant for each node of the table, such as KIND_image_texture. C and OpenCL C both include this file.
 */
#pragma once

#define NODE(kind, rest...) KIND_##kind,
typedef enum NodeKind {
#include "kernels/shader/nodes.h"
    KIND_COUNT
} NodeKind;
