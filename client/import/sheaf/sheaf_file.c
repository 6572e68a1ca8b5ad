/* The importer of .sheaf files, which docs/scene-format.md describes. They are in Sheaf's format already, and
 * may be far larger than memory, so their assets stay where they lie. Every root is read, for its list of
 * assets, but only the first snapshot is checked in full: a worker checks each of the others. */
#include "client/import/sheaf/sheaf_file.h"

#include <string.h>

#include "common/base/file.h"
#include "common/scene/load.h"

#define FILE_MAGIC "SheafPak"
#define END_MAGIC "SheafEnd"

typedef struct FileHeader {
    char magic[8];
    uint32_t version;
} FileHeader;

typedef struct IndexedAsset {
    Hash hash;
    uint64_t offset, size;
} IndexedAsset;

typedef struct IndexedFrame {
    int32_t number;
    Hash root;
} IndexedFrame;

typedef struct FileTrailer {
    uint32_t asset_count, frame_count;
    char magic[8];
} FileTrailer;

typedef struct HeldAsset {
    Bytes bytes;
    bool is_used; /* by the current snapshot */
} HeldAsset;

typedef struct SheafFile {
    const InputFile *input;
    Bytes index;
    const IndexedAsset *assets; /* these two point into the index */
    const IndexedFrame *frames;
    size_t asset_count, frame_count;
    bool *needed;            /* for each asset */
    HeldAsset *held;         /* likewise; its data is NULL unless it is in memory */
    ARRAY(size_t) in_memory; /* the indices of those that are */
} SheafFile;

static bool damaged(Error *error, const char *cause) {
    return error_set(error, ERROR_INPUT, "its index is damaged: %s", cause);
}

/* Assets do not overlap, so together they cannot ask for more memory than the file has bytes. */
static bool check_index(const SheafFile *file, uint64_t index_offset, Error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < file->asset_count; i++) {
        const IndexedAsset *asset = &file->assets[i];
        if (i && hash_compare(asset - 1, asset) >= 0)
            return damaged(error, "the assets are out of order");
        if (asset->size > index_offset - total || asset->offset > index_offset - asset->size)
            return damaged(error, "an asset lies outside the file");
        total += asset->size;
    }
    for (size_t i = 1; i < file->frame_count; i++)
        if (file->frames[i - 1].number >= file->frames[i].number)
            return damaged(error, "the frames are out of order");
    return file->frame_count || damaged(error, "it has no frames");
}

static bool read_index(SheafFile *file, Error *error) {
    uint64_t size = file->input->status.st_size;
    FileHeader header = {0};
    FileTrailer trailer = {0};
    input_peek(file->input, 0, &header, sizeof header);
    if (memcmp(header.magic, FILE_MAGIC, sizeof header.magic) != 0)
        return error_set(error, ERROR_INPUT, size ? "not a .sheaf file" : "the file is empty");
    if (size >= sizeof header && header.version != SCENE_FORMAT_VERSION)
        return error_set(error, ERROR_INPUT,
                         "it is in version %u of the format, and this Sheaf reads version %d", header.version,
                         SCENE_FORMAT_VERSION);
    if (size >= sizeof header + sizeof trailer)
        input_peek(file->input, size - sizeof trailer, &trailer, sizeof trailer);
    if (memcmp(trailer.magic, END_MAGIC, sizeof trailer.magic) != 0)
        return error_set(error, ERROR_INPUT, "the file is cut off");

    file->asset_count = trailer.asset_count;
    file->frame_count = trailer.frame_count;
    size_t index_size = file->asset_count * sizeof(IndexedAsset) + file->frame_count * sizeof(IndexedFrame);
    if (index_size > size - sizeof header - sizeof trailer)
        return damaged(error, "it is longer than the file");
    uint64_t index_offset = size - sizeof trailer - index_size;
    if (!input_read_range(file->input, index_offset, index_size, &file->index, error))
        return false;
    file->assets = (const IndexedAsset *)file->index.data;
    file->frames = (const IndexedFrame *)(file->assets + file->asset_count);
    file->needed = NEW_ARRAY(bool, file->asset_count);
    file->held = NEW_ARRAY(HeldAsset, file->asset_count);
    return check_index(file, index_offset, error);
}

/* Marks it as needed. NULL if the file lacks it. */
static const IndexedAsset *need_asset(SheafFile *file, const Hash *hash, Error *error) {
    const IndexedAsset *asset = bsearch(hash, file->assets, file->asset_count, sizeof *asset, hash_compare);
    if (asset)
        file->needed[asset - file->assets] = true;
    else
        error_set(error, ERROR_INPUT, "the file lacks asset %s", hash_text(hash).text);
    return asset;
}

/* An AssetReader, whose bytes last until the next snapshot. */
static bool read_asset(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    SheafFile *file = context;
    const IndexedAsset *asset = need_asset(file, hash, error);
    if (!asset)
        return false;
    HeldAsset *held = &file->held[asset - file->assets];
    held->is_used = true;
    *bytes = held->bytes;
    if (bytes->data)
        return true;
    if (!input_read_range(file->input, asset->offset, asset->size, bytes, error))
        return false;
    held->bytes = *bytes;
    ARRAY_PUSH(&file->in_memory, (size_t)(asset - file->assets));
    Hash actual = hash_of(bytes->data, bytes->size);
    return hash_equal(&actual, hash) ||
           error_set(error, ERROR_INPUT, "the file is damaged: asset %s does not match its hash",
                     hash_text(hash).text);
}

/* What one snapshot has used is kept, since the next is likely to ask for it too. */
static void release_unused_assets(SheafFile *file) {
    size_t kept = 0;
    for (size_t i = 0; i < file->in_memory.count; i++) {
        HeldAsset *held = &file->held[file->in_memory.items[i]];
        if (held->is_used) {
            file->in_memory.items[kept++] = file->in_memory.items[i];
        } else {
            input_free(held->bytes);
            held->bytes = (Bytes){0};
        }
        held->is_used = false;
    }
    file->in_memory.count = kept;
}

static bool visit_snapshots(SheafFile *file, SnapshotVisitor *visit, void *context, Error *error) {
    for (const IndexedFrame *frame = file->frames; frame < file->frames + file->frame_count; frame++) {
        Bytes root;
        if (!read_asset(file, &frame->root, &root, error) ||
            !visit(context, frame->number, root, read_asset, file, error)) {
            error->kind = ERROR_INPUT; /* even a later version is the file's fault here */
            return file->frame_count > 1 && error_prefix(error, "frame %d", frame->number);
        }
        release_unused_assets(file);
    }
    return true;
}

static void clear_file(SheafFile *file) {
    for (size_t i = 0; i < file->in_memory.count; i++)
        input_free(file->held[file->in_memory.items[i]].bytes);
    free(file->in_memory.items);
    free(file->held);
    free(file->needed);
    input_free(file->index);
}

bool sheaf_file_visit(const InputFile *input, SnapshotVisitor *visit, void *context, Error *error) {
    SheafFile file = {.input = input};
    bool read = read_index(&file, error) && visit_snapshots(&file, visit, context, error);
    clear_file(&file);
    return read;
}

static bool add_snapshot(void *context, int32_t frame, Bytes root, AssetReader *reader, void *opened,
                         Error *error) {
    Bundle *bundle = context;
    SheafFile *file = opened;
    Snapshot snapshot = {frame, .root = file->frames[bundle->snapshots.count].root};
    if (!root_list_assets(root, &snapshot.assets.items, &snapshot.assets.count, &(uint64_t){0}, error))
        return false;
    snapshot.assets.capacity = snapshot.assets.count;
    ARRAY_PUSH(&bundle->snapshots, snapshot);
    for (size_t i = 0; i < snapshot.assets.count; i++)
        if (!need_asset(file, &snapshot.assets.items[i], error))
            return false;
    return bundle->snapshots.count > 1 || scene_summarise(root, reader, file, bundle->summary, error);
}

/* The assets lie in the bundle's mapping if it has one, and else in the file at `path`. */
static bool fill_bundle(SheafFile *file, const char *path, Bundle *bundle, Error *error) {
    if (!visit_snapshots(file, add_snapshot, bundle, error))
        return false;
    bundle->assets = NEW_ARRAY(BundleAsset, file->asset_count);
    for (size_t i = 0; i < file->asset_count; i++) {
        const IndexedAsset *asset = &file->assets[i];
        const uint8_t *data = bundle->mapping.data ? bundle->mapping.data + asset->offset : NULL;
        if (file->needed[i])
            bundle->assets[bundle->asset_count++] =
                (BundleAsset){asset->hash, {data, asset->size}, path, asset->offset};
    }
    return true;
}

static bool read_bundle(Source *source, const char *path, const char *lasting_path, Error *error) {
    SheafFile file = {.input = source->snapshots = input_open(path, error)};
    bool read =
        file.input && read_index(&file, error) && fill_bundle(&file, lasting_path, source->bundle, error);
    clear_file(&file);
    return read;
}

bool import_sheaf(Source *source, const char *path, const SourceOptions *options, Error *error) {
    if (options->archive)
        return sheaf_file_import_temporary(source, path, error);
    source->bundle = bundle_new();
    return read_bundle(source, path, scene_files_at(source->files, 0)->path, error);
}

bool sheaf_file_import_temporary(Source *source, const char *path, Error *error) {
    source->bundle = bundle_new();
    return file_map(path, &source->bundle->mapping, error) && read_bundle(source, path, NULL, error);
}

static bool hand_on_assets(const SheafFile *file, AssetTaker *take, void *context, Error *error) {
    bool taken = true;
    for (const IndexedAsset *asset = file->assets; taken && asset < file->assets + file->asset_count;
         asset++) {
        Bytes bytes;
        if (!input_read_range(file->input, asset->offset, asset->size, &bytes, error))
            return false;
        taken = take(context, &asset->hash, bytes, error);
        input_free(bytes);
    }
    return taken;
}

bool sheaf_file_read_part(const char *path, AssetTaker *take, void *context, Hash *root, Error *error) {
    InputFile *input = input_open(path, error);
    SheafFile file = {.input = input};
    bool read = input && read_index(&file, error) && hand_on_assets(&file, take, context, error);
    if (read)
        *root = file.frames[0].root;
    clear_file(&file);
    input_close(input);
    return read;
}
