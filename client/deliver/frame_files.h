/* Fetches one frame and writes its files, unless their tags show that they are there. A full disk is waited
 * out. */
#pragma once

#include <stdatomic.h>

#include "client/deliver/metadata.h"
#include "client/deliver/movie.h"

/* What the threads of one delivery share. */
typedef struct FrameWriter {
    DeliveryOrder order;
    SceneCache *cache;
    Movies *movies; /* NULL for images */
    atomic_bool has_hinted, has_missed_camera, disk_is_full, stopping;
    atomic_uint node_outputs; /* how many have been written */
} FrameWriter;

typedef enum FrameOutcome {
    FRAME_WRITTEN,
    FRAME_KEPT,   /* the file was there already */
    FRAME_ABSENT, /* the farm does not have it now */
    FRAME_NOT_WRITTEN,
} FrameOutcome;

/* Sets `error` for FRAME_NOT_WRITTEN. */
FrameOutcome frame_files_write(FrameWriter *writer, Connection *connection, uint32_t index, bool partial,
                               Error *error);

/* Whether writing the finished frame would fetch no pixels. */
bool frame_files_exist(const FrameWriter *writer, uint32_t index);
