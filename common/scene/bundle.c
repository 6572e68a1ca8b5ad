/* Cuts a checked glTF into assets. Each image is one, and so is each stretch of geometry between images, with
 * the document rewritten to match. So when a texture changes, even inside a .glb, no other asset does. */
#include "common/scene/bundle.h"

#include <assert.h>
#include <string.h>

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/scene/gltf/reader.h"
#include "common/scene/input.h"
#include "common/scene/manifest.h"

enum { LARGEST_GAP = 1 << 20 }; /* of unused bytes that travel rather than start another asset */

struct BundleStorage {
    Container container;
};

typedef ARRAY(BundleAsset) AssetList;

/* Where a view in use, or an image, lies in one of the file's buffers. */
typedef struct Extent {
    uint32_t buffer;
    size_t offset, length;
    json_t *location; /* NULL for an image */
} Extent;

typedef ARRAY(Extent) ExtentList;

static int compare_extents(const void *a, const void *b) {
    const Extent *first = a, *second = b;
    if (first->buffer != second->buffer)
        return first->buffer < second->buffer ? -1 : 1;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return (first->location != NULL) - (second->location != NULL);
}

/* In the order of their bytes. The document forgets the other views, whose places move when an image does. */
static ExtentList take_extents(Container *container) {
    json_t *views = document_list(&container->document, "bufferViews");
    ExtentList extents = {0};
    for (size_t i = 0; i < container->view_count; i++) {
        const BufferView *view = &container->views[i];
        if (view->location)
            ARRAY_PUSH(&extents, (Extent){view->buffer, view->offset, view->length,
                                          view->used ? view->location : NULL});
        if (!view->used)
            json_array_set_new(views, i, json_object());
    }
    if (extents.count)
        qsort(extents.items, extents.count, sizeof(Extent), compare_extents);
    return extents;
}

/* Adds the stretches of geometry to `parts`, and makes them the document's buffers. */
static void cut_buffers(Container *container, AssetList *parts) {
    ExtentList extents = take_extents(container);
    json_t *buffers = json_array();
    Extent stretch = {.buffer = NONE};
    for (const Extent *extent = extents.items; extent != extents.items + extents.count; extent++) {
        if (!extent->location) {
            stretch.buffer = NONE;
            continue;
        }
        if (extent->buffer != stretch.buffer ||
            extent->offset > stretch.offset + stretch.length + LARGEST_GAP) {
            stretch = *extent;
            ARRAY_PUSH(parts,
                       (BundleAsset){.bytes.data = container->buffers[extent->buffer].data + extent->offset});
            json_array_append_new(buffers, json_object());
        }
        size_t offset = extent->offset - stretch.offset;
        if (offset + extent->length > stretch.length)
            stretch.length = offset + extent->length;
        assert(parts->count); /* the first extent starts a stretch */
        parts->items[parts->count - 1].bytes.size = stretch.length;
        json_object_set_new(extent->location, "buffer",
                            json_integer((json_int_t)json_array_size(buffers) - 1));
        json_object_set_new(extent->location, "byteOffset", json_integer((json_int_t)offset));
    }
    json_object_set_new(container->document.root, "buffers", buffers);
    free(extents.items);
}

/* Writing and parsing these reals is much of the time that a large document takes, and nothing reads them. */
static void drop_accessor_ranges(const Document *document) {
    for (size_t i = 0; i < document_count(document, "accessors"); i++) {
        json_object_del(json_array_get(document_list(document, "accessors"), i), "min");
        json_object_del(json_array_get(document_list(document, "accessors"), i), "max");
    }
}

static Bytes keep_text(Container *container, const json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    if (!text)
        abort();
    ARRAY_PUSH(&container->allocated, text);
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

static void hash_part(void *context, size_t index) {
    BundleAsset *part = (BundleAsset *)context + index;
    if (part->bytes.data)
        part->hash = hash_of(part->bytes.data, part->bytes.size);
}

static void hash_parts(AssetList *parts) {
    enum { WORTH_THREADS = 1 << 20 }; /* bytes, which take about as long to hash as threads do to start */
    size_t total = 0;
    for (size_t i = 0; i < parts->count; i++)
        total += parts->items[i].bytes.size;
    if (total >= WORTH_THREADS)
        parallel_for(parts->count, hash_part, parts->items);
    else
        for (size_t i = 0; i < parts->count; i++)
            hash_part(parts->items, i);
}

/* The part's position among the manifest's assets, to which it is added if it is new. */
static json_t *add_asset(Bundle *bundle, const BundleAsset *part, json_t *hashes, json_t *positions) {
    if (!part->bytes.data)
        return json_null();
    HashText hash = hash_text(&part->hash);
    if (!json_object_get(positions, hash.text)) {
        json_object_set_new(positions, hash.text, json_integer((json_int_t)json_array_size(hashes)));
        json_array_append_new(hashes, json_string(hash.text));
        bundle->assets[bundle->asset_count++] = *part;
    }
    return json_incref(json_object_get(positions, hash.text));
}

static size_t size_of_assets(const Bundle *bundle) {
    size_t size = 0;
    for (size_t i = 0; i < bundle->asset_count; i++)
        size += bundle->assets[i].bytes.size;
    return size;
}

static void pack(Bundle *bundle, const Scene *scene) {
    Container *container = &bundle->storage->container;
    AssetList parts = {0}; /* the images, the buffers, and the document */
    for (uint32_t i = 0; i < scene->image_count; i++)
        ARRAY_PUSH(&parts,
                   (BundleAsset){.bytes = scene->images[i].width ? container->images[i] : (Bytes){0}});
    cut_buffers(container, &parts);
    drop_accessor_ranges(&container->document);
    ARRAY_PUSH(&parts, (BundleAsset){.bytes = keep_text(container, container->document.root)});
    hash_parts(&parts);

    bundle->assets = NEW_ARRAY(BundleAsset, 1 + parts.count);
    bundle->asset_count = 1;
    json_t *hashes = json_array(), *positions = json_object(), *images = json_array(),
           *buffers = json_array();
    json_t *document = add_asset(bundle, &parts.items[parts.count - 1], hashes, positions);
    for (size_t i = 0; i + 1 < parts.count; i++)
        json_array_append_new(i < scene->image_count ? images : buffers,
                              add_asset(bundle, &parts.items[i], hashes, positions));
    json_t *manifest =
        json_pack("{s:i, s:s, s:o, s:o, s:o, s:o}", "version", MANIFEST_VERSION, "name", scene->graph->name,
                  "assets", hashes, "document", document, "buffers", buffers, "images", images);
    json_object_set_new(manifest, "size", json_integer((json_int_t)size_of_assets(bundle)));
    bundle->assets[0].bytes = keep_text(container, manifest);
    hash_part(bundle->assets, 0);
    json_decref(manifest);
    json_decref(positions);
    free(parts.items);
}

Bundle *bundle_open(SceneFiles *files, const char *path, const char *name, Error *error) {
    Bundle *bundle = NEW(Bundle);
    bundle->storage = NEW(BundleStorage);
    Container *container = &bundle->storage->container;
    char *printable = text_make_printable(string_copy(name));
    Scene *scene =
        container_open(container, files, path, error) ? gltf_read(container, printable, READ_SHAPES) : NULL;
    free(printable);
    if (!scene) {
        error_prefix(error, "%s", name);
        bundle_free(bundle);
        return NULL;
    }
    for (uint32_t i = 0; i < scene->image_count; i++)
        if (container->images[i].data)
            ARRAY_PUSH(&bundle->inputs, input_fingerprint(container->images[i]));
    pack(bundle, scene);
    container_trim(container);
    bundle->summary = scene->graph->summary;
    scene->graph->summary = NULL;
    summary_index_names(bundle->summary);
    scene_free(scene);
    return bundle;
}

void bundle_free(Bundle *bundle) {
    if (!bundle)
        return;
    container_clear(&bundle->storage->container);
    summary_free(bundle->summary);
    free(bundle->storage);
    free(bundle->assets);
    free(bundle->inputs.items);
    free(bundle);
}
