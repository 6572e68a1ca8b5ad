/* The child leaves the assets that it made end to end in ASSETS_FILE. Its report gains:
 *
 *     "assets":  [[hash, file, offset, size], ...]   the root first, as a WrittenScene has them
 *     "missing": what texture_search_export gives
 *     "facts":   what the bundle knows of the file that its scene does not tell
 *
 * An asset's file is its index in the report's "files", or IN_ASSETS_FILE. */
#include "client/import/isolation.h"

#include <stdio.h>
#include <unistd.h>

#include "common/base/file.h"

#define ASSETS_FILE "assets"
enum { IN_ASSETS_FILE = -1 };

/* A link stands for each file, as JSON cannot hold a path that is not UTF-8. `indices` gets them by path. */
static json_t *list_files(const SceneFiles *files, json_t *indices, Error *error) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene_files_count(files); i++) {
        const SceneFile *file = scene_files_at(files, i);
        json_t *link = json_sprintf("file-%zu", i);
        if (symlink(file->path, json_string_value(link)) != 0) {
            error_from_errno(error, ERROR_DISK, "cannot list the scene's files");
            return NULL;
        }
        json_array_append_new(list,
                              json_pack("{s:o, s:s}", "path", link, "kind", file_kind_name(file->kind)));
        json_object_set_new_nocheck(indices, file->path, json_integer((json_int_t)i));
    }
    return list;
}

static json_t *write_assets(const Bundle *bundle, const json_t *file_indices, Error *error) {
    json_t *list = json_array();
    FILE *stream = fopen(ASSETS_FILE, "wb");
    bool written = stream;
    for (const BundleAsset *asset = bundle->assets; written && asset < bundle->assets + bundle->asset_count;
         asset++) {
        json_int_t file =
            asset->path ? json_integer_value(json_object_get(file_indices, asset->path)) : IN_ASSETS_FILE;
        json_int_t offset = asset->path ? (json_int_t)asset->offset : ftello(stream);
        json_array_append_new(list, json_pack("[s, I, I, I]", hash_text(&asset->hash).text, file, offset,
                                              (json_int_t)asset->bytes.size));
        written = asset->path || fwrite(asset->bytes.data, 1, asset->bytes.size, stream) == asset->bytes.size;
    }
    if (stream && fclose(stream) == 0 && written)
        return list;
    error_from_errno(error, ERROR_DISK, "cannot write the converted scene to TMPDIR");
    return NULL;
}

static json_t *list_facts(const Bundle *bundle) {
    const SceneSummary *summary = bundle->summary;
    json_t *scenes = json_array(), *inputs = json_array();
    for (size_t i = 0; i < summary->scenes.count; i++)
        json_array_append_new(scenes, json_string(summary->scenes.items[i]));
    for (size_t i = 0; i < bundle->inputs.count; i++)
        json_array_append_new(inputs, json_string(hash_text(&bundle->inputs.items[i]).text));
    return json_pack("{s:o, s:o, s:I, s:f}", "scenes", scenes, "inputs", inputs, "scene",
                     (json_int_t)summary->scene, "lamp_scale", summary->blender_lamp_scale);
}

static void take_facts(Bundle *bundle, const json_t *facts) {
    SceneSummary *summary = bundle->summary;
    const json_t *scenes = json_object_get(facts, "scenes"), *inputs = json_object_get(facts, "inputs");
    const char *text;
    for (size_t i = 0; (text = json_string_value(json_array_get(scenes, i))); i++)
        ARRAY_PUSH(&summary->scenes, string_copy(text));
    Hash hash;
    for (size_t i = 0; (text = json_string_value(json_array_get(inputs, i))) && hash_parse(text, &hash); i++)
        ARRAY_PUSH(&bundle->inputs, hash);
    summary->scene = json_integer_value(json_object_get(facts, "scene"));
    summary->blender_lamp_scale = json_number_value(json_object_get(facts, "lamp_scale"));
}

/* Nothing here is freed, since the process is about to end. */
json_t *isolation_run(Importer *importer, const char *path, const SourceOptions *options) {
    Error error;
    const Strings *roots = &options->asset_roots;
    Source source = {.files = scene_files_new(path, roots->items, roots->count, &error)};
    if (!source.files)
        return report_error(&error);
    if (options->archive)
        scene_files_confine(source.files, options->archive);
    source.textures = texture_search_new(source.files, path, roots);
    bool imported = importer(&source, path, options, &error);
    if (!scene_files_check_unchanged(source.files, &error) || !imported)
        return report_error(&error);

    bundle_locate_assets(source.bundle, source.files);
    json_t *file_indices = json_object(), *files = list_files(source.files, file_indices, &error);
    json_t *assets = files ? write_assets(source.bundle, file_indices, &error) : NULL,
           *warnings = json_array();
    if (!assets)
        return report_error(&error);
    const SceneSummary *summary = source.bundle->summary;
    for (size_t i = 0; i < summary->warnings.count; i++)
        json_array_append_new(warnings, json_string(summary->warnings.items[i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "files", files, "assets", assets, "facts",
                     list_facts(source.bundle), "warnings", warnings, "missing",
                     texture_search_export(source.textures));
}

static bool damaged(Error *error) {
    return error_set(error, ERROR_FAILED, "its reader left a damaged result");
}

static bool find_asset(Source *source, const Conversion *conversion, json_t *entry, NodeAsset *asset,
                       Error *error) {
    const char *hash;
    json_int_t index, offset, size;
    if (json_unpack(entry, "[s, I, I, I]", &hash, &index, &offset, &size) != 0 ||
        !hash_parse(hash, &asset->hash) ||
        index >= (json_int_t)json_array_size(json_object_get(conversion->report, "files")))
        return damaged(error);
    Bytes holder = source->bundle->mapping;
    if (index >= 0) {
        const SceneFile *file = conversion->files[index];
        if (!file->bytes.data && !scene_files_read(source->files, file->path, file->kind, error))
            return false;
        holder = file->bytes;
    }
    if ((uint64_t)size > holder.size || (uint64_t)offset > holder.size - size)
        return damaged(error);
    asset->bytes = (Bytes){holder.data + offset, size};
    return true;
}

bool isolation_finish(Source *source, const Conversion *conversion, Error *error) {
    const json_t *assets = json_object_get(conversion->report, "assets");
    texture_search_import(source->textures, json_object_get(conversion->report, "missing"));
    source->bundle = bundle_new();
    take_facts(source->bundle, json_object_get(conversion->report, "facts"));
    char *path = string_format("%s/" ASSETS_FILE, conversion->folder);
    bool taken =
        (json_array_size(assets) || damaged(error)) && file_map(path, &source->bundle->mapping, error);
    free(path);
    WrittenScene written = {0};
    for (size_t i = 0; taken && i < json_array_size(assets); i++) {
        ARRAY_PUSH(&written.assets, (NodeAsset){0});
        taken = find_asset(source, conversion, json_array_get(assets, i), &written.assets.items[i], error);
    }
    taken = taken && bundle_take(source->bundle, &written, error);
    written_scene_clear(&written);
    bundle_locate_assets(source->bundle, source->files);
    return taken;
}
