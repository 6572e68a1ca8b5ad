/* Reading a file's header, for file_kind.c and file_kind_image.c. What lies past the end reads as zeros. */
#pragma once

#include <string.h>

#include "client/import/input.h"

enum { PROBE_HEAD_SIZE = 4096 };

typedef struct Probe {
    const InputFile *file;
    uint64_t size;
    uint8_t head[PROBE_HEAD_SIZE + 1]; /* the last byte stays 0, so that a header of text is a string */
} Probe;

typedef enum ByteOrder { ORDER_LITTLE, ORDER_BIG } ByteOrder;

/* `mark` is a string literal, which may hold zeros. */
#define PROBE_HOLDS(probe, offset, mark) (memcmp((probe)->head + (offset), mark, sizeof(mark) - 1) == 0)
#define PROBE_CONTAINS(probe, mark) (memmem((probe)->head, PROBE_HEAD_SIZE, mark, sizeof(mark) - 1) != NULL)

/* An unsigned number of up to 8 bytes, anywhere in the file. */
static inline uint64_t probe_number(const Probe *probe, uint64_t offset, size_t size, ByteOrder order) {
    uint8_t bytes[sizeof(uint64_t)] = {0};
    input_peek(probe->file, offset, bytes, size);
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[order == ORDER_BIG ? i : size - 1 - i];
    return number;
}

bool probe_is_image(const Probe *probe);
