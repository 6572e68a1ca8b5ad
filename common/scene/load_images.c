/* Images: those that no scene in memory has are checked, and then decoded side by side. */
#include <inttypes.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/base/tally.h"
#include "common/image/decode.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

typedef struct Decoding {
    const Scene *scene;
    Bytes *files;   /* of the images that are to be decoded */
    Error **errors; /* NULL for each image that has none */
} Decoding;

static bool make_image(void *image, void *file, Error *error) {
    tally_add(TALLY_IMAGES_DECODED, 1);
    Image decoded;
    if (!image_decode(*(const Bytes *)file, &decoded, error))
        return false;
    *(Image *)image = decoded;
    return true;
}

static void clear_image(void *image) {
    free(((Image *)image)->pixels);
}

static const MemoType DECODED_IMAGE = {sizeof(Image), make_image, clear_image};

static bool name_image(const Loading *loading, size_t index) {
    const char *name = loading->nodes->images.items[index].name;
    return name ? error_prefix(loading->error, "%s", name)
                : error_prefix(loading->error, "images[%zu]", index);
}

/* Finds the image decoded, or else reads its file and learns its size. */
static bool check_image(Loading *loading, size_t index, Bytes *file) {
    const NodeAsset *asset = &loading->nodes->images.items[index].file;
    Image *image = &loading->scene->images[index];
    if (hash_equal(&asset->hash, &(Hash){0}))
        return error_set(loading->error, ERROR_INPUT, "file: missing");
    loading->scene->image_hashes[index] = asset->hash;
    const Image *decoded = loading->graph->images[index] = memo_find(&DECODED_IMAGE, &asset->hash);
    if (decoded)
        *image = *decoded;
    else if (!node_reader_file(loading->reader, asset, file, loading->error) ||
             !image_check(*file, image, loading->error))
        return false;
    loading->summary->texture_pixels += (uint64_t)image->width * image->height;
    return loading->summary->texture_pixels <= LIMIT_SCENE_PIXELS ||
           error_set(loading->error, ERROR_INPUT,
                     "it takes the scene past the limit of %" PRIu64 " texture pixels", LIMIT_SCENE_PIXELS);
}

static void decode_image(void *context, size_t index) {
    Decoding *decoding = context;
    const Scene *scene = decoding->scene;
    const Image **decoded = &scene->graph->images[index];
    Error error;
    if (*decoded || cancel_requested())
        return;
    *decoded = memo_get(&DECODED_IMAGE, &scene->image_hashes[index], &decoding->files[index], &error);
    if (*decoded)
        scene->images[index] = **decoded;
    else
        decoding->errors[index] = memory_copy(&error, sizeof error);
}

/* A file of a few kilobytes can decode to a gigabyte. Its texels will then stand in memory twice: here, and
 * in the form that goes to devices. */
static bool decode_images(Loading *loading, Bytes *files) {
    const Scene *scene = loading->scene;
    uint64_t size = 0, new_size = 0;
    for (size_t i = 0; i < scene->image_count; i++) {
        size += image_bytes(&scene->images[i]);
        new_size += loading->graph->images[i] ? 0 : image_bytes(&scene->images[i]);
    }
    if (!memory_check_device(size, loading->error) || !memory_claim(new_size, new_size, loading->error))
        return false;
    Decoding decoding = {scene, files, NEW_ARRAY(Error *, scene->image_count)};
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
    scene->image_hashes = NEW_ARRAY(Hash, scene->image_count);
    loading->graph->images = NEW_ARRAY(const Image *, scene->image_count);
    Bytes *files = NEW_ARRAY(Bytes, scene->image_count);
    bool loaded = true;
    for (size_t i = 0; loaded && i < scene->image_count; i++)
        loaded =
            cancel_point(loading->error) && (check_image(loading, i, &files[i]) || name_image(loading, i));
    loaded = loaded && (!loading->with_pixels || decode_images(loading, files));
    free(files);
    return loaded;
}
