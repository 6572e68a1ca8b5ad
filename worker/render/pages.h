/* Host memory that becomes device buffers. A section is a run of pages that is written once and then shared,
 * by every frame that has no reason to write it again. */
#pragma once

#include "common/base/memory.h"
#include "kernels/scene_data.h"
#include "worker/render/memory_use.h"

/* Any thread may hold a reference. */
typedef struct Page Page;

Page *page_retain(Page *page);
void page_release(Page *page);
Bytes page_bytes(const Page *page);
uint64_t page_bytes_used(const Page *page, MemoryUse use);

/* A reference for a device that keeps a copy. A page is abandoned when only such references are left. */
Page *page_watch(Page *page);
void page_unwatch(Page *page);
bool page_is_abandoned(const Page *page);

typedef struct Section {
    Page *pages[MAX_PAGES]; /* by the number that a Ref gives; NULL outside [first, end) */
    uint32_t first, end, last;
    uint64_t page_limit;
    MemoryUse use; /* of what is added next; at first it follows from `first` */
} Section;

/* An empty section, whose pages are numbered from `first`. One below PAGE_FIRST_SHARED has that page alone.
 */
Section section_new(uint32_t first, uint64_t largest_buffer);

/* Leaves it empty. */
void section_release(Section *section);

uint64_t section_size(const Section *section);

/* Whether so many bytes fit one of its pages, were that empty. */
bool section_could_hold(const Section *section, uint64_t size);

/* Zeroed bytes within one page, aligned to a cache line. The next addition to the section may move them:
 * their Ref stays good, and pages_at finds them again. Fails with ERROR_TOO_LARGE where they fit no buffer,
 * and as memory_claim and cancel_point do. */
void *section_add(Section *section, uint64_t size, Ref *ref, Error *error);
bool section_add_copy(Section *section, const void *data, uint64_t size, Ref *ref, Error *error);

/* What to add to a Ref, by its page, once its bytes have been copied. */
typedef struct Relocation {
    uint32_t shifts[MAX_PAGES];
} Relocation;

static inline Ref relocate(const Relocation *relocation, Ref ref) {
    return ref + relocation->shifts[ref >> REF_PAGE_SHIFT];
}

/* Adds a copy of all that `other` holds. Fails as section_add does. */
bool section_append(Section *section, const Section *other, Relocation *relocation, Error *error);

static inline void *pages_at(Page *const *pages, Ref ref) {
    return (uint8_t *)page_bytes(pages[ref >> REF_PAGE_SHIFT]).data +
           (size_t)(ref & REF_OFFSET_MASK) * REF_UNIT;
}
