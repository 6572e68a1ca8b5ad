/* The image formats that Sheaf reads, and what it makes sure of in a file before OpenImageIO sees it.
 * This is the only list: the library is never asked to guess a format, and is never given a file's name. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

/* A bit each. Workers read the first two, from anyone who may submit, so those are kept few. */
typedef enum ImageUse { USE_TEXTURE = 1, USE_ENVIRONMENT = 2, USE_IMPORT = 4 } ImageUse;

typedef struct FileFormat {
    const char *name;   /* for messages */
    const char *plugin; /* OpenImageIO's name for it, or NULL where there is a `decode` */
    unsigned uses;
    bool (*matches)(Bytes file);

    /* Optional, and only for USE_IMPORT. One of formats/decoders.h, in the library's place. */
    bool (*decode)(Bytes file, Image *image, Error *error);

    /* Optional. Refuses a cut-off file. Where the library would decode pixels just to open the file, or would
     * be slow to start, this also fills in `header`, and then a check needs no more. */
    bool (*inspect)(Bytes file, Image *header, Error *error);

    /* Optional. Copies a file that passed `inspect` without its profiles, text and camera data, and returns
     * the copy's size, which is no larger. The library would inflate and parse all that, and keep its strings
     * until the process ends. The copy may also reword what the library would wrongly refuse. */
    size_t (*strip)(Bytes file, uint8_t *copy);

    /* Optional. A copy of the text that has this name, or NULL. It spares starting the library. */
    char *(*find_text)(Bytes file, const char *name);

    bool check_reads_last_row; /* since nothing else tells whether the file is whole */
    bool is_exr;               /* it has named channels, windows and premultiplied alpha */
    bool zero_alpha_is_opaque; /* where it is zero throughout: many writers use that byte as padding */
} FileFormat;

/* NULL where the file is of no format for that use. */
const FileFormat *file_format_find(Bytes file, ImageUse use, Error *error);
