#include "client/import/image_maps.h"

#include "common/base/memory.h"
#include "common/scene/transform.h"

/* No format gives these heights a unit. White stands above black by this share of the image's width. */
#define BUMP_DEPTH (1.0 / 256)

ImageTraits image_traits(const Image *image) {
    /* A flat normal is (0.5, 0.5, 1) and a height map is grey, so this lies well between the two. */
    const double clearly_bluer = 0.125;
    size_t count = (size_t)image->width * image->height, opaque = 0, clear = 0, blue = 0;
    for (size_t i = 0; i < count; i++) {
        double alpha = image_value(image, i, 3);
        opaque += alpha >= 1, clear += alpha <= 0;
        blue += image_value(image, i, 2) >
                (image_value(image, i, 0) + image_value(image, i, 1)) / 2 + clearly_bluer;
    }
    return (ImageTraits){
        .has_alpha = opaque != count, .is_clear = clear == count, .is_normal_map = blue > count / 2};
}

double image_channel_value(const Image *image, size_t pixel, int channel) {
    if (channel != CHANNEL_LUMINANCE)
        return image_value(image, pixel, channel);
    return 0.2126 * image_value(image, pixel, 0) + 0.7152 * image_value(image, pixel, 1) +
           0.0722 * image_value(image, pixel, 2);
}

/* By central differences, round the image's edges. A normal map's green points up, and rows run down. */
Image image_normals_of_heights(const Image *heights, int channel, double gain) {
    size_t width = heights->width, height = heights->height;
    Image normals = {width, height, .type = heights->type == PIXEL_UINT8 ? PIXEL_UINT8 : PIXEL_UINT16};
    normals.pixels = memory_new(image_bytes(&normals), 1);
    double steepness = gain * BUMP_DEPTH * (double)width / 2;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            double left = image_channel_value(heights, y * width + (x + width - 1) % width, channel),
                   right = image_channel_value(heights, y * width + (x + 1) % width, channel),
                   above = image_channel_value(heights, (y + height - 1) % height * width + x, channel),
                   below = image_channel_value(heights, (y + 1) % height * width + x, channel);
            Vector normal = vector_unit((Vector){(left - right) * steepness, (below - above) * steepness, 1},
                                        (Vector){0, 0, 1});
            double values[] = {normal.x, normal.y, normal.z, 1};
            for (int i = 0; i < 4; i++)
                image_set_value(&normals, y * width + x, i, (values[i] + 1) / 2);
        }
    return normals;
}
