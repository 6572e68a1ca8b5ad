#include "client/import/gltf/container.h"

#include <inttypes.h>
#include <meshoptimizer.h>
#include <string.h>

#include "client/import/gltf/meshopt.h"
#include "common/scene/limits.h"

bool container_parse(Container *container, Bytes text, Error *error) {
    Document *document = &container->document;
    if (!document_parse(document, text, error))
        return false;
    container->given = text.size;
    container->buffers = NEW_ARRAY(Bytes, document_count(document, "buffers"));
    container->images = NEW_ARRAY(Bytes, document_count(document, "images"));
    container->view_count = document_count(document, "bufferViews");
    container->views = NEW_ARRAY(BufferView, container->view_count);
    return true;
}

void *container_scratch(Container *container, void *memory) {
    return ARRAY_PUSH(&container->scratch, memory);
}

void container_free_scratch(Container *container) {
    while (container->scratch.count)
        free(container->scratch.items[--container->scratch.count]);
}

void container_clear(Container *container) {
    container_free_scratch(container);
    for (size_t i = 0; i < container->view_count; i++)
        free(container->views[i].decoded);
    for (size_t i = 0; i < container->allocated.count; i++)
        free(container->allocated.items[i]);
    free((void *)container->scratch.items);
    free((void *)container->allocated.items);
    free(container->views);
    free(container->buffers);
    free(container->images);
    json_decref(container->document.root);
    *container = (Container){0};
}

bool container_spend(Container *container, const json_t *object, uint64_t bytes) {
    container->spent += bytes;
    if (container->spent > LIMIT_EXPANSION_BASE + LIMIT_EXPANSION * container->given)
        document_fail(&container->document, object, NULL,
                      "it takes the scene to %zu bytes from %zu in its files; the limit is %" PRIu64
                      " MiB and %d times their size",
                      container->spent, container->given, LIMIT_EXPANSION_BASE >> 20, LIMIT_EXPANSION);
    return !container->document.failed;
}

static bool locate(Container *container, BufferView *view) {
    Document *document = &container->document;
    document_require(document, view->location, "buffer");
    document_require(document, view->location, "byteLength");
    view->buffer = get_index(document, view->location, "buffer", document_count(document, "buffers"));
    view->offset = get_size(document, view->location, "byteOffset", 0);
    view->length = get_size(document, view->location, "byteLength", 0);
    if (document->failed)
        return false;
    Bytes buffer = container->buffers[view->buffer];
    if (!buffer.data)
        return document_fail(document, view->location, "buffer", "buffers[%u] has no data", view->buffer);
    if (view->offset + view->length > buffer.size)
        return document_fail(document, view->location, NULL,
                             "it ends at byte %zu, but buffers[%u] has only %zu", view->offset + view->length,
                             view->buffer, buffer.size);
    view->bytes = (Bytes){buffer.data + view->offset, view->length};
    return true;
}

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL, FILTER_COLOUR };

json_t *get_meshopt(Document *document, const json_t *object) {
    json_t *ratified = get_extension(document, object, "KHR_meshopt_compression");
    return ratified ? ratified : get_extension(document, object, "EXT_meshopt_compression");
}

/* meshoptimizer asserts these. */
static bool meshopt_accepts(int mode, int filter, uint64_t count, uint64_t stride) {
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode == MODE_INDICES || count % 3 == 0);
    if (filter == FILTER_OCTAHEDRAL || filter == FILTER_COLOUR)
        return stride == 4 || stride == 8;
    return filter == FILTER_QUATERNION ? stride == 8 : stride && stride <= 256 && stride % 4 == 0;
}

static bool decompress(Container *container, BufferView *view) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};
    static int (*const DECODE[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decode_attributes, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const UNFILTER[])(void *, size_t,
                                    size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                               meshopt_decodeFilterExp, meshopt_unfilter_colours};
    Document *document = &container->document;
    int mode = get_choice(document, view->location, "mode", MODES);
    int filter = get_choice(document, view->location, "filter", FILTERS);
    uint64_t count = get_size(document, view->location, "count", 0);
    uint64_t stride = get_size(document, view->location, "byteStride", 0);
    if (!meshopt_accepts(mode, filter, count, stride))
        return document_fail(document, view->location, NULL,
                             "its count, byteStride, mode and filter do not agree");
    if (!container_spend(container, view->location, count * stride))
        return false;
    view->decoded = memory_new(count, stride);
    if (DECODE[mode](view->decoded, count, stride, view->bytes.data, view->bytes.size) != 0)
        return document_fail(document, view->location, NULL, "the compressed data is damaged");
    if (filter != FILTER_NONE)
        UNFILTER[filter](view->decoded, count, stride);
    view->bytes = (Bytes){view->decoded, count * stride};
    return true;
}

static BufferView *open_view(Container *container, uint32_t index) {
    Document *document = &container->document;
    BufferView *view = &container->views[index];
    if (!view->location) {
        json_t *json = json_array_get(document_list(document, "bufferViews"), index);
        json_t *meshopt = get_meshopt(document, json);
        view->location = meshopt ? meshopt : json;
        if (locate(container, view) && meshopt)
            decompress(container, view);
    }
    return document->failed ? NULL : view;
}

const BufferView *container_view(Container *container, const json_t *object, const char *key) {
    Document *document = &container->document;
    document_require(document, object, key);
    uint32_t index = get_index(document, object, key, container->view_count);
    return document->failed ? NULL : open_view(container, index);
}

bool check_is_local(Document *document, const json_t *object, const char *uri) {
    return (strncasecmp(uri, "http://", strlen("http://")) != 0 &&
            strncasecmp(uri, "https://", strlen("https://")) != 0) ||
           document_fail(document, object, "uri", "%s: Sheaf downloads nothing; save it beside the scene",
                         uri);
}

static void find_image_file(Container *container, uint32_t index, const char *uri) {
    Document *document = &container->document;
    char *user = string_format("images[%u].uri", index);
    const SceneFile *file;
    if (!texture_search_read(container->textures, (TextureName){uri, .user = user}, &file, document->error))
        document->failed = true;
    else if (file)
        container->images[index] = file->bytes;
    free(user);
}

static void find_image_view(Container *container, uint32_t index, const json_t *image) {
    Document *document = &container->document;
    uint32_t view_index = get_index(document, image, "bufferView", container->view_count);
    BufferView *view = view_index == NO_INDEX ? NULL : open_view(container, view_index);
    if (!view)
        document_fail(document, image, NULL, "it has neither a uri nor a bufferView");
    else if (view->decoded)
        document_fail(document, image, "bufferView", "an image cannot be in a compressed view");
    else
        container->images[index] = view->bytes;
}

bool container_image(Container *container, uint32_t index, Bytes *file) {
    Document *document = &container->document;
    const json_t *image = json_array_get(document_list(document, "images"), index);
    const char *uri = container->textures ? get_string(document, image, "uri", NULL) : NULL;
    if (!container->images[index].data && !uri)
        find_image_view(container, index, image);
    else if (!container->images[index].data && !document->failed && check_is_local(document, image, uri))
        find_image_file(container, index, uri);
    *file = container->images[index];
    return !document->failed;
}
