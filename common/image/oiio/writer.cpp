#include "common/image/oiio/layers.h"

#include <cstring>
#include <optional>
#include <utility>

extern "C" {
#include "common/base/version.h"
#include "common/image/oiio/writer.h"
}

namespace {

// A file in memory that C can free. The library's own grows a vector, which would be copied several times
// over.
class MemoryFile : public OIIO::Filesystem::IOProxy {
  public:
    MemoryFile() : IOProxy(OIIO_FILE_NAME, Write) {
    }
    ~MemoryFile() override {
        free(bytes.data);
    }
    const char *proxytype() const override {
        return "sheaf";
    }
    size_t write(const void *data, size_t count) override {
        size_t end = m_pos + count;
        if (end > capacity)
            bytes.data = static_cast<uint8_t *>(memory_resize(bytes.data, capacity = 2 * end, 1));
        memcpy(bytes.data + m_pos, data, count);
        m_pos = int64_t(end);
        bytes.size = std::max(bytes.size, end);
        return count;
    }
    EncodedImage release() {
        return std::exchange(bytes, {});
    }

  private:
    EncodedImage bytes = {};
    size_t capacity = 0;
};

// Writes a file in strips of rows. `fill` is given the first row, the count of rows, and room for them in the
// file's own types, with `padding` spare bytes after each pixel.
template <typename Fill>
void write_file(const char *plugin, const OIIO::ImageSpec &spec, size_t padding, Fill fill,
                EncodedImage *encoded) {
    oiio_configure();
    MemoryFile file;
    std::unique_ptr<OIIO::ImageOutput> output = OIIO::ImageOutput::create(plugin);
    if (!output)
        throw std::runtime_error(OIIO::geterror());
    output->threads(1);
    bool written = output->set_ioproxy(&file) && output->open(OIIO_FILE_NAME, spec);
    size_t pixel_size = spec.pixel_bytes(true) + padding;
    int strip_rows = oiio_strip_rows(pixel_size * spec.width);
    std::vector<uint8_t> strip(pixel_size * spec.width * std::min(strip_rows, spec.height));
    for (int y = 0; written && y < spec.height; y += strip_rows) {
        int rows = std::min(strip_rows, spec.height - y);
        fill(y, rows, strip.data());
        written = output->write_scanlines(spec.y + y, spec.y + y + rows, 0,
                                          spec.channelformats.empty() ? spec.format : OIIO::TypeUnknown,
                                          strip.data(), OIIO::stride_t(pixel_size));
    }
    if (!written || !output->close())
        throw std::runtime_error(output->geterror());
    *encoded = file.release();
}

// ---- OpenEXR ----

struct Channel {
    const char *name;
    uint32_t source; // among the picture's channels, or among its layers'
    OIIO::TypeDesc type;
    bool is_layer = false;
};

std::vector<Channel> list_channels(const Picture &picture, const Encoding &encoding) {
    OIIO::TypeDesc type = encoding.bits == 16 ? OIIO::TypeHalf : OIIO::TypeFloat;
    std::vector<Channel> channels = {{"R", 0, type}, {"G", 1, type}, {"B", 2, type}, {"A", 3, type}};
    for (size_t i = 0; i < picture.extra_count; i++) {
        const ExtraChannel &extra = picture.extras[i];
        channels.push_back({extra.name, extra.source, extra.always_32_bits ? OIIO::TypeFloat : type});
    }
    return channels;
}

// As in Blender, only colours become half floats. Depths, vectors and Cryptomatte's ids need all their bits.
bool is_colour(const std::string &name) {
    std::string component = name.substr(name.rfind('.') + 1);
    return (component == "R" || component == "G" || component == "B" || component == "A") &&
           name.find(".Crypto") == std::string::npos;
}

// Gives those that it added. Where the picture has a channel of the same name, the picture's stays.
std::vector<const LayersFile::Channel *> add_layers(const LayersFile &layers,
                                                    std::vector<Channel> &channels) {
    std::vector<const LayersFile::Channel *> added;
    for (const LayersFile::Channel &layer : layers.channels) {
        if (layer.name.rfind(LAYERS_SHOWN, 0) == 0 ||
            std::any_of(channels.begin(), channels.end(),
                        [&](const Channel &channel) { return layer.name == channel.name; }))
            continue;
        OIIO::TypeDesc type = is_colour(layer.name) ? channels[0].type : layer.type;
        channels.push_back({layer.name.c_str(), uint32_t(added.size()), type, true});
        added.push_back(&layer);
    }
    return added;
}

OIIO::ImageSpec exr_spec(int width, int height, int channels, OIIO::TypeDesc type) {
    OIIO::ImageSpec spec(width, height, channels, type);
    // Most of a rendered float is noise: ZIP and PIZ take six times as long as RLE to save a sixth more.
    spec.attribute("compression", type == OIIO::TypeHalf ? "piz" : "rle");
    // Else the library stamps the time, and the same pixels would not give the same bytes.
    spec.attribute("DateTime", "");
    return spec;
}

OIIO::ImageSpec exr_frame_spec(const Picture &picture, const std::vector<Channel> &channels) {
    OIIO::ImageSpec spec =
        exr_spec(int(picture.image.width), int(picture.image.height), int(channels.size()), channels[0].type);
    spec.x = int(picture.x), spec.y = int(picture.y);
    spec.set_roi_full(picture.full_width ? OIIO::ROI(0, int(picture.full_width), 0, int(picture.full_height))
                                         : spec.roi());
    spec.channelnames.clear();
    for (const Channel &channel : channels) {
        spec.channelnames.emplace_back(channel.name);
        spec.channelformats.push_back(channel.type);
    }
    spec.attribute("Software", "Sheaf " SHEAF_VERSION);
    if (picture.settings)
        spec.attribute("sheaf:settings", picture.settings);
    if (picture.tag)
        spec.attribute(TAG_NAME, picture.tag);
    return spec;
}

float channel_value(const float *pixel, uint32_t channel, const Look &look) {
    if (!look.has_backdrop || channel > 3)
        return pixel[channel];
    return channel == 3 ? 1 : pixel[channel] + float(look.backdrop[channel]) * (1 - pixel[3]);
}

template <typename Value> void interleave(const std::vector<Value> &values, uint8_t *to, size_t stride) {
    for (size_t i = 0; i < values.size(); i++)
        memcpy(to + i * stride, &values[i], sizeof(Value));
}

const float *pixel_at(const FloatImage &image, size_t x, size_t y) {
    return image.pixels + (y * image.width + x) * image.channels;
}

// Row `y` of two strips that lie in the same place. A half float stops at its largest value, short of
// infinity.
void fill_exr_row(const FloatImage &image, const FloatImage &layers, size_t y,
                  const std::vector<Channel> &channels, const Look &look, size_t pixel_size, uint8_t *row) {
    std::vector<float> floats(image.width);
    std::vector<uint16_t> halves(image.width);
    for (const Channel &channel : channels) {
        for (size_t x = 0; x < image.width; x++)
            floats[x] = channel.is_layer ? pixel_at(layers, x, y)[channel.source]
                                         : channel_value(pixel_at(image, x, y), channel.source, look);
        if (channel.type == OIIO::TypeHalf) {
            for (float &value : floats)
                value = std::clamp(value, -LARGEST_HALF, LARGEST_HALF);
            OIIO::convert_pixel_values(OIIO::TypeFloat, floats.data(), OIIO::TypeHalf, halves.data(),
                                       int(image.width));
            interleave(halves, row, pixel_size);
        } else {
            interleave(floats, row, pixel_size);
        }
        row += channel.type.size();
    }
}

} // namespace

bool oiio_write_exr(const Picture *picture, const Encoding *encoding, EncodedImage *encoded,
                    Error *error) try {
    std::vector<Channel> channels = list_channels(*picture, *encoding);
    const FloatImage &image = picture->image;
    std::optional<LayersFile> layers;
    std::vector<const LayersFile::Channel *> layer_channels;
    if (picture->layers.size) {
        layers.emplace(picture->layers, image.width, image.height);
        layer_channels = add_layers(*layers, channels);
    }
    OIIO::ImageSpec spec = exr_frame_spec(*picture, channels);
    if (layers) {
        layers->copy_attributes(spec);
        // Many passes are mostly flat, which RLE does not make enough of.
        spec.attribute("compression", "zip");
    }
    size_t pixel_size = spec.pixel_bytes(true);
    std::vector<float> layer_values;
    auto fill = [&](int first, int rows, uint8_t *strip) {
        layer_values.resize(size_t(rows) * image.width * layer_channels.size());
        if (layers)
            layers->read(layer_channels, first, rows, layer_values.data());
        FloatImage of_image = {image.width, uint32_t(rows), image.channels,
                               image.pixels + size_t(first) * image.width * image.channels};
        FloatImage of_layers = {image.width, uint32_t(rows), uint32_t(layer_channels.size()),
                                layer_values.data()};
        for (int row = 0; row < rows; row++)
            fill_exr_row(of_image, of_layers, row, channels, encoding->look, pixel_size,
                         strip + row * pixel_size * spec.width);
    };
    write_file("openexr", spec, 0, fill, encoded);
    return true;
} catch (const std::exception &exception) {
    return error_set(error, ERROR_FAILED, "%s", exception.what());
}

// ---- JPEG ----

bool oiio_write_jpeg(const Picture *picture, const Encoding *encoding, EncodedImage *encoded,
                     Error *error) try {
    const FloatImage &image = picture->image;
    OIIO::ImageSpec spec(int(image.width), int(image.height), 3, OIIO::TypeUInt8);
    // The library then writes an attribute as a comment of its name, a colon and its value. It reads
    // back only the first comment, so the tag comes first.
    spec.attribute("jpeg:com_attributes", 1);
    if (picture->tag) {
        std::string comment = std::string(TAG_PREFIX) + picture->tag;
        size_t colon = comment.find(':');
        spec.attribute(comment.substr(0, colon), comment.substr(colon + 1));
    }
    spec.attribute("compression", "jpeg:" + std::to_string(encoding->quality));
    // Colour at full resolution: halving it smears the sharp edges that renders are full of.
    spec.attribute("jpeg:subsampling", "4:4:4");
    Look look = look_on_white(&encoding->look);
    auto fill = [&](int first, int rows, uint8_t *strip) {
        for (int row = 0; row < rows; row++)
            look_develop_row(&look, &image, first + row, 8, strip + size_t(row) * image.width * 4);
    };
    write_file("jpeg", spec, 1, fill, encoded); // the padding is alpha
    return true;
} catch (const std::exception &exception) {
    return error_set(error, ERROR_FAILED, "%s", exception.what());
}

// ---- Textures ----

bool oiio_write_texture(const Image *image, EncodedImage *encoded, Error *error) try {
    int width = int(image->width), height = int(image->height);
    if (image->linear) {
        auto premultiply = [&](int first, int rows, uint8_t *strip) {
            float *value = reinterpret_cast<float *>(strip);
            for (size_t pixel = size_t(first) * width; pixel < size_t(first + rows) * width; pixel++)
                for (int channel = 0; channel < 4; channel++)
                    *value++ = float(image_value(image, pixel, channel) *
                                     (channel < 3 ? image_value(image, pixel, 3) : 1));
        };
        write_file("openexr", exr_spec(width, height, 4, OIIO::TypeFloat), 0, premultiply, encoded);
        return true;
    }
    OIIO::ImageSpec spec(width, height, 4, oiio_type(image->type));
    spec.attribute("oiio:UnassociatedAlpha", 1);
    constexpr int PNG_FILTER_UP = 0x20; // libpng's bit for it
    spec.attribute("png:filter", PNG_FILTER_UP);
    spec.attribute("compression", "pngfast");
    auto copy = [&](int first, int rows, uint8_t *strip) {
        size_t row_size = spec.scanline_bytes();
        memcpy(strip, static_cast<const uint8_t *>(image->pixels) + first * row_size, rows * row_size);
    };
    write_file("png", spec, 0, copy, encoded);
    return true;
} catch (const std::exception &exception) {
    return error_set(error, ERROR_FAILED, "%s", exception.what());
}
