#include "client/import/bundle.h"

#include "common/base/file.h"
#include "common/scene/load.h"

Bundle *bundle_new(void) {
    Bundle *bundle = NEW(Bundle);
    bundle->summary = NEW(SceneSummary);
    return bundle;
}

void bundle_free(Bundle *bundle) {
    if (!bundle)
        return;
    for (size_t i = 0; i < bundle->snapshots.count; i++)
        free(bundle->snapshots.items[i].assets.items);
    for (size_t i = 0; i < bundle->allocations.count; i++)
        free(bundle->allocations.items[i]);
    file_unmap(bundle->mapping);
    summary_free(bundle->summary);
    free((void *)bundle->allocations.items);
    free(bundle->snapshots.items);
    free(bundle->assets);
    free(bundle->inputs.items);
    free(bundle);
}

void bundle_take_unchecked(Bundle *bundle, WrittenScene *written) {
    const NodeAsset *assets = written->assets.items;
    Snapshot snapshot = {.root = assets[0].hash};
    bundle->asset_count = written->assets.count;
    bundle->assets = NEW_ARRAY(BundleAsset, bundle->asset_count);
    for (size_t i = 0; i < bundle->asset_count; i++) {
        bundle->assets[i] = (BundleAsset){assets[i].hash, .bytes = assets[i].bytes};
        if (i)
            ARRAY_PUSH(&snapshot.assets, assets[i].hash);
    }
    ARRAY_PUSH(&bundle->snapshots, snapshot);
    while (written->allocations.count)
        ARRAY_PUSH(&bundle->allocations, written->allocations.items[--written->allocations.count]);
}

bool bundle_take(Bundle *bundle, WrittenScene *written, Error *error) {
    bundle_take_unchecked(bundle, written);
    return scene_summarise(written->assets.items[0].bytes, written_scene_read, written, bundle->summary,
                           error);
}

void bundle_locate_assets(Bundle *bundle, const SceneFiles *files) {
    for (BundleAsset *asset = bundle->assets; asset < bundle->assets + bundle->asset_count; asset++) {
        const SceneFile *file = scene_files_holding(files, asset->bytes.data);
        if (file && !file->scratch) {
            asset->path = file->path;
            asset->offset = asset->bytes.data - file->bytes.data;
        }
    }
}
