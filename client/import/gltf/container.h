/* A glTF document with the bytes of its buffers and images, from the user's files or from a farm's store. */
#pragma once

#include "client/import/gltf/document.h"
#include "client/import/texture_search.h"

typedef struct BufferView {
    /* Where its bytes stand in a buffer, and the object that says so: the view, or its meshopt extension. */
    json_t *location;
    uint32_t buffer;
    size_t offset, length;
    Bytes bytes;      /* what accessors read */
    uint8_t *decoded; /* those bytes, where they were compressed */
} BufferView;

typedef struct Container {
    Document document;
    TextureSearch *textures; /* finds what URIs name; NULL where the container comes with its bytes */
    Bytes *buffers;          /* `data` is NULL for one that has no bytes */
    Bytes *images;           /* likewise, and for one in a file or a view until it is first used */
    BufferView *views;       /* each is filled in when it is first used */
    size_t view_count;
    size_t given, spent;     /* bytes of input, and bytes that were made from them */
    ARRAY(void *) allocated; /* the buffers and images that lie in no file */
    ARRAY(void *) scratch;   /* the arrays of the node that is being made */
} Container;

/* Start from {0}, and call container_clear whether or not these succeed. Errors do not name the scene. */
bool container_parse(Container *container, Bytes text, Error *error); /* leaves buffers and images empty */

void container_clear(Container *container);

/* Gives `memory` back, and frees it with the next container_free_scratch. */
void *container_scratch(Container *container, void *memory);
void container_free_scratch(Container *container);

/* Accounts for memory that is about to be allocated on behalf of `object`. A few bytes of JSON can ask for
 * any amount, so this fails once the total is out of all proportion to the input. */
bool container_spend(Container *container, const json_t *object, uint64_t bytes);

/* The view at object.key, which must be there, decompressed if need be. NULL on failure. */
const BufferView *container_view(Container *container, const json_t *object, const char *key);

/* The extension through which meshopt compresses a buffer view, or stands in for a buffer; or NULL. */
json_t *get_meshopt(Document *document, const json_t *object);

/* Fails for an http: or https: URI. */
bool check_is_local(Document *document, const json_t *object, const char *uri);

/* The file of one of the document's images. Its `data` is NULL if it is missing, which the search notes. */
bool container_image(Container *container, uint32_t index, Bytes *file);
