/* Reads a root and its assets into the structs of nodes.h, trusting none of it.
 *
 * All that table.h states is checked: kinds, ranges, lengths, required and reserved fields, and indices. What
 * one field implies for another is the caller's to check. Arrays and files are not read until they are asked
 * for, so that the caller can add up their sizes first, and skip those that it has decoded before. No type
 * can hold itself, which bounds the depth of nodes. Errors that the scene is to blame for are of kind
 * ERROR_INPUT, and name the place in it. */
#pragma once

#include "common/scene/format/nodes.h"
#include "common/scene/format/scene_input.h"

/* Some of a list's nodes that came from an asset of their own. */
typedef struct NodePack {
    Hash hash;
    const NodeType *type;
    size_t first, count; /* in the list */
} NodePack;

typedef struct NodeReader {
    SceneNode scene; /* after a failure only its name, which may be NULL, can be used */
    SceneInput input;
    ARRAY(NodePack) packs;
    ARRAY(void *) allocations; /* the nodes' lists and texts */
} NodeReader;

/* The root and the assets must outlive the reader. Close it whether or not this succeeds. */
bool node_reader_open(NodeReader *reader, Bytes root, AssetReader *read_asset, void *context, Error *error);
void node_reader_close(NodeReader *reader);

/* A checked copy of the elements, or NULL on failure. Floats are within LIMIT_MAGNITUDE, doubles are finite
 * and indices are in range. The array must not be empty. Free the copy. */
void *node_reader_array(NodeReader *reader, const NodeArray *array, Error *error);

bool node_reader_file(NodeReader *reader, const NodeAsset *file, Bytes *bytes, Error *error);
