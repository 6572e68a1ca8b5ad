/* Reads a root and its assets into the structs of nodes.h, trusting none of it.
 *
 * All that table.h states is checked: kinds, ranges, lengths, required and reserved fields, and indices. What
 * one field implies for another is the caller's to check. Arrays are left where they lie until they are asked
 * for, so that the caller can add up their sizes first. No type can hold itself, which bounds the depth of
 * nodes. Errors that the scene is to blame for are of kind ERROR_INPUT, and name the place in it. */
#pragma once

#include "common/scene/format/nodes.h"
#include "common/scene/format/scene_input.h"

typedef struct NodeReader {
    SceneNode scene; /* after a failure only its name, which may be NULL, can be used */
    SceneInput input;
    ARRAY(void *) allocations; /* the nodes' lists and texts */
} NodeReader;

/* The root and the assets must outlive the reader. Close it whether or not this succeeds. */
bool node_reader_open(NodeReader *reader, Bytes root, AssetReader *read_asset, void *context, Error *error);
void node_reader_close(NodeReader *reader);

/* A checked copy of the elements, or NULL on failure. Floats are within LIMIT_MAGNITUDE, doubles are finite
 * and indices are in range. The array must not be empty. Free the copy. */
void *node_reader_array(NodeReader *reader, const NodeArray *array, Error *error);
