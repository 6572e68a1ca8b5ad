#include "client/import/image_conversion.h"

#include "client/import/image_child.h"
#include "common/image/encode.h"
#include "common/image/srgb.h"

/* A sky is linear light, and has no holes. */
static void make_radiance(Image *image) {
    Image radiance = {image->width, image->height, PIXEL_FLOAT, .linear = true};
    radiance.pixels = memory_new(image_bytes(&radiance), 1);
    for (size_t pixel = 0; pixel < (size_t)image->width * image->height; pixel++) {
        for (int channel = 0; channel < 3; channel++) {
            double value = image_value(image, pixel, channel);
            image_set_value(&radiance, pixel, channel, image->linear ? value : srgb_to_linear(value));
        }
        image_set_value(&radiance, pixel, 3, 1);
    }
    free(image->pixels);
    *image = radiance;
}

bool image_convert(Bytes file, ImageUse use, EncodedImage *converted, Error *error) {
    *converted = (EncodedImage){0};
    if (file_format_find(file, use, &(Error){0}))
        return true;
    Image image;
    if (!image_decode_apart(file, &image, error))
        return false;
    if (use == USE_ENVIRONMENT)
        make_radiance(&image);
    bool encoded = image_encode_texture(&image, converted, error);
    free(image.pixels);
    return encoded;
}
