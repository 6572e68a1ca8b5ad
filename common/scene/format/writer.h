/* Turns the structs of nodes.h into a root and its assets. The same nodes always give the same assets.
 *
 * It checks nothing: load the result to have it checked. Each node is encoded as it is added, so the caller
 * need hold only one at a time. */
#pragma once

#include "common/scene/format/nodes.h"

/* The assets of one root, which is the first. Each hash is there once. Start from {0}. */
typedef struct WrittenScene {
    ARRAY(NodeAsset) assets;
    ARRAY(void *)
    allocations; /* the bytes that the writer made, which are all but its caller's lasting ones */
} WrittenScene;

typedef struct NodeWriter NodeWriter;

NodeWriter *node_writer_new(void);

/* Appends a node to the scene's list of its type, and gives its index there. */
uint32_t node_writer_add(NodeWriter *writer, const NodeType *type, const void *node);

/* Frees the writer. `scene` gives all but the lists, which must be empty in it. */
WrittenScene node_writer_finish(NodeWriter *writer, const SceneNode *scene);

void written_scene_clear(WrittenScene *written);

/* An AssetReader, whose context is a WrittenScene. */
bool written_scene_read(void *written, const Hash *hash, Bytes *bytes, Error *error);
