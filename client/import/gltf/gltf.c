#include "client/import/gltf/gltf.h"

#include "client/import/gltf/container_files.h"
#include "client/import/gltf/import_container.h"
#include "client/import/importer.h"

Bundle *gltf_import(SceneFiles *files, const char *path, const char *name, bool converted, Error *error) {
    Container container = {.document.converted = converted};
    Bundle *bundle =
        container_open(&container, files, path, error) ? import_container(&container, name) : NULL;
    container_clear(&container);
    if (bundle)
        bundle_locate_assets(bundle, files);
    return bundle;
}

bool import_gltf(Source *source, const char *path, const SourceOptions *options, Error *error) {
    (void)options;
    source->bundle = gltf_import(source->files, path, path, false, error);
    return source->bundle;
}
