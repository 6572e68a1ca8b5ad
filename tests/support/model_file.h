/* An OBJ, PLY or STL file as a worker would come to see it, with no child process and no farm between. */
#pragma once

#include <string.h>

#include "client/import/importer.h"
#include "tests/support/scene_file.h"

/* NULL for any other kind of file. */
static inline Importer *model_importer(const char *path) {
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    return strcmp(extension, ".obj") == 0   ? import_obj
           : strcmp(extension, ".ply") == 0 ? import_ply
           : strcmp(extension, ".stl") == 0 ? import_stl
                                            : NULL;
}

/* It does without any texture that is missing. */
static inline Scene *scene_load_model(const char *path, Error *error) {
    SourceOptions options = {0};
    Source source = {.files = scene_files_new(path, NULL, 0, error)};
    source.textures = texture_search_new(source.files, path, &options.asset_roots);
    bool imported = source.files && model_importer(path)(&source, path, &options, error);
    Scene *scene = imported ? scene_load_bundle(source.bundle, error) : NULL;
    bundle_free(source.bundle);
    texture_search_free(source.textures);
    scene_files_free(source.files);
    return scene;
}
