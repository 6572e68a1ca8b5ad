/* What the C++ files that call OpenImageIO share. */
#pragma once

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <mutex>
#include <thread>

extern "C" {
#include "common/image/image.h"
}

// OpenEXR's threads, which all files share. More gain little, since one thread puts the blocks in order.
constexpr int MAX_EXR_THREADS = 16;

// How many rows to read or write at a time: a block for each of OpenEXR's threads, or fewer where a file has
// so many channels that they would take much memory. PIZ packs 32 rows into a block, and ZIP 16.
inline int oiio_strip_rows(size_t row_bytes) {
    constexpr size_t BLOCK_ROWS = 32, STRIP_BYTES = size_t{256} << 20;
    return int(BLOCK_ROWS * std::clamp<size_t>(STRIP_BYTES / BLOCK_ROWS / row_bytes, 1, MAX_EXR_THREADS));
}

// The library wants a name even for a file in memory. It appears in the library's messages.
constexpr const char *OIIO_FILE_NAME = "image";

inline OIIO::TypeDesc oiio_type(PixelType type) {
    const OIIO::TypeDesc types[] = {OIIO::TypeUInt8, OIIO::TypeUInt16, OIIO::TypeHalf, OIIO::TypeFloat};
    return types[type];
}

// Call this before anything else in the library.
inline void oiio_configure() {
    static std::once_flag configured;
    std::call_once(configured, [] {
        OIIO::attribute("try_all_readers", 0);
        // Else it prints, when the process ends, each warning that nobody asked for.
        OIIO::attribute("oiio:print_uncaught_errors", 0);
        // A JPEG's comment is then read whole, and not split at its colons.
        OIIO::attribute("jpeg:com_attributes", 0);
        // A DDS of two channels is a normal map, and not grey with alpha. This restores its third.
        OIIO::attribute("dds:bc5normal", 1);
        // OpenEXR's C core checks a header against the file's size before it allocates.
        OIIO::attribute("openexr:core", 1);
        OIIO::attribute("exr_threads", std::min(MAX_EXR_THREADS, int(std::thread::hardware_concurrency())));
    });
}
