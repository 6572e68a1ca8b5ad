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

/* Checks the options by themselves. */
bool output_settle(OutputOptions *output, Error *error);

/* Whether a raw file goes beside each frame. */
bool output_keeps_raw(const OutputOptions *output, const Job *job);

/* Where --metadata writes for the image at `path`. Free it. */
char *output_metadata_path(const char *path);

/* Makes the folder that `path` lies in. */
bool output_make_folder(const char *path, Error *error);
