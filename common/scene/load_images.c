/* Images: those that no scene in memory has are checked, and then decoded side by side. */
#include <inttypes.h>
#include <string.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/base/parallel.h"
#include "common/base/tally.h"
#include "common/image/decode.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

enum { FIRST_TILE = 1001, LAST_TILE = FIRST_TILE + LIMIT_IMAGE_TILES - 1 };

/* One of the scene's images: a file of the root's image `node`. */
typedef struct ImageFile {
    const NodeAsset *asset;
    size_t node;
} ImageFile;

typedef ARRAY(ImageFile) ImageFiles;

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
static bool check_image(Loading *loading, size_t index, const NodeAsset *asset, Bytes *file) {
    Image *image = &loading->scene->images[index];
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
static bool decode_images(Loading *loading, const ImageFiles *sources, Bytes *files) {
    const Scene *scene = loading->scene;
    uint64_t size = 0;
    for (size_t i = 0; i < scene->image_count; i++)
        size += loading->graph->images[i] ? 0 : image_bytes(&scene->images[i]);
    if (!memory_claim(size, size, loading->error))
        return false;
    Decoding decoding = {scene, files, NEW_ARRAY(Error *, scene->image_count)};
    parallel_for(scene->image_count, decode_image, &decoding);
    bool decoded = cancel_point(loading->error);
    for (size_t i = 0; i < sources->count; i++) {
        if (decoded && decoding.errors[i]) {
            *loading->error = *decoding.errors[i];
            decoded = name_image(loading, sources->items[i].node);
        }
        free(decoding.errors[i]);
    }
    free((void *)decoding.errors);
    return decoded;
}

static bool read_colour_space(const char *name, ColourSpace *space, Error *error) {
    static const char *const NAMES[] = {[COLOURS_OF_FILE] = "",
                                        [COLOURS_SRGB] = "sRGB",
                                        [COLOURS_LINEAR] = "Linear Rec.709",
                                        [COLOURS_NONE] = "Non-Color"};
    for (*space = 0; *space < COUNT_OF(NAMES); ++*space)
        if (strcmp(name ? name : "", NAMES[*space]) == 0)
            return true;
    return error_set(error, ERROR_INPUT, "colour_space: this version of Sheaf cannot render \"%s\"", name);
}

/* The first tile has the image's own place among the files, and the others are added. */
static bool list_tiles(const ImageNode *node, size_t index, ImageReading *reading, ImageFiles *files,
                       Error *error) {
    bool taken[LIMIT_IMAGE_TILES] = {0};
    reading->tiles = NEW_ARRAY(ImageTile, node->tiles.count);
    for (const TileNode *tile = node->tiles.items; reading->tile_count < node->tiles.count; tile++) {
        if (tile->number < FIRST_TILE || tile->number > LAST_TILE || taken[tile->number - FIRST_TILE])
            return error_set(error, ERROR_INPUT, "tiles: %u is given twice, or is not from %d to %d",
                             tile->number, FIRST_TILE, LAST_TILE);
        taken[tile->number - FIRST_TILE] = true;
        if (reading->tile_count)
            ARRAY_PUSH(files, (ImageFile){&tile->file, index});
        else
            files->items[index].asset = &tile->file;
        reading->tiles[reading->tile_count] =
            (ImageTile){tile->number, reading->tile_count ? files->count - 1 : index};
        reading->tile_count++;
    }
    return true;
}

static bool read_image(const ImageNode *node, size_t index, ImageReading *reading, ImageFiles *files,
                       Error *error) {
    *reading = (ImageReading){
        .premultiplied = node->premultiplied, .channel_packed = node->channel_packed, .opaque = node->opaque};
    bool has_file = !hash_equal(&node->file.hash, &(Hash){0});
    if (has_file == (node->tiles.count > 0))
        return error_set(error, ERROR_INPUT, has_file ? "it has both a file and tiles" : "file: missing");
    return read_colour_space(node->colour_space, &reading->colour_space, error) &&
           (has_file || list_tiles(node, index, reading, files, error));
}

static bool list_files(Loading *loading, ImageFiles *files) {
    Scene *scene = loading->scene;
    const ImageNode *nodes = loading->nodes->images.items;
    loading->summary->images = scene->image_reading_count = loading->nodes->images.count;
    scene->image_readings = NEW_ARRAY(ImageReading, scene->image_reading_count);
    for (size_t i = 0; i < scene->image_reading_count; i++)
        ARRAY_PUSH(files, (ImageFile){&nodes[i].file, i});
    for (size_t i = 0; i < scene->image_reading_count; i++)
        if (!read_image(&nodes[i], i, &scene->image_readings[i], files, loading->error))
            return node_error_at(loading->error, "images", i, nodes[i].name);
    return true;
}

bool load_images(Loading *loading) {
    Scene *scene = loading->scene;
    ImageFiles sources = {0};
    bool loaded = list_files(loading, &sources);
    scene->image_count = sources.count;
    scene->images = NEW_ARRAY(Image, scene->image_count);
    scene->image_hashes = NEW_ARRAY(Hash, scene->image_count);
    loading->graph->images = NEW_ARRAY(const Image *, scene->image_count);
    Bytes *files = NEW_ARRAY(Bytes, scene->image_count);
    for (size_t i = 0; loaded && i < scene->image_count; i++)
        loaded =
            cancel_point(loading->error) && (check_image(loading, i, sources.items[i].asset, &files[i]) ||
                                             name_image(loading, sources.items[i].node));
    loaded = loaded && (!loading->with_pixels || decode_images(loading, &sources, files));
    free(files);
    free(sources.items);
    return loaded;
}
