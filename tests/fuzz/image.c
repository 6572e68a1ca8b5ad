/* The images that a worker reads. What decodes must have passed its check, at the size that the check gave,
 * since memory is claimed by that. */
#include "common/image/decode.h"
#include "common/image/encode.h"
#include "tests/fuzz/fuzz.h"

/* A larger image finds nothing new, and slows the search. */
enum { MAX_DECODED_BYTES = 1 << 24 };

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    enum { SIDE = 9 };
    float pixels[SIDE * SIDE * 4];
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = (float)drand48();
    const Picture picture = {
        {SIDE, SIDE, 4, pixels}, .x = 2, .full_width = 16, .full_height = 16, .tag = "seed"};
    const Encoding encodings[] = {{.format = IMAGE_FORMAT_EXR},
                                  {.format = IMAGE_FORMAT_EXR, .bits = 16},
                                  {.format = IMAGE_FORMAT_PNG},
                                  {.format = IMAGE_FORMAT_PNG, .bits = 16},
                                  {.format = IMAGE_FORMAT_JPEG}};
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        EncodedImage file;
        bool encoded = image_encode(&picture, &encodings[i], &file, &(Error){0});
        assert(encoded);
        add_seed(file.data, file.size);
        free(file.data);
    }
    const char radiance[] =
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\10\210a\210b\210c\210\200";
    const char webp[] = "RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0";
    add_seed(radiance, sizeof radiance - 1);
    add_seed(webp, sizeof webp - 1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes file = {data, size};
    Image header, image;
    Error error;
    if (!image_check(file, &header, &error)) {
        check_refusal(&error);
        return 0;
    }
    if (image_bytes(&header) > MAX_DECODED_BYTES)
        return 0;
    if (image_decode(file, &image, &error))
        assert(image_bytes(&image) == image_bytes(&header));
    else
        check_refusal(&error);
    free(image.pixels);

    FloatImage map;
    if (!float_image_decode(file, &map, &error))
        check_refusal(&error);
    free(map.pixels);
    return 0;
}
