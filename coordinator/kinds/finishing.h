/* Rules for any kind of lease that turns a raw frame into its final picture, on a worker's host. The result
 * is gathered in memory. Then its file is written, synced and renamed, its row is committed with its
 * attachment's, and the worker gets its ack. */
#pragma once

#include "coordinator/pixels/assembly.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/serve/result_sink.h"

/* The first frame that waits for Blender, or the first that waits for anything else. */
bool finishing_next(const WorkPool *pool, bool for_blender, Chunk *chunk);
bool finishing_claim(WorkPool *pool, Chunk chunk);
void finishing_put_back(WorkPool *pool, Chunk chunk);

/* Makes the frame's second file from the result, on another thread. */
typedef bool FinishedWriter(const char *folder, const FrameParts *parts, const float *pixels, Damage *damage,
                            Error *error);

void finishing_store(ResultSink *sink, Lease *lease, FinishedWriter *write_file);

/* The members of a LeaseRules that all such kinds share. */
#define FINISHING_RULES \
    .claim = finishing_claim, .put_back = finishing_put_back, .reads_frame = true, .take_piece = gather_piece
