/* The images that the scene's primitives wear, and the materials, once their textures have those images' new
 * indices. Whether a file really is an image is for the loader to say. */
#include "client/import/gltf/reader.h"
#include "common/base/parallel.h"

/* Bytes, which take about as long to hash as threads do to start. */
enum { WORTH_THREADS = 1 << 20 };

typedef struct GltfImage {
    NodeAsset file; /* empty where nothing wears it */
    uint32_t index; /* in Sheaf's scene */
} GltfImage;

/* Gives their size in all. */
static size_t find_worn_images(Reader *reader, GltfImage *images) {
    size_t total = 0;
    for (uint32_t i = 0; i < reader->material_count; i++) {
        MaterialNode *material = &reader->materials[i];
        if (!reader->worn[i])
            material->textures.count = 0;
        for (size_t k = 0; k < material->textures.count && !reader->document->failed; k++) {
            uint32_t index = material->textures.items[k].image;
            const json_t *json = reader_begin(reader, "images", index, "image");
            Bytes *file = &images[index].file.bytes;
            if (file->size || !container_image(reader->container, index, file))
                continue;
            if (!file->size)
                document_fail(reader->document, json, NULL, "%s is empty",
                              get_string(reader->document, json, "uri", "the image"));
            total += file->size;
        }
    }
    return total;
}

static void hash_image(void *images, size_t index) {
    NodeAsset *file = &((GltfImage *)images)[index].file;
    if (file->bytes.size)
        file->hash = hash_of(file->bytes.data, file->bytes.size);
}

/* What the user knows it by. Free it. */
static char *image_name(const Document *document, uint32_t index) {
    const json_t *json = json_array_get(document_list(document, "images"), index);
    const char *uri = json_string_value(json_object_get(json, "uri"));
    if (document->converted)
        return string_copy(get_name(json) ? get_name(json) : "an unnamed image");
    return string_format("images[%u]%s%s", index, uri ? ": " : "", uri ? uri : "");
}

static void write_images(Reader *reader, GltfImage *images, size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!images[i].file.bytes.size)
            continue;
        ImageNode node = NODE_DEFAULT(Image);
        node.name = container_scratch(reader->container, image_name(reader->document, i));
        node.file = images[i].file;
        images[i].index = reader_add(reader, NODE_TYPE(Image), &node);
    }
}

/* The default material is written only where a variant needs an index for it. */
static void write_materials(Reader *reader, const GltfImage *images) {
    for (uint32_t i = 0; i < reader->material_count + reader->worn[reader->material_count]; i++) {
        MaterialNode *material = &reader->materials[i];
        for (size_t k = 0; k < material->textures.count; k++)
            material->textures.items[k].image = images[material->textures.items[k].image].index;
        reader_add(reader, NODE_TYPE(Material), material);
    }
}

bool read_images(Reader *reader) {
    size_t count = document_count(reader->document, "images");
    GltfImage *images = NEW_ARRAY(GltfImage, count);
    if (find_worn_images(reader, images) >= WORTH_THREADS)
        parallel_for(count, hash_image, images);
    else
        for (size_t i = 0; i < count; i++)
            hash_image(images, i);
    write_images(reader, images, count);
    write_materials(reader, images);
    free(images);
    return !reader->document->failed;
}
