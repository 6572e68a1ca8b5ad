/* OpenImageIO's readers, for C. A reader takes its file from memory, and no exception leaves it. */
#pragma once

#include "common/image/file_format.h"

typedef struct OiioReader OiioReader;

/* Fills in all of `header` but its pixels, within the limits. `file` must outlive the reader. */
OiioReader *oiio_reader_open(const FileFormat *format, Bytes file, Image *header, Error *error);

void oiio_reader_close(OiioReader *reader);

/* Decodes the first row and the last, and throws them away. */
bool oiio_reader_check_ends(OiioReader *reader, Error *error);

/* All the pixels, to be freed. With 4 `channels` they are as image.h says of an Image; with 3 they are RGB as
 * stored. Grey fills all three colours. It has cancel points. */
void *oiio_reader_read(OiioReader *reader, PixelType type, uint32_t channels, Error *error);

/* A copy of a text attribute, or NULL. */
char *oiio_reader_attribute(const OiioReader *reader, const char *name);

/* For layers_read_shown. */
bool oiio_read_shown(Bytes file, FloatImage *image, Error *error);
