/* The files of this folder are built into libsheaf-oiio.so, which is loaded when an image first needs it.
 * OpenImageIO takes 20 ms and 24 MB to start, and most commands never use it. imports.list names what the
 * plugin may call in the program. */
#pragma once

#include "common/image/oiio/reader.h"
#include "common/image/oiio/writer.h"

#define OIIO_PLUGIN_FILE "libsheaf-oiio.so"

/* Each is oiio_NAME in the plugin, and `NAME` in an OiioPlugin. */
/* clang-format off */
#define OIIO_FUNCTIONS(F) \
    F(reader_open) F(reader_close) F(reader_check_ends) F(reader_read) F(reader_attribute) F(read_shown) \
    F(write_exr) F(write_jpeg) F(write_texture)
/* clang-format on */

#define OIIO_MEMBER(name) __typeof__(oiio_##name) *name; /* NOLINT(bugprone-macro-parentheses) */

typedef struct OiioPlugin {
    const char *version; /* SHEAF_VERSION */
    OIIO_FUNCTIONS(OIIO_MEMBER)
} OiioPlugin;

/* All that the plugin exports. */
extern const OiioPlugin SHEAF_OIIO_PLUGIN __attribute__((visibility("default")));
