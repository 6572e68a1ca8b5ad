#include "client/import/gltf/gltf.h"

#include <string.h>

#include "client/import/gltf/container_files.h"
#include "client/import/gltf/import_container.h"
#include "client/import/importer.h"
#include "common/scene/limits.h"

/* Also those that nothing wears: they are the user's, and no output may replace them. */
static void add_images_to_inputs(Bundle *bundle, const SceneFiles *files) {
    for (size_t i = 0; i < scene_files_count(files); i++)
        if (scene_files_at(files, i)->kind == FILE_IMAGE)
            ARRAY_PUSH(&bundle->inputs, scene_files_at(files, i)->fingerprint);
}

static Bundle *import_file(Container *container, SceneFiles *files, const char *path, const char *name,
                           const char *scene, Error *error) {
    Bundle *bundle =
        container_open(container, files, path, error) ? import_container(container, name, scene) : NULL;
    container_clear(container);
    if (bundle) {
        bundle_locate_assets(bundle, files);
        add_images_to_inputs(bundle, files);
    }
    return bundle;
}

Bundle *gltf_import(SceneFiles *files, const char *path, const char *name, Error *error) {
    Strings no_roots = {0};
    TextureSearch *textures = texture_search_new(files, path, &no_roots);
    Container container = {.textures = textures};
    Bundle *bundle = import_file(&container, files, path, name, NULL, error);
    if (bundle && !texture_search_report(textures, false, bundle->summary, error)) {
        bundle_free(bundle);
        bundle = NULL;
    }
    texture_search_free(textures);
    return bundle;
}

static bool names_a_decoder(const char *text, size_t size) {
    static const char *const NAMES[] = {"_mesh_compression", "_meshopt_compression", "_texture_avif",
                                        "_texture_basisu", "_texture_dds"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (memmem(text, size, NAMES[i], strlen(NAMES[i])))
            return true;
    return false;
}

bool gltf_needs_decoders(const char *path) {
    enum { PIECE_SIZE = 16 << 10, OVERLAP = 32 };
    InputFile *file = input_open(path, &(Error){0});
    if (!file)
        return false;
    /* A .glb opens with its magic, its version, its size, and the size and type of its JSON. */
    uint32_t words[5] = {0};
    input_peek(file, 0, words, sizeof words);
    uint64_t end = memcmp(words, "glTF", 4) == 0 ? sizeof words + words[3] : (uint64_t)file->status.st_size;
    char piece[PIECE_SIZE + OVERLAP];
    bool needs = false;
    for (uint64_t at = 0; at < end && end <= LIMIT_DOCUMENT_BYTES && !needs; at += PIECE_SIZE)
        needs = names_a_decoder(piece, input_peek(file, at, piece, sizeof piece));
    input_close(file);
    return needs;
}

bool import_gltf(Source *source, const char *path, const SourceOptions *options, Error *error) {
    Container container = {.textures = source->textures};
    const char *name = options->archive ? basename(path) : path;
    source->bundle = import_file(&container, source->files, path, name, options->scene, error);
    return source->bundle;
}
