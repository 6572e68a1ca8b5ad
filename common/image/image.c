#include "common/image/image.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "common/scene/limits.h"

bool image_size_check(int64_t width, int64_t height, Error *error) {
    if (width < 1 || height < 1)
        return error_set(error, ERROR_INPUT, "the image has no pixels");
    if (width > LIMIT_IMAGE_SIDE || height > LIMIT_IMAGE_SIDE ||
        (uint64_t)(width * height) > LIMIT_IMAGE_PIXELS)
        return error_set(error, ERROR_INPUT,
                         "the image is %" PRId64 "x%" PRId64 "; the limit is %d a side and %" PRIu64
                         " pixels",
                         width, height, LIMIT_IMAGE_SIDE, LIMIT_IMAGE_PIXELS);
    return true;
}

size_t pixel_type_size(PixelType type) {
    return type == PIXEL_UINT8 ? 1 : type == PIXEL_FLOAT ? 4 : 2;
}

uint32_t pixel_type_one(PixelType type) {
    static const uint32_t ONES[] = {
        [PIXEL_UINT8] = 0xff, [PIXEL_UINT16] = 0xffff, [PIXEL_HALF] = 0x3c00, [PIXEL_FLOAT] = 0x3f800000};
    return ONES[type];
}

uint64_t image_bytes(const Image *image) {
    return (uint64_t)image->width * image->height * 4 * pixel_type_size(image->type);
}

/* IEEE 754's binary16: a sign, 5 bits of exponent biased by 15, and 10 of fraction. */
static double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    double magnitude = exponent == 0     ? ldexp(fraction, -24)
                       : exponent < 0x1f ? ldexp(0x400 + fraction, exponent - 25)
                       : fraction        ? NAN
                                         : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

double image_value(const Image *image, size_t pixel, int channel) {
    size_t index = pixel * 4 + channel;
    switch (image->type) {
    case PIXEL_UINT8:
        return ((const uint8_t *)image->pixels)[index] / (double)UINT8_MAX;
    case PIXEL_UINT16:
        return ((const uint16_t *)image->pixels)[index] / (double)UINT16_MAX;
    case PIXEL_HALF:
        return half_value(((const uint16_t *)image->pixels)[index]);
    default:
        return ((const float *)image->pixels)[index];
    }
}

void image_set_value(Image *image, size_t pixel, int channel, double value) {
    assert(image->type != PIXEL_HALF);
    size_t index = pixel * 4 + channel;
    double clamped = value > 1 ? 1 : value > 0 ? value : 0;
    if (image->type == PIXEL_UINT8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)(clamped * UINT8_MAX + 0.5);
    else if (image->type == PIXEL_UINT16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)(clamped * UINT16_MAX + 0.5);
    else
        ((float *)image->pixels)[index] = (float)value;
}
