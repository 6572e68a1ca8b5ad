/* Appendices A and B of KHR_meshopt_compression. Elements come in blocks. A block holds the first byte of the
 * difference of each element from the one before, then the second bytes, and so on, in groups of 16. */
#include "client/import/gltf/meshopt.h"

#include <math.h>
#include <meshoptimizer.h>
#include <string.h>
#include <sys/param.h>

#include "common/image/formats/cursor.h"

enum { VERSION_1 = 0xa1, GROUP = 16, MAX_BLOCK = 256, BLOCK_BYTES = 8192, MAX_STRIDE = 256, MIN_TAIL = 24 };
enum { CONTROL_NARROW, CONTROL_WIDE, CONTROL_ZEROS, CONTROL_LITERAL };
enum { CHANNEL_BYTES, CHANNEL_SHORTS, CHANNEL_XOR };

/* A value of all ones stands for a whole byte, and those follow the group. */
static void take_group(Cursor *cursor, unsigned bits, uint8_t *values) {
    Bytes packed = cursor_take_bytes(cursor, GROUP * bits / 8);
    unsigned ones = (1u << bits) - 1;
    memset(values, 0, GROUP);
    for (unsigned i = 0; i < GROUP && packed.size; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        values[i] = packed.data[i * bits / 8] >> shift & ones;
        if (values[i] == ones && bits < 8)
            values[i] = (uint8_t)cursor_take(cursor, 8);
    }
}

/* One byte of each of `count` elements. */
static void take_plane(Cursor *cursor, unsigned control, size_t count, uint8_t *plane) {
    static const uint8_t WIDTHS[] = {0, 1, 2, 4, 8};
    if (control >= CONTROL_ZEROS) {
        Bytes literal = cursor_take_bytes(cursor, control == CONTROL_LITERAL ? count : 0);
        memset(mempcpy(plane, literal.data, literal.size), 0, count - literal.size);
        return;
    }
    size_t groups = howmany(count, GROUP);
    Cursor header = {.bytes = cursor_take_bytes(cursor, howmany(groups, 4))};
    for (size_t i = 0; i < groups; i++)
        take_group(cursor, WIDTHS[control + cursor_take(&header, 2)], plane + i * GROUP);
}

/* A channel is four bytes of an element. The high half of its mode is how far its bits were rotated. */
static uint32_t add_difference(uint32_t before, uint32_t coded, unsigned mode) {
    unsigned turn = mode >> 4;
    if (mode % 16 == CHANNEL_XOR)
        return before ^ (coded >> turn | coded << (32 - turn) % 32);
    uint32_t bits = mode == CHANNEL_BYTES ? 8 : 16, ones = (1u << bits) - 1, sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = coded >> shift & ones;
        sum |= (((before >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & ones) << shift;
    }
    return sum;
}

/* `last` is the element before the block, and becomes the block's last. */
static void take_block(Cursor *cursor, const uint8_t *modes, uint32_t *last, uint8_t *elements, size_t count,
                       size_t stride) {
    Cursor controls = {.bytes = cursor_take_bytes(cursor, stride / 4)};
    for (size_t channel = 0; channel < stride / 4; channel++) {
        uint8_t planes[4][MAX_BLOCK];
        for (int byte = 0; byte < 4; byte++)
            take_plane(cursor, cursor_take(&controls, 2), count, planes[byte]);
        for (size_t i = 0; i < count; i++) {
            uint32_t coded =
                planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | (uint32_t)planes[3][i] << 24;
            last[channel] = add_difference(last[channel], coded, modes[channel]);
            memcpy(elements + i * stride + channel * 4, &last[channel], 4);
        }
    }
}

int meshopt_decode_attributes(void *elements, size_t count, size_t stride, const unsigned char *data,
                              size_t size) {
    if (!size || data[0] != VERSION_1)
        return meshopt_decodeVertexBuffer(elements, count, stride, data, size);
    /* The stream ends with the element before the first, and each channel's mode. */
    size_t channels = stride / 4, tail = MAX(stride + channels, MIN_TAIL);
    if (size <= tail)
        return -1;
    const uint8_t *modes = data + size - channels;
    for (size_t i = 0; i < channels; i++)
        if (modes[i] > CHANNEL_SHORTS && modes[i] % 16 != CHANNEL_XOR)
            return -1;
    uint32_t last[MAX_STRIDE / 4];
    memcpy(last, modes - stride, stride);
    Cursor cursor = {.bytes = {data + 1, size - 1 - tail}};
    size_t block = MIN(BLOCK_BYTES / stride / GROUP * GROUP, MAX_BLOCK);
    for (size_t first = 0; first < count && !cursor.overrun; first += block)
        take_block(&cursor, modes, last, (uint8_t *)elements + first * stride, MIN(block, count - first),
                   stride);
    return cursor.overrun || cursor.bit != 8 * cursor.bytes.size;
}

/* YCoCg. The highest bit that is set in the fourth number tells how many bits each has. */
void meshopt_unfilter_colours(void *elements, size_t count, size_t stride) {
    size_t size = stride / 4;
    int largest = (1 << 8 * size) - 1;
    for (uint8_t *element = elements; count--; element += stride) {
        int stored[4] = {0};
        for (int i = 0; i < 4; i++)
            memcpy(&stored[i], element + i * size, size);
        for (int i = 1; i < 3; i++)
            stored[i] -= stored[i] > largest / 2 ? largest + 1 : 0;
        int one = (int)(UINT32_MAX >> __builtin_clz(stored[3] | 1)), alpha = stored[3] & one >> 1;
        int y = stored[0], orange = stored[1], green = stored[2];
        int rgba[4] = {y + orange - green, y + green, y - orange - green, alpha << 1 | (alpha & 1)};
        for (int i = 0; i < 4; i++) {
            long value = lround((double)MAX(0, MIN(rgba[i], one)) * largest / one);
            memcpy(element + i * size, &value, size);
        }
    }
}
