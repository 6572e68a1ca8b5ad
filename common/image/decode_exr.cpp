// OpenEXR's C++ interface: its C ones cannot read DWAB, or read it only as half floats.
#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <vector>

extern "C" {
#include "common/base/cancel_point.h"
#include "common/image/decode_formats.h"
#include "common/scene/limits.h"
}

namespace {

// Read between cancel points: the most that any compression packs into one block.
constexpr int64_t BAND_ROWS = 256;

class MemoryStream : public Imf::IStream {
  public:
    explicit MemoryStream(Bytes bytes) : Imf::IStream("image"), file(bytes) {
    }
    bool read(char *data, int size) override {
        if (position > file.size || static_cast<size_t>(size) > file.size - position) {
            starved = true;
            throw Iex::InputExc("It ends early.");
        }
        memcpy(data, file.data + position, size);
        position += size;
        return position < file.size;
    }
    uint64_t tellg() override {
        return position;
    }
    void seekg(uint64_t to) override {
        position = to;
    }
    bool starved = false;

  private:
    Bytes file;
    uint64_t position = 0;
};

// R, G and B, else those of the first layer that has them, else a lone Y.
std::vector<std::string> colour_channels(const Imf::ChannelList &channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    layers.insert("");
    for (const std::string &layer : layers) {
        std::string prefix = layer.empty() ? "" : layer + ".";
        if (channels.findChannel(prefix + "R") && channels.findChannel(prefix + "G") &&
            channels.findChannel(prefix + "B"))
            return {prefix + "R", prefix + "G", prefix + "B"};
    }
    if (channels.findChannel("Y") && !channels.findChannel("RY"))
        return {"Y"};
    return {};
}

// `pixels` has room for the rows from `first` to `last`.
void read_rows(Imf::InputFile &input, const std::vector<std::string> &channels, int first, int last,
               float *pixels) {
    const Imath::Box2i &window = input.header().dataWindow();
    Imath::Box2i rows({window.min.x, first}, {window.max.x, last});
    Imf::FrameBuffer buffer;
    for (size_t i = 0; i < channels.size(); i++)
        buffer.insert(channels[i], Imf::Slice::Make(Imf::FLOAT, pixels + i, rows, 3 * sizeof(float)));
    input.setFrameBuffer(buffer);
    input.readPixels(first, last);
}

bool read_image(MemoryStream &stream, bool pixels, FloatImage *image, Error *error) {
    Imf::InputFile input(stream);
    Imath::Box2i window = input.header().dataWindow();
    int64_t width = int64_t{window.max.x} - window.min.x + 1,
            height = int64_t{window.max.y} - window.min.y + 1;
    if (!image_size_check(width, height, error))
        return false;
    if (!input.isComplete())
        return image_cut_off(error);
    std::vector<std::string> channels = colour_channels(input.header().channels());
    if (channels.empty())
        return error_set(error, ERROR_INPUT, "the OpenEXR image has no R, G and B channels");
    *image = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 3, nullptr};
    if (!pixels) {
        std::vector<float> row(width * 3);
        for (int y : {window.min.y, window.max.y})
            read_rows(input, channels, y, y, row.data());
        return true;
    }
    if (!float_image_claim(width, height, error))
        return false;
    image->pixels = static_cast<float *>(memory_new(width * height, 3 * sizeof(float)));
    for (int64_t row = 0; row < height; row += BAND_ROWS) {
        if (!cancel_point(error))
            return false;
        read_rows(input, channels, static_cast<int>(window.min.y + row),
                  static_cast<int>(window.min.y + std::min(row + BAND_ROWS, height) - 1),
                  image->pixels + row * width * 3);
    }
    if (channels.size() == 1)
        for (float *pixel = image->pixels; pixel < image->pixels + width * height * 3; pixel += 3)
            pixel[1] = pixel[2] = pixel[0];
    return true;
}

} // namespace

bool exr_decode(Bytes file, bool pixels, FloatImage *image, Error *error) {
    // Opening a file allocates by its header's figures, before they can be checked here.
    static std::once_flag limits_set;
    std::call_once(limits_set, [] {
        Imf::Header::setMaxImageSize(LIMIT_IMAGE_SIDE, LIMIT_IMAGE_SIDE);
        Imf::Header::setMaxTileSize(LIMIT_IMAGE_SIDE, LIMIT_IMAGE_SIDE);
    });
    MemoryStream stream(file);
    try {
        return read_image(stream, pixels, image, error);
    } catch (const std::exception &exception) {
        return stream.starved ? image_cut_off(error) : error_set(error, ERROR_INPUT, "%s", exception.what());
    }
}
