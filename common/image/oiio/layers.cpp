#include "common/image/oiio/layers.h"

#include <OpenImageIO/strutil.h>

extern "C" {
#include "common/image/oiio/reader.h"
}

namespace {

using OIIO::Strutil::starts_with;

[[noreturn]] void throw_damaged(const std::string &cause) {
    throw std::runtime_error("the OpenEXR image is damaged or cut off: " + cause.substr(0, cause.find('\n')));
}

// The stamp of the file's path is left out: it names a worker's copy.
bool is_blenders(const std::string &name) {
    static const char *const NAMES[] = {"BlenderMultiChannel",
                                        "colorInteropID",
                                        "Camera",
                                        "Date",
                                        "Frame",
                                        "FrameRange",
                                        "Hostname",
                                        "Lens",
                                        "Marker",
                                        "Memory",
                                        "Note",
                                        "RenderTime",
                                        "Scene",
                                        "Strip",
                                        "Time"};
    return starts_with(name, "cryptomatte/") || starts_with(name, "cycles.") ||
           std::find(std::begin(NAMES), std::end(NAMES), name) != std::end(NAMES);
}

} // namespace

LayersFile::LayersFile(Bytes file, uint32_t expected_width, uint32_t expected_height)
    : memory(file.data, file.size), width(int(expected_width)), height(int(expected_height)) {
    oiio_configure();
    input = OIIO::ImageInput::create("openexr");
    if (!input)
        throw std::runtime_error(OIIO::geterror());
    input->threads(1);
    OIIO::ImageSpec first;
    if (!input->set_ioproxy(&memory) || !input->open(OIIO_FILE_NAME, first))
        throw_damaged(input->geterror());
    top = first.y;
    for (int part = 0; part < first.get_int_attribute("oiio:subimages", 1); part++) {
        if (!input->seek_subimage(part, 0))
            throw_damaged(input->geterror());
        add_part(part, input->spec());
    }
}

void LayersFile::add_part(int part, const OIIO::ImageSpec &spec) {
    if (spec.deep || spec.tile_width || spec.width != width || spec.height != height || spec.y != top)
        throw std::runtime_error("the layers are deep, tiled or not of their frame's size");
    size_t count = channels.size() + spec.nchannels;
    if (count > LAYERS_MAX_CHANNELS || count * width * height > LAYERS_MAX_VALUES)
        throw std::runtime_error("the layers pass the limit of " + std::to_string(LAYERS_MAX_CHANNELS) +
                                 " channels, or of " + std::to_string(LAYERS_MAX_VALUES) + " values in all");
    for (int index = 0; index < spec.nchannels; index++) {
        const std::string &name = spec.channelnames[index];
        if (find(name))
            throw std::runtime_error("the layers have two channels named " + name);
        bool is_half = spec.channelformat(index) == OIIO::TypeHalf;
        channels.push_back({name, is_half ? OIIO::TypeHalf : OIIO::TypeFloat, part, index});
    }
    part_channel_counts.push_back(spec.nchannels);
    for (const OIIO::ParamValue &attribute : spec.extra_attribs)
        if (attribute.type() == OIIO::TypeString && is_blenders(attribute.name().string()) &&
            !attributes.contains(attribute.name()))
            attributes.push_back(attribute);
}

const LayersFile::Channel *LayersFile::find(const std::string &name) const {
    auto found = std::find_if(channels.begin(), channels.end(),
                              [&](const Channel &channel) { return channel.name == name; });
    return found == channels.end() ? nullptr : &*found;
}

// A part's channels are compressed together, so each part that is wanted is decoded once, and whole.
void LayersFile::read(const std::vector<const Channel *> &wanted, int first_row, int rows, float *pixels) {
    std::vector<std::vector<size_t>> places(part_channel_counts.size());
    for (size_t place = 0; place < wanted.size(); place++)
        places[wanted[place]->part].push_back(place);
    std::vector<float> strip;
    for (size_t part = 0; part < places.size(); part++) {
        int count = part_channel_counts[part], step = oiio_strip_rows(sizeof(float) * width * count);
        for (int done = 0; done < rows && !places[part].empty(); done += step) {
            int y = top + first_row + done, strip_rows = std::min(step, rows - done);
            size_t pixel_count = size_t(strip_rows) * width;
            strip.resize(pixel_count * count);
            if (!input->read_scanlines(int(part), 0, y, y + strip_rows, 0, 0, count, OIIO::TypeFloat,
                                       strip.data()))
                throw_damaged(input->geterror());
            float *to = pixels + size_t(done) * width * wanted.size();
            for (size_t pixel = 0; pixel < pixel_count; pixel++)
                for (size_t place : places[part])
                    to[pixel * wanted.size() + place] = strip[pixel * count + wanted[place]->index];
        }
    }
}

void LayersFile::copy_attributes(OIIO::ImageSpec &to) const {
    for (const OIIO::ParamValue &attribute : attributes)
        to.attribute(attribute.name(), attribute.get_string());
}

bool oiio_read_shown(Bytes file, FloatImage *image, Error *error) try {
    *image = {image->width, image->height, 4, nullptr};
    LayersFile layers(file, image->width, image->height);
    std::vector<const LayersFile::Channel *> wanted;
    for (const char *name : {LAYERS_SHOWN "R", LAYERS_SHOWN "G", LAYERS_SHOWN "B", LAYERS_SHOWN "A"})
        wanted.push_back(layers.find(name));
    if (std::count(wanted.begin(), wanted.end(), nullptr))
        return true;
    image->pixels = NEW_ARRAY(float, size_t(image->width) * image->height * image->channels);
    layers.read(wanted, 0, int(image->height), image->pixels);
    return true;
} catch (const std::exception &exception) {
    free(image->pixels);
    image->pixels = nullptr;
    return error_set(error, ERROR_FAILED, "%s", exception.what());
}
