#include "common/job/job_extension.h"

#include <string.h>
#include <sys/param.h>

Milestone job_extent(const Job *job) {
    return (Milestone){(uint32_t)job->snapshots.count - job->snapshots_to_come, (uint32_t)job->assets.count};
}

static Bytes hashes_between(const Hashes *list, size_t start, size_t end) {
    return (Bytes){(const uint8_t *)(list->items + start), (end - start) * HASH_SIZE};
}

Extension job_extension_between(const Job *job, Milestone start, Milestone end) {
    return (Extension){start, hashes_between(&job->snapshots, start.frames, end.frames),
                       hashes_between(&job->assets, start.assets, end.assets)};
}

/* Those of the hashes, which begin at `start` in a list, that lie past its first `count`. */
static Bytes hashes_past(Bytes hashes, size_t start, size_t count) {
    size_t repeated = (count - start) * HASH_SIZE;
    return repeated < hashes.size ? (Bytes){hashes.data + repeated, hashes.size - repeated} : (Bytes){0};
}

static bool hashes_agree(Bytes hashes, Bytes others) {
    size_t size = MIN(hashes.size, others.size);
    return !size || memcmp(hashes.data, others.data, size) == 0;
}

bool job_has_extension(const Job *job, const Extension *extension) {
    return !hashes_past(extension->roots, extension->start.frames, job_extent(job).frames).size;
}

bool job_check_extension(const Job *job, const Extension *extension, Error *error) {
    Milestone start = extension->start, extent = job_extent(job);
    if (!extension->roots.size || extension->roots.size % HASH_SIZE || extension->assets.size % HASH_SIZE ||
        start.frames + extension->roots.size / HASH_SIZE > job->snapshots.count)
        return error_set(error, ERROR_INPUT, "the extension does not fit the job's frames");
    if (start.frames > extent.frames || start.assets > extent.assets)
        return error_set(error, ERROR_INPUT, "the extension leaves a gap after the job's first %u frames",
                         extent.frames);
    Extension known = job_extension_between(job, start, extent);
    bool assets_fit = job_has_extension(job, extension) ? extension->assets.size <= known.assets.size
                                                        : extension->assets.size >= known.assets.size;
    return (assets_fit && hashes_agree(extension->roots, known.roots) &&
            hashes_agree(extension->assets, known.assets)) ||
           error_set(error, ERROR_INPUT, "the scene's frames are not as they were when the job began");
}

/* Gives a list's items, with room for `wanted` of them. It doubles, so the old places sum to less than it. */
static void *with_room(Job *job, void *items, size_t count, size_t *capacity, size_t wanted, size_t size) {
    if (wanted <= *capacity)
        return items;
    *capacity = 2 * wanted;
    void *moved = memory_new(*capacity, size);
    ARRAY_PUSH(&job->outgrown, items);
    return count ? memcpy(moved, items, count * size) : moved;
}

static void append_assets(Job *job, Bytes hashes) {
    job->milestones.items =
        with_room(job, job->milestones.items, job->milestones.count, &job->milestones.capacity,
                  job->milestones.count + 1, sizeof(Milestone));
    job->milestones.items[job->milestones.count++] = job_extent(job);

    Hashes *assets = &job->assets;
    size_t total = assets->count + hashes.size / HASH_SIZE;
    assets->items = with_room(job, assets->items, assets->count, &assets->capacity, total, HASH_SIZE);
    memcpy(assets->items + assets->count, hashes.data, hashes.size);
    assets->count = total;
}

bool job_extend(Job *job, const Extension *extension, Error *error) {
    if (!job_check_extension(job, extension, error))
        return false;
    Milestone extent = job_extent(job);
    Bytes roots = hashes_past(extension->roots, extension->start.frames, extent.frames);
    Bytes assets = hashes_past(extension->assets, extension->start.assets, extent.assets);
    if (assets.size)
        append_assets(job, assets);
    if (roots.size)
        memcpy(job->snapshots.items + extent.frames, roots.data, roots.size);
    job->snapshots_to_come -= roots.size / HASH_SIZE;
    return true;
}
