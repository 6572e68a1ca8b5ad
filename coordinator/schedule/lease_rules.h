/* All that the coordinator knows about one kind of lease. The scheduler and the server ask these rules, and
 * never which kind a lease is. coordinator/kinds has the rules of each.
 *
 * A lease runs in one of two places:
 *
 *   on a device:  a chunk from the job's work pool, in that device's queue. It is sized by the device's
 *                 measured rate, and its time counts against the job's fair share.
 *   on the host:  one frame, for the worker as a whole. It takes no device, so it is handed out at once.
 *
 * Either may be long: one call of another program, which takes as long as it takes. Its worker watches that
 * program, so the coordinator sets no time limit. Its result stands or falls whole, and counts against the
 * coordinator's memory only once it is pulled. */
#pragma once

#include "coordinator/schedule/farm_state.h"
#include "coordinator/schedule/obstacle.h"

/* Where results go. Only the server has one. */
typedef struct ResultSink ResultSink;

struct LeaseRules {
    const char *activity; /* as in "it is denoising" and "denoising failed" */
    bool on_device;
    bool is_long;

    /* Who fits. A worker must also offer the kind, and have the job's tags. Of the kinds that run on a
     * device, a job gets the last in the table that it needs. */
    bool (*is_needed)(const FarmJob *job);
    /* OBSTACLE_KIND, _RENDERER or _NONE. A host fits if any of its devices does. NULL where all do. */
    Obstacle (*fit)(const FarmDevice *device, const FarmJob *job);
    /* Sets the job's renderer, before this worker gets a lease. It may then fit no more. This may be NULL. */
    void (*bind)(const Scheduler *scheduler, FarmJob *job, const FarmWorker *worker);
    Reason (*explain)(const Scheduler *scheduler, const FarmJob *job); /* why the job waits, when none fits */
    const char *(*blender)(const Lease *lease); /* the full version that a lease names; NULL for none */

    /* What it costs. */
    uint64_t (*result_size)(const FilmLayout *layout, Chunk chunk); /* in bytes */
    uint32_t max_per_worker;                                        /* on the host */
    bool may_duplicate; /* on a device: a faster one may race a straggler for the same blocks */

    /* Its work. */
    /* On a device: claims its next chunk of a job that has unleased work. With no blocks, it should wait. */
    Chunk (*cut)(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device);
    bool (*next)(const WorkPool *pool, Chunk *chunk); /* on the host: what is to be leased, if anything */
    bool (*claim)(WorkPool *pool, Chunk chunk);       /* marks it as leased; false if it is not wanted */
    void (*put_back)(WorkPool *pool, Chunk chunk);
    bool reads_frame; /* its ticket lets the worker download the frame's raw file and attachments */

    /* How a result is accepted. Its pieces come in order, and have been checked to be finite floats in whole
     * units. `take_whole` follows the last, and sees that the worker gets an ack or a revoke. It then owns
     * the attachment, which only a long lease may have, and which is on disk by then. */
    size_t (*piece_unit)(const Lease *lease); /* in bytes */
    bool may_be_packed;                       /* its unit is a block, which packing.h can carry */
    void (*take_piece)(ResultSink *sink, Lease *lease, const ResultMessage *piece);
    void (*take_whole)(ResultSink *sink, Lease *lease);
};
