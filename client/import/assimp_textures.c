/* Finds the images that a converted scene names, and makes glTF textures of them. One that a worker cannot
 * take as it is, for its format or because channels come from several files, is written anew at its depth. */
#include <string.h>
#include <unistd.h>

#include "client/import/assimp_steps.h"
#include "common/base/file.h"
#include "common/image/decode.h"
#include "common/image/encode.h"

static const char *base_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

static bool find_embedded(const struct aiScene *scene, const char *name, Bytes *file) {
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        bool named = *name == '*' ? strtoul(name + 1, NULL, 10) == i
                                  : strcmp(base_name(name), base_name(texture->mFilename.data)) == 0;
        if (named && !texture->mHeight) { /* no height: it is a file, of mWidth bytes */
            *file = (Bytes){(const uint8_t *)texture->pcData, texture->mWidth};
            return true;
        }
    }
    return false;
}

/* These formats often name a path on the author's machine, and then the file has come along beside them.
 * Where it is nowhere, this gives the path as named. */
static char *image_path(const Import *import, const char *name) {
    char *path = *name == '/' ? string_copy(name) : string_format("%s/%s", import->folder, name);
    for (char *at = path + strlen(path) - strlen(name); (at = strchr(at, '\\'));)
        *at = '/';
    char *candidates[] = {path, string_format("%s/%s", import->folder, base_name(name)),
                          string_format("%s/textures/%s", import->folder, base_name(name))};
    char *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates) && !chosen; i++)
        chosen = input_find(candidates[i]);
    chosen = chosen ? chosen : string_copy(path);
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        free(candidates[i]);
    return chosen;
}

/* `source` is left NULL for an image that the scene's own file holds. */
static bool find_image(Import *import, const char *name, Bytes *file, const SceneFile **source) {
    *source = NULL;
    if (find_embedded(import->scene, name, file))
        return true;
    char *path = image_path(import, name);
    *source = scene_files_read(import->files, path, FILE_IMAGE, &import->error);
    free(path);
    if (*source)
        *file = (*source)->bytes;
    return *source;
}

/* One that is missing matters only if it is rendered, and then it has been missed already. */
static bool take_images(Import *import, const struct aiMaterial *material) {
    struct aiString name;
    bool taken = true;
    for (unsigned i = 0; i < material->mNumProperties && taken; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) != 0 ||
            aiGetMaterialString(material, AI_MATKEY_TEXTURE(property->mSemantic, property->mIndex), &name) !=
                aiReturn_SUCCESS ||
            find_embedded(import->scene, name.data, &(Bytes){0}))
            continue;
        char *path = image_path(import, name.data);
        taken = !input_exists(path) || scene_files_take(import->files, path, FILE_IMAGE, &import->error);
        free(path);
    }
    return taken;
}

bool import_take_images(Import *import) {
    for (unsigned i = 0; i < import->scene->mNumMaterials; i++)
        if (!take_images(import, import->scene->mMaterials[i]))
            return false;
    return true;
}

static bool decode(Import *import, const char *name, Image *image) {
    Bytes file;
    return find_image(import, name, &file, &(const SceneFile *){0}) &&
           (image_decode_for_import(file, image, &import->error) || error_prefix(&import->error, "%s", name));
}

bool import_inspect_image(Import *import, const char *name, ImageTraits *traits) {
    /* A flat normal is (0.5, 0.5, 1) and a height map is grey, so this lies well between the two. */
    const double clearly_bluer = 0.125;
    Image image;
    if (!decode(import, name, &image))
        return false;
    size_t count = (size_t)image.width * image.height, blue = 0;
    for (size_t i = 0; i < count; i++) {
        traits->has_alpha |= image_value(&image, i, 3) < 1;
        blue += image_value(&image, i, 2) >
                (image_value(&image, i, 0) + image_value(&image, i, 1)) / 2 + clearly_bluer;
    }
    traits->is_normal_map = blue > count / 2;
    free(image.pixels);
    return true;
}

static bool same_image(const ChannelSource *a, const ChannelSource *b) {
    return a->name && b->name && strcmp(a->name, b->name) == 0;
}

/* Stretches the source over the target, taking the nearest pixel. Without a source the channel is 1. */
static void copy_channel(const Image *source, int from, Image *target, int to) {
    for (size_t y = 0; y < target->height; y++) {
        size_t row = source ? y * source->height / target->height * source->width : 0;
        for (size_t x = 0; x < target->width; x++)
            image_set_value(target, y * target->width + x, to,
                            source ? image_value(source, row + x * source->width / target->width, from) : 1);
    }
}

/* An empty image, as large and as deep as any of the four. It is linear only if all its colours are. */
static Image image_to_hold(const Image *const channels[4]) {
    Image image = {.linear = channels[0] || channels[1] || channels[2]};
    for (int i = 0; i < 4; i++) {
        const Image *source = channels[i];
        if (!source)
            continue;
        if ((size_t)source->width * source->height > (size_t)image.width * image.height)
            image.width = source->width, image.height = source->height;
        if (source->type != PIXEL_UINT8)
            image.type = PIXEL_UINT16;
        image.linear &= source->linear || i == 3;
    }
    image.type = image.linear ? PIXEL_FLOAT : image.type;
    image.pixels = memory_new(image_bytes(&image), 1);
    return image;
}

static bool write_channels(const Image *const channels[4], const ChannelSource sources[4], const char *path,
                           Error *error) {
    Image composed = image_to_hold(channels);
    for (int i = 0; i < 4; i++)
        copy_channel(channels[i], sources[i].channel, &composed, i);
    EncodedImage file = {0};
    bool written = image_encode_texture(&composed, &file, error) &&
                   file_replace(path, file.data, file.size, 0600, error);
    free(file.data);
    free(composed.pixels);
    return written;
}

static bool compose(Import *import, const ChannelSource sources[4], const char *path) {
    Image images[4] = {0};
    const Image *channels[4] = {0};
    bool decoded = true;
    for (int i = 0; i < 4 && decoded; i++) {
        if (i && same_image(&sources[i], &sources[i - 1])) {
            channels[i] = channels[i - 1];
        } else if (sources[i].name) {
            decoded = decode(import, sources[i].name, &images[i]);
            channels[i] = &images[i];
        }
    }
    bool written = decoded && write_channels(channels, sources, path, &import->error);
    for (int i = 0; i < 4; i++)
        free(images[i].pixels);
    return written;
}

static bool write_image(Import *import, const ChannelSource sources[4], const char *path) {
    bool whole = true;
    for (int i = 0; i < 4; i++)
        whole &= same_image(&sources[i], &sources[0]) && sources[i].channel == i;
    Bytes file;
    const SceneFile *source;
    if (!whole || !find_image(import, sources[0].name, &file, &source) ||
        !image_check(file, &(Image){0}, &(Error){0}))
        return compose(import, sources, path);
    /* A link, so that the image is sent from where it lies and a batch keeps no copy of it. */
    if (source)
        return symlink(source->path, path) == 0 ||
               error_from_errno(&import->error, ERROR_DISK, "cannot link to a texture");
    return file_replace(path, file.data, file.size, 0600, &import->error);
}

/* For messages: the first file that it is made from. */
static json_t *image_name(const ChannelSource sources[4]) {
    int first = 0;
    while (first < 3 && !sources[first].name)
        first++;
    return report_text("%s", sources[first].name ? sources[first].name : "");
}

json_t *import_texture(Import *import, const ChannelSource sources[4]) {
    char *key = string_copy("");
    for (int i = 0; i < 4; i++) {
        char *longer =
            string_format("%s%s\n%d", key, sources[i].name ? sources[i].name : "", sources[i].channel);
        free(key);
        key = longer;
    }
    json_t *texture = json_incref(json_object_get(import->textures, key));
    json_int_t index = (json_int_t)json_object_size(import->textures);
    char *path = string_format("texture-%d", (int)index);
    if (!texture && write_image(import, sources, path)) {
        json_array_append_new(json_object_get(import->gltf, "images"),
                              json_pack("{s:s, s:o}", "uri", path, "name", image_name(sources)));
        json_array_append_new(json_object_get(import->gltf, "textures"), json_pack("{s:I}", "source", index));
        texture = json_pack("{s:I}", "index", index);
        json_object_set_nocheck(import->textures, key, texture);
    }
    free(path);
    free(key);
    return texture;
}
