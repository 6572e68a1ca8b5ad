/* One job's work, and how far each piece of it has come. It does no I/O.
 *
 *   a frame:  (unsent ->) waiting -> open -> (raw ->) done     or failed, from any but the last
 *   a block:  unleased -> leased -> received -> stored         in each pass of an open frame
 *
 * A raw frame waits for a lease on a host, which denoises or composites it.
 * Only open frames take memory, and only their passes that have been begun and not ended. Work is counted in
 * samples of one block. */
#pragma once

#include <uthash.h>

#include "common/job/passes.h"
#include "coordinator/schedule/job_frames.h"
#include "coordinator/schedule/stored_frames.h"

typedef struct Chunk {
    uint32_t frame;
    ChunkRange range;
} Chunk;

typedef struct Pass {
    uint32_t first_sample, sample_count;
    RunSet missing;  /* not received */
    RunSet unleased; /* of those */
    uint32_t band;   /* that its last chunk was taken from */
    struct Pass *next;
} Pass;

typedef struct OpenFrame {
    uint32_t index;
    FilmLayout layout;
    uint32_t block_count, samples;
    bool came_whole;      /* as one result */
    uint32_t next_sample; /* the first of the passes not begun */
    Pass *passes;
    uint64_t unstored_work;
    UT_hash_handle hh;
} OpenFrame;

typedef struct WorkPool {
    const Job *job;
    uint32_t
        supplied; /* so many of the first frames have all their assets on the farm; the rest are unsent */
    RunSet unsent, waiting, raw, done, failed;
    RunSet to_finish; /* the raw frames that are not leased */
    StoredFrames stored;
    uint32_t submitted_samples; /* the most that any frame had */
    OpenFrame *open;            /* in the order that they were opened */
    uint64_t total_work, unstored_work, failed_work;
    uint64_t waiting_work, unleased_work; /* the second includes the first, and neither has unsent frames */
} WorkPool;

static inline Run chunk_blocks(Chunk chunk) {
    return (Run){chunk.range.first_block, chunk.range.block_count};
}

static inline uint64_t chunk_work(Chunk chunk) {
    return (uint64_t)chunk.range.block_count * chunk.range.sample_count;
}

static inline bool chunks_overlap(Chunk a, Chunk b) {
    return a.frame == b.frame && a.range.first_sample == b.range.first_sample &&
           run_overlap(chunk_blocks(a), chunk_blocks(b)).count;
}

static inline bool chunk_is_whole_frame(const Job *job, Chunk chunk) {
    FilmLayout layout = frame_layout(job, chunk.frame);
    return chunk.range.block_count == layout.columns * layout.rows;
}

/* With every frame waiting. `job` must outlive the pool. */
void work_pool_init(WorkPool *pool, const Job *job);
void work_pool_destroy(WorkPool *pool);

/* The first so many frames may be rendered, and the others wait for their assets. */
void work_pool_supply(WorkPool *pool, uint32_t frame_count);

/* These frames are stored with so many samples, and go on from there. */
void work_pool_restore(WorkPool *pool, Run frames, uint32_t samples, Finish finish);

/* For a pool that is being read back: this chunk is stored. False, and nothing is, unless all of it was
 * missing. */
bool work_pool_restore_chunk(WorkPool *pool, Chunk chunk);

OpenFrame *work_pool_frame(const WorkPool *pool, uint32_t index);

/* The frame that is being worked on, else the last one finished. */
uint32_t work_pool_current_frame(const WorkPool *pool);

typedef struct ChunkLimit {
    double work, bytes; /* a chunk is one block, however small these are */
    bool in_order;      /* rather than from all over the picture, which leaves scraps */
} ChunkLimit;

/* Leases the next chunk. There must be unleased work. */
Chunk work_pool_take(WorkPool *pool, ChunkLimit limit);

/* The first run of blocks that is not leased, for work_pool_claim to take part of. There must be one. */
Chunk work_pool_next_run(WorkPool *pool);

/* Whether no block of the chunk has been received. */
bool work_pool_is_missing(const WorkPool *pool, Chunk chunk);

/* The first of a chunk's missing blocks that fit the limit; none, if none is missing. It changes nothing. */
Chunk work_pool_missing_part(const WorkPool *pool, Chunk chunk, ChunkLimit limit);

/* Leases a chunk that was handed out before, opening its frame and pass if need be. False if it is no chunk
 * of this pool, or none of it is missing. */
bool work_pool_claim(WorkPool *pool, Chunk chunk);

/* What is still missing of the chunk can be taken again. */
void work_pool_put_back(WorkPool *pool, Chunk chunk);

/* Marks the first missing blocks of the chunk as received, and returns them. */
Chunk work_pool_receive(WorkPool *pool, Chunk chunk);

/* Whether no block of any pass of this open frame is missing. */
bool work_pool_is_received(const WorkPool *pool, uint32_t frame);

/* Received blocks are on disk. */
void work_pool_store(WorkPool *pool, OpenFrame *frame, Chunk chunk);

/* Stored blocks were found damaged. */
void work_pool_lose(WorkPool *pool, OpenFrame *frame, Chunk chunk);

/* What an open frame will be once its file is made. */
Finish work_pool_finish_of(const WorkPool *pool, const OpenFrame *frame);

void work_pool_assembled(WorkPool *pool, OpenFrame *frame);
void work_pool_finished(WorkPool *pool, uint32_t frame);

/* Those of the frames that are not done fail. */
void work_pool_fail(WorkPool *pool, Run frames);

/* The frames begin again from what their files hold, or without even that. */
void work_pool_restart(WorkPool *pool, Run frames, bool keep_stored);

/* The job now asks for another count of samples. Every frame goes on from what its file holds, and one that
 * has enough stays as it is. */
void work_pool_refine(WorkPool *pool);

/* Whether the group's frames have been done, if only before a refinement, and so have a final picture. */
bool work_pool_were_done(const WorkPool *pool, const FrameGroup *group);

/* The share of the work that is on disk. */
double work_pool_progress(const WorkPool *pool);

/* The work that is neither on disk nor on its way there. */
uint64_t work_pool_unreceived(const WorkPool *pool);
