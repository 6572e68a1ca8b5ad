/* Images: all are checked, and then decoded side by side. */
#include <inttypes.h>

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/image/decode.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

typedef struct Decoding {
    const ImageNode *nodes;
    Image *images;
    Error **errors; /* NULL for each image that has none */
} Decoding;

static bool name_image(const Loading *loading, size_t index) {
    const char *name = loading->nodes->images.items[index].name;
    return name ? error_prefix(loading->error, "%s", name)
                : error_prefix(loading->error, "images[%zu]", index);
}

static bool check_image(Loading *loading, Bytes file, Image *image) {
    if (!image_check(file, image, loading->error))
        return false;
    loading->summary->texture_pixels += (uint64_t)image->width * image->height;
    return loading->summary->texture_pixels <= LIMIT_SCENE_PIXELS ||
           error_set(loading->error, ERROR_INPUT,
                     "it takes the scene past the limit of %" PRIu64 " texture pixels", LIMIT_SCENE_PIXELS);
}

static void decode_image(void *context, size_t index) {
    Decoding *decoding = context;
    Error error;
    if (!cancel_requested() &&
        !image_decode(decoding->nodes[index].file.bytes, &decoding->images[index], &error))
        decoding->errors[index] = memory_copy(&error, sizeof error);
}

/* A file of a few kilobytes can decode to a gigabyte. Its texels will then stand in memory twice: here, and
 * in the form that goes to devices. */
static bool decode_images(Loading *loading) {
    const Scene *scene = loading->scene;
    uint64_t size = 0;
    for (size_t i = 0; i < scene->image_count; i++)
        size += image_bytes(&scene->images[i]);
    if (!memory_check_device(size, loading->error) || !memory_claim(size, size, loading->error))
        return false;
    Decoding decoding = {loading->nodes->images.items, scene->images, NEW_ARRAY(Error *, scene->image_count)};
    parallel_for(scene->image_count, decode_image, &decoding);
    bool decoded = cancel_point(loading->error);
    for (size_t i = 0; i < scene->image_count; i++) {
        if (decoded && decoding.errors[i]) {
            *loading->error = *decoding.errors[i];
            decoded = name_image(loading, i);
        }
        free(decoding.errors[i]);
    }
    free((void *)decoding.errors);
    return decoded;
}

bool load_images(Loading *loading) {
    Scene *scene = loading->scene;
    loading->summary->images = scene->image_count = loading->nodes->images.count;
    scene->images = NEW_ARRAY(Image, scene->image_count);
    for (size_t i = 0; i < scene->image_count; i++) {
        if (!cancel_point(loading->error))
            return false;
        if (!check_image(loading, loading->nodes->images.items[i].file.bytes, &scene->images[i]))
            return name_image(loading, i);
    }
    return !loading->to_render || decode_images(loading);
}
