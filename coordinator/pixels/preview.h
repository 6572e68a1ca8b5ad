/* Small linear pictures of frames, in premultiplied RGBA. Nothing is spent on them until someone looks, and
 * they are for the eye alone, so whatever cannot be read is left blank. */
#pragma once

#include "common/image/image.h"
#include "coordinator/pixels/assembly.h"

/* An unfinished frame at no more than PREVIEW_MAX_SIDE, which takes in and shrinks only what is new at each
 * look. */
typedef struct Canvas Canvas;

void canvas_free(Canvas *canvas);

/* Both give a picture within `side` pixels each way. `*canvas` starts as NULL; `parts` has only the extents
 * that it has not had before. */
FloatImage preview_of_parts(const char *folder, const FrameParts *parts, Canvas **canvas, uint32_t side);
FloatImage preview_of_file(const char *folder, FrameName name, uint32_t side);
