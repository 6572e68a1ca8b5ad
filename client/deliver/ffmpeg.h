/* Runs the user's ffmpeg. Its builds differ in their encoders, and one that is listed may still not work, so
 * an encoder is chosen by trying it. ffmpeg runs within a folder of Sheaf's own, so that no name of the
 * user's is among its arguments, and leaves FFMPEG_MOVIE there. */
#pragma once

#include "client/sheaf.h"
#include "common/base/memory.h"

#define FFMPEG_FRAME "%07u.png"
#define FFMPEG_MOVIE "movie.mp4"

typedef struct MovieFormat {
    uint32_t width, height;
    double fps;
} MovieFormat;

typedef struct Encoder Encoder;

/* The best that makes a movie of this format. Where none does, or there is no ffmpeg, it is ERROR_INPUT. */
const Encoder *ffmpeg_choose_encoder(const char *folder, MovieFormat format, const SheafCancel *cancel,
                                     Error *error);

typedef struct MovieSource {
    uint32_t first, count; /* the numbers of its frames' files */
    const char *comment;   /* may be empty */
} MovieSource;

bool ffmpeg_encode(const char *folder, const Encoder *encoder, MovieFormat format, MovieSource source,
                   const SheafCancel *cancel, Error *error);
