/* The image formats that Sheaf decodes itself: TGA, plain DDS, and KTX2 with its two codecs. */
#include <malloc.h>

#include "common/image/file_format.h"
#include "common/image/formats/cursor.h"
#include "common/image/formats/decoders.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/random_images.h"

/* A larger image finds nothing new, and slows the search. */
enum { MAX_SIDE = 512 };

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    for (uint64_t seed = 1, round = 0; round < 20; round++) {
        RandomImage made[] = {random_tga(&seed), random_dds(&seed), random_plain_ktx2(&seed),
                              random_etc1s(&seed), random_uastc(&seed, 2)};
        for (size_t i = 0; i < COUNT_OF(made); i++) {
            add_seed(made[i].file.bytes.items, made[i].file.bytes.count);
            random_image_clear(&made[i]);
        }
    }
    Bytes file;
    if (file_map("tests/farm/fixtures/quarters.ktx2", &file, &(Error){0}))
        add_seed(file.data, file.size);
    return 0;
}

static bool is_large_ktx2(Bytes file) {
    enum { WIDTH_AT = 20 };
    Cursor sides = {file, .bit = 8 * (uint64_t)WIDTH_AT};
    uint32_t width = cursor_take(&sides, 32);
    return width > MAX_SIDE || cursor_take(&sides, 32) > MAX_SIDE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes file = {data, size};
    Image image = {0};
    Error error;
    const FileFormat *format = file_format_find(file, USE_IMPORT, &error);
    if (!format || !format->decode || format->decode == avif_decode ||
        (format->decode == ktx2_decode && is_large_ktx2(file)))
        return 0;
    if (format->decode(file, &image, &error))
        assert(malloc_usable_size(image.pixels) >= image_bytes(&image));
    else
        check_refusal(&error);
    free(image.pixels);
    return 0;
}
