#include "worker/render/residency.h"

#include "worker/render/frame.h"

/* Where a frame's pages go. */
typedef struct Placing {
    bool on_host[MAX_PAGES];
    uint64_t on_device; /* bytes */
    FrameMemory memory;
} Placing;

/* Rays read geometry far more often than texels. A GPU that has no memory of its own gains no room this way.
 */
static bool may_stay_on_host(const DeviceInfo *info, const Page *page) {
    return page && (page_bytes_used(page, MEMORY_TEXTURES) || page_bytes_used(page, MEMORY_GRIDS)) &&
           (info->type == DEVICE_CPU || !info->shares_host_memory);
}

/* The first page of textures is the last to go, since it has the tables that all shading reads. */
static Placing place(const Residency *residency, const RenderFrame *frame) {
    Placing placing = {.on_device = render_frame_size(frame)};
    for (size_t i = MAX_PAGES; i--;) {
        const Page *page = frame->pages[i];
        for (MemoryUse use = 0; page && use < MEMORY_USE_COUNT; use++)
            placing.memory.uses[use] += page_bytes_used(page, use);
        placing.on_host[i] = placing.on_device > residency->room && may_stay_on_host(residency->info, page);
        if (placing.on_host[i]) {
            placing.on_device -= page_bytes(page).size;
            placing.memory.on_host += page_bytes(page).size;
        }
    }
    return placing;
}

static bool fail_for_room(const Residency *residency, const Placing *placing, Error *error) {
    const DeviceInfo *info = residency->info;
    const uint64_t *uses = placing->memory.uses;
    MemoryUse largest = MEMORY_GEOMETRY;
    for (MemoryUse use = 0; use < MEMORY_USE_COUNT; use++)
        if (uses[use] > uses[largest] &&
            !(placing->memory.on_host && (use == MEMORY_TEXTURES || use == MEMORY_GRIDS)))
            largest = use;
    return error_set(error, ERROR_TOO_LARGE,
                     "the scene needs %.0f MB of device memory, %.0f MB of it for %s, and %s has %.0f MB",
                     (double)(placing->on_device + info->memory - residency->room) / 1e6,
                     (double)uses[largest] / 1e6, MEMORY_USE_NAMES[largest], info->name,
                     (double)info->memory / 1e6);
}

bool residency_check(const Residency *residency, const RenderFrame *frame, Error *error) {
    const DeviceInfo *info = residency->info;
    Placing placing = place(residency, frame);
    if (placing.on_device > residency->room)
        return fail_for_room(residency, &placing, error);
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] && page_bytes(frame->pages[i]).size > info->largest_buffer)
            return error_set(error, ERROR_TOO_LARGE,
                             "the scene needs %.0f MB in one buffer, and the largest on %s is %.0f MB",
                             (double)page_bytes(frame->pages[i]).size / 1e6, info->name,
                             (double)info->largest_buffer / 1e6);
    return true;
}

static Resident *find(const Residency *residency, const Page *page, bool on_host) {
    for (size_t i = 0; i < residency->residents.count; i++)
        if (residency->residents.items[i].page == page && residency->residents.items[i].on_host == on_host)
            return &residency->residents.items[i];
    return NULL;
}

static bool serves(const Resident *resident, const RenderFrame *frame, const Placing *placing) {
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] == resident->page && placing->on_host[i] == resident->on_host)
            return true;
    return false;
}

static uint64_t room_taken(const Resident *resident) {
    return resident->on_host ? 0 : page_bytes(resident->page).size;
}

static void evict(Residency *residency, size_t index) {
    Resident *resident = &residency->residents.items[index];
    device_unshare(residency->device, resident->buffer);
    page_unwatch(resident->page);
    *resident = residency->residents.items[--residency->residents.count];
}

/* Evicts what nobody can use again, what other frames left on the host and, while the frame would not fit,
 * what nobody is using now. */
static bool make_room(Residency *residency, const RenderFrame *frame, const Placing *placing) {
    uint64_t needed = placing->on_device;
    for (size_t i = 0; i < residency->residents.count; i++)
        if (!serves(&residency->residents.items[i], frame, placing))
            needed += room_taken(&residency->residents.items[i]);
    for (size_t i = residency->residents.count; i--;) {
        const Resident *resident = &residency->residents.items[i];
        if (!resident->pins && !serves(resident, frame, placing) &&
            (needed > residency->room || resident->on_host || page_is_abandoned(resident->page))) {
            needed -= room_taken(resident);
            evict(residency, i);
        }
    }
    return needed <= residency->room;
}

static bool is_resident(const Residency *residency, const RenderFrame *frame, const Placing *placing) {
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] && !find(residency, frame->pages[i], placing->on_host[i]))
            return false;
    return true;
}

static Resident *find_or_add(Residency *residency, Page *page, bool on_host) {
    if (!find(residency, page, on_host)) {
        Bytes bytes = page_bytes(page);
        Buffer *buffer =
            (on_host ? device_share_on_host : device_share)(residency->device, bytes.data, bytes.size);
        ARRAY_PUSH(&residency->residents, (Resident){page_watch(page), buffer, 0, on_host});
        residency->uploaded += residency->info->shares_host_memory || on_host ? 0 : bytes.size;
    }
    return find(residency, page, on_host);
}

bool residency_pin(Residency *residency, const RenderFrame *frame, Buffer *buffers[MAX_PAGES]) {
    Placing placing = place(residency, frame);
    if (!is_resident(residency, frame, &placing) && !make_room(residency, frame, &placing))
        return false;
    for (size_t i = 0; i < MAX_PAGES; i++) {
        buffers[i] = NULL;
        if (!frame->pages[i])
            continue;
        Resident *resident = find_or_add(residency, frame->pages[i], placing.on_host[i]);
        resident->pins++;
        buffers[i] = resident->buffer;
    }
    residency->memory = placing.memory;
    return true;
}

void residency_unpin(Residency *residency, const RenderFrame *frame) {
    Placing placing = place(residency, frame);
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i])
            find(residency, frame->pages[i], placing.on_host[i])->pins--;
}

void residency_release(Residency *residency) {
    while (residency->residents.count)
        evict(residency, 0);
    free(residency->residents.items);
}
