#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/log.h"

static void *checked(void *memory) {
    if (!memory) {
        log_error("out of memory");
        abort();
    }
    return memory;
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *memory_expect_filling(void *memory, size_t size) {
    /* From this size up, glibc gives a block a mapping of its own, so the advice ends when the block does. */
    const size_t own_mapping_size = 32 << 20;
    if (memory && size >= own_mapping_size) {
        size_t before = (uintptr_t)memory % (size_t)getpagesize();
        madvise((char *)memory - before, size + before, MADV_HUGEPAGE);
    }
    return memory;
}

void *memory_copy(const void *memory, size_t size) {
    void *copy = memory_expect_filling(memory_resize(NULL, size, 1), size);
    return size ? memcpy(copy, memory, size) : copy;
}

char *string_copy(const char *string) {
    return checked(strdup(string));
}

char *string_format(const char *format, ...) {
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : string);
}

void *array_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = *capacity ? *capacity * 2 : 8;
    return memory_resize(items, *capacity, size);
}
