/* clang-format off */
/* The one table of shader nodes. docs/shaders.md explains graphs, and how to add a node.
 *
 * It gives the checks of a scene's graphs, the host's compiler, the structs that a node's function takes, the
 * interpreter's dispatch and, through python/generate.py, the Python table that the export from Blender
 * trusts. Whoever includes it first defines the macros of the rows that it cares about. Each row ends its
 * line.
 *
 * Each family of nodes has a file of rows, listed below, and a file of functions, listed in functions.h. A
 * node is these rows, its outputs last, with Blender's names in lower snake case:
 *
 *     NODE(kind, BlenderType, role, group) ... END(kind)
 *
 *     INPUT(kind, name, type, defaults...)      a link or a constant. `type` is FLOAT, VECTOR or COLOR
 *     INPUT_OR(kind, name, type, other, output) likewise, but by default that output of another kind of node
 *     SHADER_INPUT(kind, name)                  a link from a closure
 *     NUMBER(kind, name, default)               a constant
 *     FLAG(kind, name, default)                 0 or 1
 *     CHOICE(kind, name, constants...)          a word: what follows a constant's first underscore, in lower
 *                                               case. The row declares the constants; the first is the default
 *     TABLE(kind, name, width)                  rows of `width` numbers, such as a ramp's samples
 *     IMAGE(kind, name)                         one of the scene's images, or none
 *     OBJECT(kind, name)                        one of the scene's objects, or none
 *     TEXT(kind, name)                          a part of an attribute's name
 *     ATTRIBUTE(kind, name, pattern, output)    the attribute that `output` needs, or that `any` does. In its
 *                                               name, `{name}` stands for a TEXT or a CHOICE of the node
 *     SHIFTED(kind, name, input, type, width, axis)
 *                                               `input` again, at a point that lies the NUMBER `width` of a
 *                                               pixel's footprint away, along axis 0 or 1
 *     INPUT_NEEDS(kind, name, group)            the node needs `group` too, unless that FLOAT is always 0
 *     CHOICE_NEEDS(kind, name, constant, group) likewise, where that choice is made
 *     OUTPUT(kind, name, type)
 *     SHADER_OUTPUT(kind, name)
 *
 * `BlenderType` is what follows "ShaderNode" in its bl_idname, or None. `role` is one of:
 *
 *     PURE      its outputs depend on its inputs alone, so the host works it out where they are constants
 *     POINT     it also reads the shading point or the scene
 *     CLOSURE   it adds to the surface's closures
 *     WIRING    the compiler turns it into other nodes, and it has no function
 *
 * `group` is a FEATURE_ of kernels/launch.h. A program holds only the groups that its frame uses: GRAPHS is
 * in all of them, and the others are for nodes that cost much time to compile or many registers. */

#ifndef NODE
#define NODE(rest...)
#endif
#ifndef END
#define END(rest...)
#endif
#ifndef INPUT
#define INPUT(rest...)
#endif
#ifndef INPUT_OR
#define INPUT_OR(rest...)
#endif
#ifndef SHADER_INPUT
#define SHADER_INPUT(rest...)
#endif
#ifndef NUMBER
#define NUMBER(rest...)
#endif
#ifndef FLAG
#define FLAG(rest...)
#endif
#ifndef CHOICE
#define CHOICE(rest...)
#endif
#ifndef TABLE
#define TABLE(rest...)
#endif
#ifndef IMAGE
#define IMAGE(rest...)
#endif
#ifndef OBJECT
#define OBJECT(rest...)
#endif
#ifndef TEXT
#define TEXT(rest...)
#endif
#ifndef ATTRIBUTE
#define ATTRIBUTE(rest...)
#endif
#ifndef SHIFTED
#define SHIFTED(rest...)
#endif
#ifndef INPUT_NEEDS
#define INPUT_NEEDS(rest...)
#endif
#ifndef CHOICE_NEEDS
#define CHOICE_NEEDS(rest...)
#endif
#ifndef OUTPUT
#define OUTPUT(rest...)
#endif
#ifndef SHADER_OUTPUT
#define SHADER_OUTPUT(rest...)
#endif

#include "kernels/shader/nodes/attributes_rows.h"
#include "kernels/shader/nodes/bsdfs_rows.h"
#include "kernels/shader/nodes/colours_rows.h"
#include "kernels/shader/nodes/conversions_rows.h"
#include "kernels/shader/nodes/emitters_rows.h"
#include "kernels/shader/nodes/geometry_rows.h"
#include "kernels/shader/nodes/grids_rows.h"
#include "kernels/shader/nodes/hair_rows.h"
#include "kernels/shader/nodes/image_rows.h"
#include "kernels/shader/nodes/light_rows.h"
#include "kernels/shader/nodes/math_rows.h"
#include "kernels/shader/nodes/mix_rows.h"
#include "kernels/shader/nodes/normals_rows.h"
#include "kernels/shader/nodes/probes_rows.h"
#include "kernels/shader/nodes/ramps_rows.h"
#include "kernels/shader/nodes/surface_rows.h"
#include "kernels/shader/nodes/textures_rows.h"
#include "kernels/shader/nodes/vectors_rows.h"
#include "kernels/shader/nodes/volumes_rows.h"

#undef NODE
#undef END
#undef INPUT
#undef INPUT_OR
#undef SHADER_INPUT
#undef NUMBER
#undef FLAG
#undef CHOICE
#undef TABLE
#undef IMAGE
#undef OBJECT
#undef TEXT
#undef ATTRIBUTE
#undef SHIFTED
#undef INPUT_NEEDS
#undef CHOICE_NEEDS
#undef OUTPUT
#undef SHADER_OUTPUT
