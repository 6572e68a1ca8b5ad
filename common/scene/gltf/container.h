/* A glTF document with the bytes of its buffers and images, from the user's files or from a bundle. */
#pragma once

#include "common/scene/gltf/document.h"
#include "common/scene/scene_files.h"

typedef struct BufferView {
    bool used; /* for more than an image */
    /* Where its bytes stand in a buffer, and the object that says so: the view, or its meshopt extension. */
    json_t *location;
    uint32_t buffer;
    size_t offset, length;
    Bytes bytes;      /* what accessors read */
    uint8_t *decoded; /* those bytes, where they were compressed */
} BufferView;

typedef struct Container {
    Document document;
    Bytes *buffers;    /* `data` is NULL for one that has no bytes */
    Bytes *images;     /* likewise, and for one in a buffer view until it is first used */
    BufferView *views; /* each is filled in when it is first used */
    size_t view_count;
    size_t given, spent; /* bytes of input, and bytes that were made from them */
    ARRAY(void *) allocated;
} Container;

/* Start from {0}, and call container_clear whether or not these succeed. Errors do not name the scene. */
bool container_parse(Container *container, Bytes text, Error *error); /* leaves buffers and images empty */

/* The bytes of the file and of those that it names belong to `files`. */
bool container_open(Container *container, SceneFiles *files, const char *path, Error *error);

/* Frees the document and all else, but for the bytes of the buffers and images. */
void container_trim(Container *container);
void container_clear(Container *container);

/* Accounts for memory that is about to be allocated on behalf of `object`. A few bytes of JSON can ask for
 * any amount, so this fails once the total is out of all proportion to the input. It is also a
 * cancel point, and claims the memory. */
bool container_spend(Container *container, const json_t *object, uint64_t bytes);

/* The view at object.key, which must be there, decompressed if need be. */
bool container_view(Container *container, const json_t *object, const char *key, Bytes *bytes);

/* The file of one of the document's images. */
bool container_image(Container *container, uint32_t index, Bytes *file);

/* Records that an image is at fault, under its file's name if it has one. */
bool container_fail_image(Container *container, uint32_t index, const char *cause);
