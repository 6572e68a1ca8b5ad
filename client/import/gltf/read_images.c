/* The images that the scene's primitives wear, and the materials, once their textures have those images' new
 * indices. Whether a file that needs no conversion really is an image is for the loader to say. */
#include <string.h>

#include "client/import/gltf/reader.h"
#include "client/import/image_conversion.h"
#include "common/base/parallel.h"

/* Bytes, which take about as long to hash as threads do to start. */
enum { WORTH_THREADS = 1 << 20 };

typedef struct GltfImage {
    bool is_worn;
    NodeAsset file; /* empty unless it is worn, and has been found */
    EncodedImage converted;
    Error *error;   /* of its conversion, or NULL */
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
            if (images[index].is_worn || !container_image(reader->container, index, file))
                continue;
            if (file->data && !file->size)
                document_fail(reader->document, json, NULL, "%s is empty",
                              get_string(reader->document, json, "uri", "the image"));
            images[index].is_worn = true;
            total += file->size;
        }
    }
    return total;
}

static void prepare_image(void *images, size_t index) {
    GltfImage *image = (GltfImage *)images + index;
    Bytes *bytes = &image->file.bytes;
    Error error;
    if (!bytes->size)
        return;
    if (!image_convert(*bytes, USE_TEXTURE, &image->converted, &error))
        image->error = memory_copy(&error, sizeof error);
    else if (image->converted.data)
        *bytes = (Bytes){image->converted.data, image->converted.size};
    image->file.hash = hash_of(bytes->data, bytes->size);
}

/* What the user knows it by. Free it. */
static char *image_name(const Document *document, uint32_t index) {
    const json_t *json = json_array_get(document_list(document, "images"), index);
    const char *uri = json_string_value(json_object_get(json, "uri"));
    if (document->converted)
        return string_copy(get_name(json) ? get_name(json) : "an unnamed image");
    return string_format("images[%u]%s%s", index, uri ? ": " : "", uri ? uri : "");
}

static void write_image(Reader *reader, GltfImage *image, uint32_t index) {
    Document *document = reader->document;
    ImageNode node = NODE_DEFAULT(Image);
    node.name = container_scratch(reader->container, image_name(document, index));
    node.file = image->file;
    if (image->error && !document->failed) {
        document->failed = true;
        *document->error = *image->error;
        error_prefix(document->error, "%s", node.name);
    }
    free(image->error);
    if (image->converted.data)
        ARRAY_PUSH(&reader->container->allocated, image->converted.data);
    image->index = reader_add(reader, NODE_TYPE(Image), &node);
}

/* Without its missing texture, a material that glows in a few places would glow all over. */
static void renumber_textures(MaterialNode *material, const GltfImage *images) {
    size_t kept = 0;
    for (size_t i = 0; i < material->textures.count; i++) {
        TextureNode texture = material->textures.items[i];
        const GltfImage *image = &images[texture.image];
        texture.image = image->index;
        if (image->file.bytes.size)
            material->textures.items[kept++] = texture;
        else if (texture.input == TEXTURE_EMISSION)
            memset(material->emission, 0, sizeof material->emission);
    }
    material->textures.count = kept;
}

/* The default material is written only where a variant needs an index for it, or twins follow it. */
static void write_materials(Reader *reader, const GltfImage *images) {
    uint32_t own = reader->material_count;
    uint32_t count = own + (reader->worn[own] || reader->twin_count) + reader->twin_count;
    for (uint32_t i = 0; i < count; i++) {
        renumber_textures(&reader->materials[i], images);
        reader_add(reader, NODE_TYPE(Material), &reader->materials[i]);
        if (i < own && reader->worn[i])
            ARRAY_PUSH(&reader->derived,
                       (Derived){json_array_get(document_list(reader->document, "materials"), i),
                                 NODE_TYPE(Material), .index = i});
    }
}

bool read_images(Reader *reader) {
    size_t count = document_count(reader->document, "images");
    GltfImage *images = NEW_ARRAY(GltfImage, count);
    if (find_worn_images(reader, images) >= WORTH_THREADS)
        parallel_for(count, prepare_image, images);
    else
        for (size_t i = 0; i < count; i++)
            prepare_image(images, i);
    for (uint32_t i = 0; i < count; i++)
        if (images[i].file.bytes.size)
            write_image(reader, &images[i], i);
    write_materials(reader, images);
    free(images);
    return !reader->document->failed;
}
