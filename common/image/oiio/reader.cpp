#include "common/image/oiio/library.h"

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" {
#include "common/base/cancel_point.h"
#include "common/image/oiio/reader.h"
}

// The file's channels that hold red, green, blue and alpha.
using Channels = std::array<int, 4>;
constexpr int ALPHA = 3, NO_CHANNEL = -1;

struct OiioReader {
    const FileFormat *format;
    OIIO::Filesystem::IOMemReader memory;
    std::unique_ptr<OIIO::ImageInput> input;
    OIIO::ImageSpec spec;
    Channels channels;
    int first_channel, end_channel; // the range that holds all four

    OiioReader(const FileFormat *file_format, Bytes file)
        : format(file_format), memory(file.data, file.size) {
    }
};

namespace {

// Rows are read in bands, with a cancel point between them. OpenEXR packs up to 256 into one block. The other
// formats are read a row at a time anyway, and a small band stays in the processor's cache.
constexpr int EXR_BAND_ROWS = 256, BAND_ROWS = 16;

void require(bool succeeded, const OiioReader &reader) {
    if (!succeeded)
        throw std::runtime_error(reader.input->geterror());
}

bool is_format(const OiioReader &reader, const std::string &plugin) {
    return reader.format->plugin == plugin;
}

bool is_premultiplied(const OiioReader &reader) {
    bool by_its_tag = is_format(reader, "tiff") && !reader.spec.get_int_attribute("oiio:UnassociatedAlpha");
    return reader.channels[ALPHA] != NO_CHANNEL && (reader.format->is_exr || by_its_tag);
}

// Runs `step`, and turns what it throws into an error. The library's first line is the cause.
template <typename Step> bool guarded(const FileFormat *format, Error *error, Step step) try {
    return step();
} catch (const std::bad_alloc &) {
    return error_set(error, ERROR_INPUT, "the %s image needs more memory than there is", format->name);
} catch (const std::exception &exception) {
    std::string cause = exception.what();
    cause = cause.substr(0, cause.find('\n'));
    return error_set(error, ERROR_INPUT, "the %s image is damaged or cut off%s%s", format->name,
                     cause.empty() ? "" : ": ", cause.c_str());
}

// R, G and B, else those of the first layer that has them, else a lone Y. The library lists the channels that
// are in no layer first.
Channels find_exr_channels(const OIIO::ImageSpec &spec) {
    for (const std::string &name : spec.channelnames) {
        std::string layer = name.substr(0, name.rfind('.') + 1);
        Channels found = {spec.channelindex(layer + "R"), spec.channelindex(layer + "G"),
                          spec.channelindex(layer + "B"), spec.channelindex(layer + "A")};
        if (std::min({found[0], found[1], found[2]}) != NO_CHANNEL)
            return found;
    }
    int grey = spec.channelindex("RY") == NO_CHANNEL ? spec.channelindex("Y") : NO_CHANNEL;
    return {grey, grey, grey, spec.channelindex("A")};
}

// A TIFF may have further channels that are not alpha, such as Photoshop's saved selections.
Channels find_tiff_channels(const OIIO::ImageSpec &spec) {
    int step = spec.nchannels < 3 ? 0 : 1;
    return {0, step, 2 * step, spec.alpha_channel};
}

Channels find_channels(const OiioReader &reader) {
    const OIIO::ImageSpec &spec = reader.spec;
    if (reader.format->is_exr)
        return find_exr_channels(spec);
    if (is_format(reader, "tiff"))
        return find_tiff_channels(spec);
    if (spec.nchannels < 3)
        return {0, 0, 0, spec.nchannels == 2 ? 1 : NO_CHANNEL};
    return {0, 1, 2, spec.nchannels > 3 ? ALPHA : NO_CHANNEL};
}

// The narrowest type that holds every channel. Wider integers are no linear light, and are cut to 16 bits.
PixelType find_type(const OiioReader &reader) {
    for (PixelType type : {PIXEL_UINT8, PIXEL_UINT16, PIXEL_HALF})
        if (std::all_of(reader.channels.begin(), reader.channels.end(), [&](int channel) {
                return channel == NO_CHANNEL || reader.spec.channelformat(channel) == oiio_type(type);
            }))
            return type;
    return reader.format->is_exr || reader.spec.format.is_floating_point() ? PIXEL_FLOAT : PIXEL_UINT16;
}

bool open_file(OiioReader &reader, Image *header, Error *error) {
    oiio_configure();
    // Given a format's name, this returns the built-in reader and looks at no file.
    reader.input = OIIO::ImageInput::create(reader.format->plugin);
    if (!reader.input)
        throw std::runtime_error(OIIO::geterror());
    reader.input->threads(1); // callers decode several images at once
    OIIO::ImageSpec config, &spec = reader.spec;
    config.attribute("oiio:UnassociatedAlpha", 1);
    require(reader.input->set_ioproxy(&reader.memory) && reader.input->open(OIIO_FILE_NAME, spec, config),
            reader);
    if (spec.depth > 1)
        return error_set(error, ERROR_INPUT, "the %s image is a volume", reader.format->name);
    if (!reader.format->is_exr)
        spec.set_roi_full(spec.roi());
    if (!image_size_check(spec.width, spec.height, error) ||
        !image_size_check(spec.full_width, spec.full_height, error) ||
        (spec.tile_width && !image_size_check(spec.tile_width, spec.tile_height, error)))
        return false;

    Channels &channels = reader.channels;
    channels = find_channels(reader);
    if (channels[0] == NO_CHANNEL || spec.deep)
        return error_set(error, ERROR_INPUT, "the OpenEXR image is deep, or has no R, G and B channels");
    // The library reports the order of a Radiance file's rows and columns, and does not apply it.
    if (is_format(reader, "hdr") && spec.get_int_attribute("Orientation") != 1)
        return error_set(error, ERROR_INPUT, "the Radiance image is not stored from its top left corner");
    reader.first_channel =
        *std::min_element(channels.begin(), channels.end() - (channels[ALPHA] == NO_CHANNEL));
    reader.end_channel = *std::max_element(channels.begin(), channels.end()) + 1;

    PixelType type = find_type(reader);
    *header = {uint32_t(spec.full_width), uint32_t(spec.full_height), type, type >= PIXEL_HALF, nullptr};
    return true;
}

// A compressed strip can be read only from its start. The library takes turns among a TIFF's planes for each
// row, unless it is asked for whole strips.
int rows_in_band(const OiioReader &reader) {
    const OIIO::ImageSpec &spec = reader.spec;
    if (spec.tile_width)
        return spec.tile_height;
    if (spec.get_string_attribute("planarconfig") == "separate")
        return spec.height;
    return reader.format->is_exr ? EXR_BAND_ROWS : BAND_ROWS;
}

// Whole rows of the data window, counted from its top. In a tiled file they must be whole rows of tiles.
void read_band(OiioReader &reader, int first, int rows, OIIO::TypeDesc type, std::vector<uint8_t> &band) {
    const OIIO::ImageSpec &spec = reader.spec;
    band.resize(size_t(rows) * spec.width * (reader.end_channel - reader.first_channel) * type.size());
    int top = spec.y + first;
    require(spec.tile_width
                ? reader.input->read_tiles(0, 0, spec.x, spec.x + spec.width, top, top + rows, 0, 1,
                                           reader.first_channel, reader.end_channel, type, band.data())
                : reader.input->read_scanlines(0, 0, top, top + rows, 0, reader.first_channel,
                                               reader.end_channel, type, band.data()),
            reader);
}

// Picks `count` pixels of RGB or RGBA out of a band. Values are only moved, so `Bits` is any type of their
// size.
template <typename Bits>
void gather(const OiioReader &reader, const Bits *from, Bits *to, int64_t count, uint32_t channels,
            Bits opaque) {
    int first = reader.first_channel, stride = reader.end_channel - first;
    int red = reader.channels[0] - first, green = reader.channels[1] - first,
        blue = reader.channels[2] - first;
    int alpha = reader.channels[ALPHA] - first;
    for (; count > 0; count--, from += stride, to += channels) {
        to[0] = from[red], to[1] = from[green], to[2] = from[blue];
        if (channels > ALPHA)
            to[ALPHA] = alpha >= 0 ? from[alpha] : opaque;
    }
}

void unpremultiply(void *pixels, OIIO::TypeDesc type, int64_t count) {
    std::vector<float> values(count * 4);
    OIIO::convert_pixel_values(type, pixels, OIIO::TypeFloat, values.data(), int(values.size()));
    for (float *pixel = values.data(); pixel < values.data() + values.size(); pixel += 4)
        for (int channel = 0; channel < ALPHA && pixel[ALPHA] > 0; channel++)
            pixel[channel] /= pixel[ALPHA];
    OIIO::convert_pixel_values(OIIO::TypeFloat, values.data(), type, pixels, int(values.size()));
}

// Copies what lies within the display window, which `pixels` covers and which starts as zeros.
template <typename Bits>
bool read_pixels(OiioReader &reader, OIIO::TypeDesc type, uint32_t channels, Bits *pixels, Error *error) {
    const OIIO::ImageSpec &spec = reader.spec;
    int64_t shift_x = int64_t{spec.x} - spec.full_x, shift_y = int64_t{spec.y} - spec.full_y;
    int64_t left = std::max<int64_t>(shift_x, 0),
            right = std::min<int64_t>(shift_x + spec.width, spec.full_width);
    int stride = reader.end_channel - reader.first_channel;
    int band_rows = rows_in_band(reader);
    bool premultiplied = is_premultiplied(reader);
    const float one = 1;
    Bits opaque;
    OIIO::convert_pixel_values(OIIO::TypeFloat, &one, type, &opaque, 1);

    std::vector<uint8_t> band;
    for (int first = 0; first < spec.height && left < right; first += band_rows) {
        if (!cancel_point(error))
            return false;
        int rows = std::min(band_rows, spec.height - first);
        read_band(reader, first, rows, type, band);
        for (int64_t row = 0, y = first + shift_y; row < rows && y < spec.full_height; row++, y++) {
            if (y < 0)
                continue;
            const Bits *from =
                reinterpret_cast<Bits *>(band.data()) + (row * spec.width + left - shift_x) * stride;
            Bits *to = pixels + (y * spec.full_width + left) * channels;
            gather(reader, from, to, right - left, channels, opaque);
            if (premultiplied && channels > ALPHA)
                unpremultiply(to, type, right - left);
        }
    }
    return true;
}

} // namespace

OiioReader *oiio_reader_open(const FileFormat *format, Bytes file, Image *header, Error *error) {
    auto reader = std::make_unique<OiioReader>(format, file);
    bool opened = guarded(format, error, [&] { return open_file(*reader, header, error); });
    return opened ? reader.release() : nullptr;
}

void oiio_reader_close(OiioReader *reader) {
    delete reader;
}

bool oiio_reader_check_ends(OiioReader *reader, Error *error) {
    return guarded(reader->format, error, [&] {
        int height = reader->spec.height, step = std::max(reader->spec.tile_height, 1);
        std::vector<uint8_t> band;
        for (int first : {0, (height - 1) / step * step})
            read_band(*reader, first, std::min(step, height - first), OIIO::TypeFloat, band);
        return true;
    });
}

void *oiio_reader_read(OiioReader *reader, PixelType type, uint32_t channels, Error *error) {
    size_t size = pixel_type_size(type);
    void *pixels = memory_new(size_t(reader->spec.full_width) * reader->spec.full_height, channels * size);
    auto read_as = [&](auto *values) {
        return read_pixels(*reader, oiio_type(type), channels, values, error);
    };
    bool read = guarded(reader->format, error, [&] {
        return size == 1   ? read_as(static_cast<uint8_t *>(pixels))
               : size == 2 ? read_as(static_cast<uint16_t *>(pixels))
                           : read_as(static_cast<float *>(pixels));
    });
    if (!read)
        free(pixels);
    return read ? pixels : nullptr;
}

char *oiio_reader_attribute(const OiioReader *reader, const char *name) {
    const OIIO::ParamValue *value = reader->spec.find_attribute(name, OIIO::TypeString);
    return value ? string_copy(value->get_string().c_str()) : nullptr;
}
