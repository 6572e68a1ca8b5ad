/* A page is a mapping of its own, which takes no more addresses than it needs, so that `ulimit -v` can hold
 * it. The kernel grows one by moving its page tables, and copies no bytes. */
#include "worker/render/pages.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "common/base/cancel_point.h"
#include "common/base/memory_budget.h"

enum { ALIGNMENT = 128, GROWTH = 1 << 16, HUGE_PAGE = 2 << 20 };

/* A large page grows by one part in this more than it must, so that many small additions move it seldom. */
enum { SPARE_SHARE = 16 };

struct Page {
    atomic_uint references, watchers;
    uint8_t *data;
    size_t size, capacity;
    uint64_t used[MEMORY_USE_COUNT];
};

static uint64_t round_up(uint64_t size, uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

static Page *page_new(void) {
    Page *page = NEW(Page);
    /* No Ref points at the first bytes, which leaves small numbers free to mean other things. */
    *page = (Page){.references = 1, .size = ALIGNMENT};
    return page;
}

/* False with errno set. */
static bool page_grow(Page *page, size_t size) {
    if (size <= page->capacity)
        return true;
    bool huge = size > HUGE_PAGE;
    size_t capacity = huge ? round_up(size + size / SPARE_SHARE, HUGE_PAGE) : round_up(size, GROWTH);
    void *data = page->data
                     ? mremap(page->data, page->capacity, capacity, MREMAP_MAYMOVE)
                     : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    if (huge)
        madvise(data, capacity, MADV_HUGEPAGE);
    page->data = data;
    page->capacity = capacity;
    return true;
}

Page *page_retain(Page *page) {
    if (page)
        atomic_fetch_add(&page->references, 1);
    return page;
}

void page_release(Page *page) {
    if (!page || atomic_fetch_sub(&page->references, 1) > 1)
        return;
    if (page->data)
        munmap(page->data, page->capacity);
    free(page);
}

Bytes page_bytes(const Page *page) {
    return (Bytes){page->data, page->size};
}

uint64_t page_bytes_used(const Page *page, MemoryUse use) {
    return page->used[use];
}

Page *page_watch(Page *page) {
    atomic_fetch_add(&page_retain(page)->watchers, 1);
    return page;
}

void page_unwatch(Page *page) {
    atomic_fetch_sub(&page->watchers, 1);
    page_release(page);
}

bool page_is_abandoned(const Page *page) {
    return atomic_load(&page->references) <= atomic_load(&page->watchers);
}

Section section_new(uint32_t first, uint64_t largest_buffer) {
    uint64_t addressable = (uint64_t)REF_UNIT << REF_PAGE_SHIFT;
    return (Section){.first = first,
                     .end = first,
                     .last = first < PAGE_FIRST_SHARED ? first : MAX_PAGES - 1,
                     .page_limit = largest_buffer < addressable ? largest_buffer : addressable,
                     .use = first == PAGE_ENVIRONMENT   ? MEMORY_ENVIRONMENT
                            : first < PAGE_FIRST_SHARED ? MEMORY_LIGHTS
                                                        : MEMORY_GEOMETRY};
}

void section_release(Section *section) {
    for (; section->end > section->first; section->end--) {
        page_release(section->pages[section->end - 1]);
        section->pages[section->end - 1] = NULL;
    }
}

uint64_t section_size(const Section *section) {
    uint64_t size = 0;
    for (uint32_t number = section->first; number < section->end; number++)
        size += section->pages[number]->size;
    return size;
}

bool section_could_hold(const Section *section, uint64_t size) {
    return ALIGNMENT + round_up(size, ALIGNMENT) <= section->page_limit;
}

/* The first page with room, or a new one. */
static bool find_room(Section *section, uint64_t size, uint32_t *number, Error *error) {
    for (*number = section->first; *number < section->end; ++*number)
        if (section->pages[*number]->size + size <= section->page_limit)
            return true;
    double limit = (double)section->page_limit / 1e6;
    if (!section_could_hold(section, size))
        return error_set(error, ERROR_TOO_LARGE,
                         "the scene needs %.0f MB in one buffer, and this device's largest is %.0f MB",
                         (double)size / 1e6, limit);
    if (*number > section->last)
        return error_set(error, ERROR_TOO_LARGE,
                         "the scene needs more than %u buffers of %.0f MB, this device's largest",
                         MAX_PAGES - PAGE_FIRST_SHARED, limit);
    section->pages[section->end++] = page_new();
    return true;
}

void *section_add(Section *section, uint64_t size, Ref *ref, Error *error) {
    uint32_t number;
    size = round_up(size ? size : 1, ALIGNMENT);
    if (!cancel_point(error) || !memory_claim(size, 0, error) || !find_room(section, size, &number, error))
        return NULL;
    Page *page = section->pages[number];
    size_t offset = page->size;
    if (!page_grow(page, offset + size)) {
        error_from_errno(error, ERROR_NO_ROOM,
                         "no room for %.0f MB more of the scene in this machine's memory",
                         (double)size / 1e6);
        return NULL;
    }
    page->size += size;
    page->used[section->use] += size;
    *ref = number << REF_PAGE_SHIFT | (uint32_t)(offset / REF_UNIT);
    return page->data + offset;
}

bool section_add_copy(Section *section, const void *data, uint64_t size, Ref *ref, Error *error) {
    void *copy = section_add(section, size, ref, error);
    if (copy && size)
        memcpy(copy, data, size);
    return copy != NULL;
}

bool section_append(Section *section, const Section *other, Relocation *relocation, Error *error) {
    *relocation = (Relocation){0};
    for (uint32_t number = other->first; number < other->end; number++) {
        const Page *page = other->pages[number];
        Ref original = number << REF_PAGE_SHIFT | ALIGNMENT / REF_UNIT, copy;
        if (!section_add_copy(section, page->data + ALIGNMENT, page->size - ALIGNMENT, &copy, error))
            return false;
        relocation->shifts[number] = copy - original;
    }
    return true;
}
