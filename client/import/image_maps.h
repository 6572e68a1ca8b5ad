/* What importers work out from a map's texels, whichever format named the map. */
#pragma once

#include "common/image/image.h"

/* It follows the numbers of an image's four channels. */
enum { CHANNEL_LUMINANCE = 4 };

typedef struct ImageTraits {
    bool has_alpha;     /* some of it is not opaque */
    bool is_clear;      /* all of its alpha is 0 */
    bool is_normal_map; /* and not one of heights, which many formats keep in the same place */
} ImageTraits;

ImageTraits image_traits(const Image *image);

/* As image_value, but the channel may be CHANNEL_LUMINANCE. */
double image_channel_value(const Image *image, size_t pixel, int channel);

/* The normal map of the heights in one channel, times `gain`. Free its pixels. */
Image image_normals_of_heights(const Image *heights, int channel, double gain);
