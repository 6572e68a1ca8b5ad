#include "client/plan/plan_assets.h"

#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/import/input.h"
#include "client/import/temporary.h"
#include "common/net/checksum.h"

typedef struct Location {
    Hash hash;
    uint64_t offset, size;
    uint64_t checksum; /* of the bytes that were hashed, if `has_checksum` */
    bool has_checksum, listed;
    bool is_unchecked; /* the next two are then as plan_assets_mark_unchecked was given them */
    int32_t frame;
    struct stat status;
    char path[]; /* empty for the temporary file */
} Location;

struct PlanAssets {
    void *locations; /* a tree of search.h, by hash */
    FILE *made;      /* the temporary file, which has no name, so that no kill can leave it behind */
    char *made_name; /* the one that it had, for messages */
    uint64_t made_size;
    /* Reading a large asset can outlast a session, and the next session then asks for the same one. */
    const Location *last;
    Bytes last_bytes;
};

PlanAssets *plan_assets_new(Error *error) {
    PlanAssets *assets = NEW(PlanAssets);
    assets->made_name = temporary_template();
    int descriptor = mkostemp(assets->made_name, O_CLOEXEC);
    if (descriptor >= 0 && unlink(assets->made_name) == 0 && (assets->made = fdopen(descriptor, "w+")))
        return assets;
    error_from_errno(error, ERROR_DISK, "cannot make the temporary file %s", assets->made_name);
    if (descriptor >= 0)
        close(descriptor);
    plan_assets_free(assets);
    return NULL;
}

void plan_assets_free(PlanAssets *assets) {
    if (!assets)
        return;
    plan_assets_release(assets);
    tdestroy(assets->locations, free);
    if (assets->made)
        fclose(assets->made);
    free(assets->made_name);
    free(assets);
}

static Location *find(const PlanAssets *assets, const Hash *hash) {
    Location **found = tfind(hash, &assets->locations, hash_compare);
    return found ? *found : NULL;
}

void plan_assets_add_range(PlanAssets *assets, const Hash *hash, const char *path, uint64_t offset,
                           Bytes bytes) {
    if (find(assets, hash))
        return;
    Location *location = memory_new(1, sizeof(Location) + strlen(path) + 1);
    *location = (Location){*hash, offset, bytes.size, .has_checksum = bytes.data != NULL};
    if (location->has_checksum)
        location->checksum = checksum_of(bytes.data, bytes.size);
    memcpy(location->path, path, strlen(path) + 1);
    if (!tsearch(location, &assets->locations, hash_compare))
        abort();
}

bool plan_assets_add_bytes(PlanAssets *assets, const Hash *hash, Bytes bytes, Error *error) {
    if (find(assets, hash))
        return true;
    if (fwrite(bytes.data, 1, bytes.size, assets->made) != bytes.size || fflush(assets->made) != 0)
        return error_from_errno(error, ERROR_DISK, "cannot write the temporary file %s, in TMPDIR",
                                assets->made_name);
    plan_assets_add_range(assets, hash, "", assets->made_size, (Bytes){NULL, bytes.size});
    assets->made_size += bytes.size;
    return true;
}

void plan_assets_list(PlanAssets *assets, const Hash *hash, Hashes *list) {
    Location *location = find(assets, hash);
    if (!location->listed)
        ARRAY_PUSH(list, *hash);
    location->listed = true;
}

void plan_assets_mark_unchecked(PlanAssets *assets, const Hash *hash, const struct stat *status,
                                int32_t frame) {
    Location *location = find(assets, hash);
    if (location->is_unchecked)
        return;
    location->is_unchecked = true;
    location->frame = frame;
    location->status = *status;
}

static bool read_made(const PlanAssets *assets, const Location *location, Bytes *bytes, Error *error) {
    InputFile file = {.name = assets->made_name, .descriptor = fileno(assets->made)};
    return (fstat(file.descriptor, &file.status) == 0 ||
            error_from_errno(error, ERROR_DISK, "%s", file.name)) &&
           input_read_range(&file, location->offset, location->size, bytes, error);
}

/* The farm checks the hash, so a checksum is enough to tell the user that their file has changed. */
static bool is_as_added(const Location *location, Bytes bytes) {
    if (location->has_checksum)
        return checksum_of(bytes.data, bytes.size) == location->checksum;
    Hash hash = hash_of(bytes.data, bytes.size);
    return hash_equal(&hash, &location->hash);
}

static bool read_users(const Location *location, Bytes *bytes, Error *error) {
    InputFile *file = input_open(location->path, error);
    bool read = file && input_read_range(file, location->offset, location->size, bytes, error);
    bool is_as_planned =
        read && location->is_unchecked && input_is_unchanged(&location->status, &file->status);
    input_close(file);
    if (!read)
        return false;
    if (is_as_added(location, *bytes))
        return true;
    if (!is_as_planned)
        return input_changed(location->path, error);
    return error_set(error, ERROR_INPUT,
                     "%s: frame %d: the file is damaged: asset %s does not match its hash", location->path,
                     location->frame, hash_text(&location->hash).text);
}

bool plan_assets_read(PlanAssets *assets, const Hash *hash, Bytes *bytes, Error *error) {
    const Location *location = find(assets, hash);
    if (!location)
        return error_set(error, ERROR_INPUT, "the farm has no asset %s", hash_text(hash).text);
    if (location != assets->last) {
        plan_assets_release(assets);
        if (*location->path ? !read_users(location, &assets->last_bytes, error)
                            : !read_made(assets, location, &assets->last_bytes, error))
            return false;
        assets->last = location;
    }
    *bytes = assets->last_bytes;
    return true;
}

void plan_assets_release(PlanAssets *assets) {
    input_free(assets->last_bytes);
    assets->last_bytes = (Bytes){0};
    assets->last = NULL;
}
