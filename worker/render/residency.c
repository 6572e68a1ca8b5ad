#include "worker/render/residency.h"

#include "worker/render/frame.h"

bool residency_check(const Residency *residency, const RenderFrame *frame, Error *error) {
    const DeviceInfo *info = residency->info;
    if (render_frame_size(frame) > residency->room)
        return error_set(error, ERROR_TOO_LARGE,
                         "the scene needs %.0f MB of device memory, and %s has %.0f MB",
                         (double)(render_frame_size(frame) + info->memory - residency->room) / 1e6,
                         info->name, (double)info->memory / 1e6);
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] && page_bytes(frame->pages[i]).size > info->largest_buffer)
            return error_set(error, ERROR_TOO_LARGE,
                             "the scene needs %.0f MB in one buffer, and the largest on %s is %.0f MB",
                             (double)page_bytes(frame->pages[i]).size / 1e6, info->name,
                             (double)info->largest_buffer / 1e6);
    return true;
}

static Resident *find(const Residency *residency, const Page *page) {
    for (size_t i = 0; i < residency->residents.count; i++)
        if (residency->residents.items[i].page == page)
            return &residency->residents.items[i];
    return NULL;
}

static bool uses(const RenderFrame *frame, const Page *page) {
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] == page)
            return true;
    return false;
}

static void evict(Residency *residency, size_t index) {
    Resident *resident = &residency->residents.items[index];
    device_unshare(residency->device, resident->buffer);
    page_unwatch(resident->page);
    *resident = residency->residents.items[--residency->residents.count];
}

/* Evicts what nobody can use again and, while the frame would not fit, what nobody is using now. */
static bool make_room(Residency *residency, const RenderFrame *frame) {
    uint64_t needed = render_frame_size(frame);
    for (size_t i = 0; i < residency->residents.count; i++)
        if (!uses(frame, residency->residents.items[i].page))
            needed += page_bytes(residency->residents.items[i].page).size;
    for (size_t i = residency->residents.count; i--;) {
        const Resident *resident = &residency->residents.items[i];
        if (!resident->pins && !uses(frame, resident->page) &&
            (needed > residency->room || page_is_abandoned(resident->page))) {
            needed -= page_bytes(resident->page).size;
            evict(residency, i);
        }
    }
    return needed <= residency->room;
}

static bool is_resident(const Residency *residency, const RenderFrame *frame) {
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i] && !find(residency, frame->pages[i]))
            return false;
    return true;
}

bool residency_pin(Residency *residency, const RenderFrame *frame, Buffer *buffers[MAX_PAGES]) {
    if (!is_resident(residency, frame) && !make_room(residency, frame))
        return false;
    for (size_t i = 0; i < MAX_PAGES; i++) {
        buffers[i] = NULL;
        if (!frame->pages[i])
            continue;
        if (!find(residency, frame->pages[i])) {
            Bytes bytes = page_bytes(frame->pages[i]);
            ARRAY_PUSH(&residency->residents,
                       (Resident){page_watch(frame->pages[i]),
                                  device_share(residency->device, bytes.data, bytes.size), 0});
            residency->uploaded += residency->info->shares_host_memory ? 0 : bytes.size;
        }
        Resident *resident = find(residency, frame->pages[i]);
        resident->pins++;
        buffers[i] = resident->buffer;
    }
    return true;
}

void residency_unpin(Residency *residency, const RenderFrame *frame) {
    for (size_t i = 0; i < MAX_PAGES; i++)
        if (frame->pages[i])
            find(residency, frame->pages[i])->pins--;
}

void residency_release(Residency *residency) {
    while (residency->residents.count)
        evict(residency, 0);
    free(residency->residents.items);
}
