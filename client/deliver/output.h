/* The options that say where frames are written, and as what. */
#pragma once

#include "common/image/encode.h"
#include "common/job/job.h"

typedef struct OutputOptions {
    const char *pattern; /* NULL where nothing is to be written */
    Encoding encoding;
    bool metadata, keep_raw;
    bool movie; /* output_settle sets it, and the encoding's format */
} OutputOptions;

extern const Field OUTPUT_OPTIONS[];
#define OUTPUT_GROUPS(at)                                               \
    {"Output", OUTPUT_OPTIONS, at}, {                                   \
        NULL, LOOK_TABLE, (at) + offsetof(OutputOptions, encoding.look) \
    }

/* Checks the options by themselves. */
bool output_settle(OutputOptions *output, Error *error);

/* Checks that the job's frames have a path each, that what lies there may be replaced and is none of its
 * inputs, that the first can be written, and that ffmpeg can make its movies. */
bool output_check(const OutputOptions *output, const Job *job, Error *error);

/* The same for a job that is on a farm. Its own frames pass though they be read-only, as they may be kept. */
bool output_check_for_fetch(const OutputOptions *output, const Job *job, const Hash *token, Error *error);

/* Whether a raw file goes beside each frame. */
bool output_keeps_raw(const OutputOptions *output, const Job *job);

/* Where --metadata writes for the image at `path`. Free it. */
char *output_metadata_path(const char *path);

/* Makes the folder that `path` lies in. */
bool output_make_folder(const char *path, Error *error);
