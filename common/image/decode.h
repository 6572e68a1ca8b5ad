/* Image files to pixels. The format is told by the content, and only those named here are read. Any thread
 * may call these.
 *
 * A check is quick: it finds a wrong format, a size past the limits and a cut-off file, and fills in all of
 * `image` but its pixels. An OpenEXR image has the size of its display window, and is black outside its data
 * window.
 *
 * Errors are of kind ERROR_INPUT and do not name the file: the caller does. Decoding has cancel points, so it
 * can also fail as cancel_point.h says. */
#pragma once

#include "common/base/memory.h"
#include "common/image/image.h"

/* Textures: PNG, JPEG, WebP, OpenEXR and Radiance. The caller claims their memory, as image_bytes gives it.
 */
bool image_check(Bytes file, Image *image, Error *error);
bool image_decode(Bytes file, Image *image, Error *error);

/* For importers, which convert what a worker does not read: every format of file_format.c. */
bool image_decode_for_import(Bytes file, Image *image, Error *error);

/* Environment maps: OpenEXR and Radiance, to three channels. Texels are as stored: they may be negative or
 * not finite. Decoding claims its memory, so it can also fail as memory_budget.h says. */
bool float_image_check(Bytes file, FloatImage *image, Error *error);
bool float_image_decode(Bytes file, FloatImage *image, Error *error);

/* Reads the LAYERS_SHOWN channels of a file of layers.h. The caller gives the image's width and height. It
 * gets them as RGBA, to be freed, or NULL pixels where the file has none. */
bool layers_read_shown(Bytes file, FloatImage *image, Error *error);
