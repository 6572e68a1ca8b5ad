#include "client/import/mesh/textures.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/text.h"
#include "common/image/decode.h"
#include "common/image/encode.h"
#include "common/image/srgb.h"

/* A map that repeats within another is written out that many times, up to this many pixels a side. */
enum { MAX_TILED_SIDE = 8192 };

struct Textures {
    NodeWriter *writer;
    Bundle *bundle;
    json_t *images; /* by what each was made from, its index */
    json_t *traits; /* by path */
};

Textures *textures_new(NodeWriter *writer, Bundle *bundle) {
    return memory_copy(&(Textures){writer, bundle, json_object(), json_object()}, sizeof(Textures));
}

void textures_free(Textures *textures) {
    json_decref(textures->images);
    json_decref(textures->traits);
    free(textures);
}

static bool decode(FoundMap found, Image *image, Error *error) {
    return image_decode_for_import(found.file->bytes, image, error) ||
           error_prefix(error, "%s", found.map->name);
}

bool textures_inspect(Textures *textures, FoundMap found, ImageTraits *traits, Error *error) {
    json_t *known = json_object_get(textures->traits, found.file->path);
    if (!known) {
        Image image;
        if (!decode(found, &image, error))
            return false;
        ImageTraits seen = image_traits(&image);
        known = json_pack("[b, b, b]", seen.has_alpha, seen.is_clear, seen.is_normal_map);
        json_object_set_new_nocheck(textures->traits, found.file->path, known);
        free(image.pixels);
    }
    *traits = (ImageTraits){json_is_true(json_array_get(known, 0)), json_is_true(json_array_get(known, 1)),
                            json_is_true(json_array_get(known, 2))};
    return true;
}

/* A map's base and gain apply to light, and not to its sRGB code. They leave a colour's own alpha alone. */
static double value_at(const Image *image, size_t pixel, const ChannelSource *source) {
    const Map *map = source->from.map;
    double value = image_channel_value(image, pixel, source->channel);
    if ((map->base == 0 && map->gain == 1) || (source->is_colour && source->channel == 3))
        return value;
    return source->is_colour && !image->linear ? linear_to_srgb(map->base + map->gain * srgb_to_linear(value))
                                               : map->base + map->gain * value;
}

/* All channels of a texture share one placement. That of the map which repeats least can hold the others. */
static const Map *widest_map(const ChannelSource sources[4]) {
    const Map *widest = NULL;
    for (int i = 0; i < 4; i++) {
        const Map *map = sources[i].from.map;
        if (sources[i].from.file &&
            (!widest || fabs(map->scale[0] * map->scale[1]) < fabs(widest->scale[0] * widest->scale[1])))
            widest = map;
    }
    return widest;
}

static double repeats(const Map *map, const Map *frame, int axis) {
    return frame->scale[axis] ? map->scale[axis] / frame->scale[axis] : 0;
}

/* The texel of `map` at the middle of one of `frame`. Both count from the left or from the bottom. */
static size_t texel_under(size_t texel, size_t frame_size, const Map *frame, size_t size, const Map *map,
                          int axis) {
    double at =
        (((double)texel + 0.5) / (double)frame_size - frame->offset[axis]) * repeats(map, frame, axis) +
        map->offset[axis];
    return (size_t)fmin(fmax((map->clamp ? at : at - floor(at)) * (double)size, 0), (double)size - 1);
}

static void copy_channel(const Image *image, const ChannelSource *source, const Map *frame, Image *target,
                         int to) {
    size_t *columns = NEW_ARRAY(size_t, target->width);
    for (size_t x = 0; image && x < target->width; x++)
        columns[x] = texel_under(x, target->width, frame, image->width, source->from.map, 0);
    for (size_t y = 0; y < target->height; y++) {
        size_t row = image ? image->height - 1 -
                                 texel_under(target->height - 1 - y, target->height, frame, image->height,
                                             source->from.map, 1)
                           : 0;
        for (size_t x = 0; x < target->width; x++)
            image_set_value(target, y * target->width + x, to,
                            image ? value_at(image, row * image->width + columns[x], source) : 1);
    }
    free(columns);
}

static uint32_t side_to_hold(uint32_t side, double repeat_count) {
    return MAX(side, (uint32_t)fmin(side * fabs(repeat_count), MAX_TILED_SIDE));
}

/* An empty image, as fine and as deep as any of the four. It is linear only if all its colours are. */
static Image image_to_hold(const Image *const images[4], const ChannelSource sources[4], const Map *frame) {
    Image whole = {.linear = images[0] || images[1] || images[2]};
    for (int i = 0; i < 4; i++) {
        if (!images[i])
            continue;
        uint32_t width = side_to_hold(images[i]->width, repeats(sources[i].from.map, frame, 0)),
                 height = side_to_hold(images[i]->height, repeats(sources[i].from.map, frame, 1));
        if ((size_t)width * height > (size_t)whole.width * whole.height)
            whole.width = width, whole.height = height;
        if (images[i]->type != PIXEL_UINT8)
            whole.type = PIXEL_UINT16;
        whole.linear &= images[i]->linear || i == 3;
    }
    whole.type = whole.linear ? PIXEL_FLOAT : whole.type;
    whole.pixels = memory_new(image_bytes(&whole), 1);
    return whole;
}

static bool pack(const ChannelSource sources[4], Image *packed, Error *error) {
    Image decoded[4] = {0};
    const Image *images[4] = {0};
    bool read = true;
    for (int i = 0; i < 4 && read; i++) {
        if (i && sources[i].from.file == sources[i - 1].from.file) {
            images[i] = images[i - 1];
        } else if (sources[i].from.file) {
            read = decode(sources[i].from, &decoded[i], error);
            images[i] = &decoded[i];
        }
    }
    if (read)
        *packed = image_to_hold(images, sources, widest_map(sources));
    for (int i = 0; i < 4 && read; i++)
        copy_channel(images[i], &sources[i], widest_map(sources), packed, i);
    for (int i = 0; i < 4; i++)
        free(decoded[i].pixels);
    return read;
}

static bool differentiate(const ChannelSource sources[4], Image *normals, Error *error) {
    Image image;
    if (!decode(sources->from, &image, error))
        return false;
    *normals = image_normals_of_heights(&image, sources->channel, sources->from.map->gain);
    free(image.pixels);
    return true;
}

typedef bool ImageMaker(const ChannelSource sources[4], Image *image, Error *error);

static bool is_usable_as_it_is(const ChannelSource sources[4]) {
    const Map *first = sources->from.map;
    for (int i = 0; i < 4; i++) {
        const Map *map = sources[i].from.map;
        if (sources[i].from.file != sources->from.file || sources[i].channel != i || map->base != 0 ||
            map->gain != 1)
            return false;
        for (int axis = 0; axis < 2; axis++)
            if (map->scale[axis] != first->scale[axis] || map->offset[axis] != first->offset[axis])
                return false;
    }
    return image_check(sources->from.file->bytes, &(Image){0}, &(Error){0});
}

static bool make_file(Textures *textures, const ChannelSource sources[4], ImageMaker *make, Bytes *file,
                      Error *error) {
    Image image = {0};
    EncodedImage encoded = {0};
    bool made = make(sources, &image, error) && image_encode_texture(&image, &encoded, error);
    free(image.pixels);
    *file = (Bytes){ARRAY_PUSH(&textures->bundle->allocations, encoded.data), encoded.size};
    return made;
}

/* All that the pixels depend on. Free it. */
static char *image_key(const ChannelSource sources[4], ImageMaker *make) {
    const Map *frame = widest_map(sources);
    char *key = string_copy(make == pack ? "channels" : "heights");
    for (int i = 0; i < 4; i++) {
        const Map *map = sources[i].from.map;
        if (!sources[i].from.file)
            continue;
        char *longer = string_format(
            "%s\n%d %p %d %d %a %a %a %a %a %a", key, i, (const void *)sources[i].from.file,
            sources[i].channel, sources[i].is_colour, map->base, map->gain, repeats(map, frame, 0),
            repeats(map, frame, 1), map->offset[0] - frame->offset[0] * repeats(map, frame, 0),
            map->offset[1] - frame->offset[1] * repeats(map, frame, 1));
        free(key);
        key = longer;
    }
    return key;
}

static json_t *add_image(Textures *textures, const ChannelSource sources[4], ImageMaker *make, Error *error) {
    ImageNode node = NODE_DEFAULT(Image);
    if (make == pack && sources->from.file && is_usable_as_it_is(sources))
        node.file.bytes = sources->from.file->bytes;
    else if (!make_file(textures, sources, make, &node.file.bytes, error))
        return NULL;
    node.file.hash = hash_of(node.file.bytes.data, node.file.bytes.size);
    char *name = text_make_printable(string_copy(widest_map(sources)->name));
    node.name = name;
    uint32_t index = node_writer_add(textures->writer, NODE_TYPE(Image), &node);
    free(name);
    return json_integer(index);
}

static bool make_texture(Textures *textures, const ChannelSource sources[4], ImageMaker *make,
                         TextureNode *texture, Error *error) {
    char *key = image_key(sources, make);
    json_t *index = json_object_get(textures->images, key);
    if (!index && (index = add_image(textures, sources, make, error)))
        json_object_set_new_nocheck(textures->images, key, index);
    free(key);
    const Map *map = widest_map(sources);
    *texture = NODE_DEFAULT(Texture);
    texture->image = json_integer_value(index);
    texture->wrap_u = texture->wrap_v = map->clamp ? WRAP_CLAMP : WRAP_REPEAT;
    /* A scene's V points down. */
    const float transform[] = {(float)map->scale[0],  0,
                               (float)map->offset[0], 0,
                               (float)map->scale[1],  (float)(1 - map->scale[1] - map->offset[1])};
    memcpy(texture->transform, transform, sizeof transform);
    return index;
}

bool textures_pack(Textures *textures, const ChannelSource sources[4], TextureNode *texture, Error *error) {
    return make_texture(textures, sources, pack, texture, error);
}

bool textures_from_heights(Textures *textures, ChannelSource heights, TextureNode *normals, Error *error) {
    return make_texture(textures, (ChannelSource[4]){heights}, differentiate, normals, error);
}
