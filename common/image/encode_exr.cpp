/* OpenEXR's C++ interface behind encode_formats.h. No exception leaves this file. */
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>
#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

extern "C" {
#include "common/base/version.h"
#include "common/image/encode_formats.h"
}

namespace {

const int MAX_THREADS = 16;
const int PIZ_ROWS = 32; /* that it packs at a time */
const int STRIP_ROWS = PIZ_ROWS * MAX_THREADS;

struct Output : Imf::OStream {
    FILE *stream;
    explicit Output(FILE *opened) : Imf::OStream("frame"), stream(opened) {
    }
    void write(const char data[], int size) override {
        if (fwrite(data, 1, size, stream) != size_t(size))
            throw std::bad_alloc();
    }
    uint64_t tellp() override {
        return ftello(stream);
    }
    void seekp(uint64_t position) override {
        end = std::max(end, tellp());
        fseeko(stream, off_t(position), SEEK_SET);
    }
    /* A memory stream is cut off where it stands when it is closed, and OpenEXR ends in its offset table. */
    ~Output() override {
        fseeko(stream, off_t(end), SEEK_SET);
    }
    uint64_t end = 0;
};

struct Input : Imf::IStream {
    FILE *stream;
    explicit Input(FILE *opened) : Imf::IStream("frame"), stream(opened) {
    }
    bool read(char data[], int size) override {
        if (fread(data, 1, size, stream) != size_t(size))
            throw std::runtime_error("cut short");
        return true;
    }
    uint64_t tellg() override {
        return ftello(stream);
    }
    void seekg(uint64_t position) override {
        if (fseeko(stream, off_t(position), SEEK_SET) != 0)
            throw std::runtime_error("cut short");
    }
};

struct Channel {
    const char *name;
    uint32_t source;
    Imf::PixelType type;
};

std::vector<Channel> list_channels(const Picture &picture, const Encoding &encoding) {
    Imf::PixelType type = encoding.bits == 16 ? Imf::HALF : Imf::FLOAT;
    std::vector<Channel> channels = {{"R", 0, type}, {"G", 1, type}, {"B", 2, type}, {"A", 3, type}};
    for (size_t i = 0; i < picture.extra_count; i++) {
        const ExtraChannel &extra = picture.extras[i];
        channels.push_back({extra.name, extra.source, extra.always_32_bits ? Imf::FLOAT : type});
    }
    return channels;
}

Imf::Header make_header(const Picture &picture, const Encoding &encoding,
                        const std::vector<Channel> &channels) {
    Imath::V2i corner(int(picture.x), int(picture.y));
    Imath::Box2i data(corner,
                      corner + Imath::V2i(int(picture.image.width) - 1, int(picture.image.height) - 1));
    Imath::Box2i full({0, 0}, {int(picture.full_width) - 1, int(picture.full_height) - 1});
    Imf::Header header(picture.full_width ? full : data, data);
    /* Most of a rendered float is noise: ZIP and PIZ take six times as long as RLE to save a sixth more. */
    header.compression() = encoding.bits == 16 ? Imf::PIZ_COMPRESSION : Imf::RLE_COMPRESSION;
    for (const Channel &channel : channels)
        header.channels().insert(channel.name, Imf::Channel(channel.type));
    header.insert("Software", Imf::StringAttribute("Sheaf " SHEAF_VERSION));
    if (picture.settings)
        header.insert("sheaf:settings", Imf::StringAttribute(picture.settings));
    if (picture.tag)
        header.insert(TAG_NAME, Imf::StringAttribute(picture.tag));
    return header;
}

float channel_value(const float *pixel, uint32_t channel, const Look &look) {
    if (!look.has_backdrop || channel > 3)
        return pixel[channel];
    return channel == 3 ? 1 : pixel[channel] + float(look.backdrop[channel]) * (1 - pixel[3]);
}

/* Each value takes a float's room. A half float stops at its largest value, short of infinity. */
void fill_plane(const float *pixels, uint32_t stride, size_t count, const Channel &channel, const Look &look,
                float *plane) {
    for (size_t i = 0; i < count; i++) {
        float value = channel_value(pixels + i * stride, channel.source, look);
        if (channel.type == Imf::HALF)
            new (&plane[i]) half(std::clamp(value, -float(HALF_MAX), float(HALF_MAX)));
        else
            plane[i] = value;
    }
}

void write_file(const Picture &picture, const Encoding &encoding, FILE *stream) {
    const FloatImage &image = picture.image;
    std::vector<Channel> channels = list_channels(picture, encoding);
    Output output(stream);
    Imf::OutputFile file(output, make_header(picture, encoding, channels));
    std::vector<float> strip(channels.size() * image.width * std::min<size_t>(STRIP_ROWS, image.height));
    for (uint32_t y = 0; y < image.height; y += STRIP_ROWS) {
        int rows = std::min(STRIP_ROWS, int(image.height - y));
        size_t count = size_t(rows) * image.width;
        Imath::V2i corner(int(picture.x), int(picture.y + y));
        Imf::FrameBuffer buffer;
        float *plane = strip.data();
        for (const Channel &channel : channels) {
            fill_plane(image.pixels + size_t(y) * image.width * image.channels, image.channels, count,
                       channel, encoding.look, plane);
            buffer.insert(channel.name, Imf::Slice::Make(channel.type, plane, corner, image.width, rows,
                                                         sizeof(float), sizeof(float) * image.width));
            plane += count;
        }
        file.setFrameBuffer(buffer);
        file.writePixels(rows);
    }
}

} // namespace

bool exr_write(const Picture *picture, const Encoding *encoding, FILE *stream, Error *error) try {
    static std::once_flag threads_started;
    std::call_once(threads_started, [] {
        Imf::setGlobalThreadCount(std::min(MAX_THREADS, int(std::thread::hardware_concurrency())));
    });
    write_file(*picture, *encoding, stream);
    return true;
} catch (const std::exception &exception) {
    return error_set(error, ERROR_FAILED, "%s", exception.what());
}

char *exr_read_tag(FILE *stream) try {
    Input input(stream);
    Imf::InputFile file(input, 0);
    const std::string &tag = file.header().typedAttribute<Imf::StringAttribute>(TAG_NAME).value();
    /* The last rows are the last bytes: this throws if they are missing. */
    const char *rows;
    int size;
    const Imath::Box2i &window = file.header().dataWindow();
    int packed_rows = file.header().compression() == Imf::PIZ_COMPRESSION ? PIZ_ROWS : 1;
    file.rawPixelData(window.max.y - (window.max.y - window.min.y) % packed_rows, rows, size);
    return string_copy(tag.c_str());
} catch (const std::exception &) {
    return nullptr;
}
