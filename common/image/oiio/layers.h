/* An open multilayer EXR, for the C++ that reads one. layers.h has the contract. Its faults are thrown. */
#pragma once

#include "common/image/oiio/library.h"

#include <stdexcept>
#include <string>
#include <vector>

extern "C" {
#include "common/image/layers.h"
}

class LayersFile {
  public:
    struct Channel {
        std::string name;
        OIIO::TypeDesc type; // half or float
        int part, index;
    };

    // `file` must outlive it.
    LayersFile(Bytes file, uint32_t expected_width, uint32_t expected_height);

    const Channel *find(const std::string &name) const;

    // Gives those rows of the `wanted` channels, interleaved in that order.
    void read(const std::vector<const Channel *> &wanted, int first_row, int rows, float *pixels);

    // Only what Blender says about the picture: other attributes would steer the library's writer.
    void copy_attributes(OIIO::ImageSpec &to) const;

    std::vector<Channel> channels;

  private:
    void add_part(int part, const OIIO::ImageSpec &spec);

    OIIO::Filesystem::IOMemReader memory;
    std::unique_ptr<OIIO::ImageInput> input;
    std::vector<int> part_channel_counts;
    int width, height, top = 0;
    OIIO::ParamValueList attributes;
};
