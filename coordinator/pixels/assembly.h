/* Makes a frame's file from its passes. A pixel is the mean of its passes, weighted by their samples and
 * summed in pass order, so how they were cut into extents never shows. It works a band at a time, in little
 * memory. */
#pragma once

#include "coordinator/pixels/frame_file.h"
#include "coordinator/pixels/spool_file.h"

/* All that there is of one frame. */
typedef struct FrameParts {
    uint64_t job;
    uint32_t frame;
    FilmLayout layout;
    uint32_t samples;      /* that it has when it is whole */
    uint32_t base_samples; /* in its raw file from before the job was refined; else 0 */
    uint64_t spool;
    Extents extents;
    bool has_attachments;  /* or may have: its pixels, of one pass, are then good only together with those */
    bool folder_is_synced; /* see frame_writer_finish */
} FrameParts;

typedef struct Damage {
    bool raw_file;
    uint32_t
        raw_samples; /* with `raw_file`: it is sound, but has these samples, more than was known; else 0 */
    Extents extents;
} Damage;

/* Where it finds damage it succeeds, and makes no raw file. In a partial one, what is damaged or missing is
 * 0. */
bool assemble_frame(const char *folder, FrameParts *parts, FrameKind kind, Damage *damage, Error *error);

/* The raw file with other colours: the region's RGBA, row by row. */
bool assemble_denoised(const char *folder, const FrameParts *parts, const float *colours, Damage *damage,
                       Error *error);
