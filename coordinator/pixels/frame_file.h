/* A whole frame on disk, as frames/JOB/INDEX.raw, .denoised or .partial: a FrameHeader, and then the region's
 * pixels as floats, row by row, with film_layout.h's channels. All is little-endian. It is written as a
 * StagedFile. */
#pragma once

#include "common/job/film_layout.h"

typedef enum FrameKind {
    FRAME_KIND_RAW,
    FRAME_KIND_DENOISED, /* or composited */
    FRAME_KIND_PARTIAL,
    FRAME_KIND_COUNT
} FrameKind;

typedef struct FrameName {
    uint64_t job;
    uint32_t frame;
    FrameKind kind;
} FrameName;

typedef struct FrameHeader {
    char magic[8];
    uint32_t width, height, channels, samples;
    uint64_t checksum;        /* of the pixels */
    uint64_t header_checksum; /* of the members above */
} FrameHeader;

static inline size_t frame_row_size(const FrameHeader *header) {
    return sizeof(float) * header->width * header->channels;
}

/* Free them with free(). */
char *frame_folder(const char *folder, uint64_t job);
char *frame_path(const char *folder, FrameName name);

typedef struct FrameReader {
    int descriptor;
    FrameHeader header;
} FrameReader;

/* These fail with errno set, which is EBADMSG for a wrong checksum or shape. Close it whatever comes of them.
 */
bool frame_open(const char *folder, FrameName name, FrameReader *reader);
bool frame_has_shape(const FrameReader *reader, const FilmLayout *layout);
bool frame_verify(const FrameReader *reader);
bool frame_read_rows(const FrameReader *reader, uint32_t first, uint32_t count, float *rows);
void frame_close(FrameReader *reader);

typedef struct FrameWriter FrameWriter;

/* A failure sticks, and comes out of frame_writer_finish. */
FrameWriter *frame_writer_new(const char *folder, const FilmLayout *layout);
void frame_writer_add_rows(FrameWriter *writer, const float *rows, uint32_t count);

/* A partial frame is not synced. Nor is the folder of the job's folder, if `folder_is_synced`. */
bool frame_writer_finish(FrameWriter *writer, FrameName name, uint32_t samples, bool folder_is_synced,
                         Error *error);

/* Deletes what was not finished. */
void frame_writer_free(FrameWriter *writer);
