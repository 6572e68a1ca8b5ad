/* Version 1 of meshopt's attribute bitstream, and its colour filter. A count and a stride come first. */
#include "client/import/gltf/meshopt.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/random_meshopt.h"

enum { HEADER_SIZE = 3 };

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    for (uint64_t seed = 1, round = 0; round < 40; round++) {
        RandomStream stream = random_stream(&seed);
        BitWriter input = {0};
        put_bits(&input, stream.count, 16);
        put_bits(&input, stream.stride / 4 - 1, 8);
        put_written(&input, &stream.data);
        add_seed(input.bytes.items, input.bytes.count);
        free(input.bytes.items);
        free(stream.elements);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE)
        return 0;
    size_t count = (data[0] | data[1] << 8) % 1024, stride = 4 + 4 * (size_t)(data[2] % 64);
    uint8_t *elements = memory_new(count, stride);
    if (meshopt_decode_attributes(elements, count, stride, data + HEADER_SIZE, size - HEADER_SIZE) == 0 &&
        stride <= 8)
        meshopt_unfilter_colours(elements, count, stride);
    free(elements);
    return 0;
}
