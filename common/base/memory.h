/* Allocation that does not return on failure, and a growing array.
 * Sizes that come from input are checked against their limits first, and a worker claims a scene's through
 * memory_budget.h. Any process may die at any instant without loss, so running out of memory all the same is
 * handled like any other death. Free with free(). */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "common/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Bytes that someone else owns. */
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Zeroed. */
void *memory_new(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
#define NEW(Type) ((Type *)memory_new(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)memory_new(count, sizeof(Type)))

void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *memory, size_t size) __attribute__((returns_nonnull));

/* Asks for huge pages under a large block that is about to be filled, which spares it nearly all its page
 * faults. Gives `memory`, which may be NULL. */
void *memory_expect_filling(void *memory, size_t size);

char *string_copy(const char *string) __attribute__((returns_nonnull));
char *string_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Starts as {0}; free `items` when done. */
#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

#define ARRAY_PUSH(array, ...)                                                                     \
    ((array)->items = array_room((array)->items, (array)->count, &(array)->capacity,               \
                                 sizeof *(array)->items), /* NOLINT(bugprone-sizeof-expression) */ \
     (array)->items[(array)->count++] = (__VA_ARGS__))

/* For ARRAY_PUSH: `items`, with room for one more. */
void *array_room(void *items, size_t count, size_t *capacity, size_t size) __attribute__((returns_nonnull));
