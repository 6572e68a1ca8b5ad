#include "coordinator/schedule/work_pool.h"

#include <math.h>
#include <sys/param.h>
#include <utlist.h>

/* Chunks are taken from these bands of a pass in turn, in steps of the golden ratio. What has been rendered
 * at any moment is then a fair sample of the picture, easy sky and hard floor alike, and its rate predicts
 * the rest. */
enum { BAND_COUNT = 89, BAND_STEP = 55 };

/* A pass of no more chunks than this is taken in order instead, since bands would leave scraps of it. */
enum { FEW_CHUNKS = 8 };

static Run all_frames(const WorkPool *pool) {
    return (Run){0, pool->job->frame_count};
}

/* What frames that have not been opened still need. */
static uint64_t work_in(const WorkPool *pool, Run frames) {
    uint64_t work = frames_work(pool->job, frames, FRAME_MAX_SAMPLES);
    STORED_FRAMES_FOREACH(&pool->stored, group) {
        RUN_SET_FOREACH(&group->frames, frames, run)
            work -= frames_work(pool->job, run, group->samples);
    }
    return work;
}

static void start_waiting(WorkPool *pool, Run frames) {
    Run supplied = run_overlap(frames, (Run){0, pool->supplied});
    Run unsent = {frames.first + supplied.count, frames.count - supplied.count};
    uint64_t work = work_in(pool, supplied);
    run_set_add(&pool->waiting, supplied);
    run_set_add(&pool->unsent, unsent);
    pool->waiting_work += work;
    pool->unleased_work += work;
    pool->unstored_work += work + work_in(pool, unsent);
}

static void close_frame(WorkPool *pool, OpenFrame *frame) {
    pool->unleased_work -= (uint64_t)frame->block_count * (frame->samples - frame->next_sample);
    pool->unstored_work -= frame->unstored_work;
    for (Pass *pass = frame->passes, *next; pass; pass = next) {
        next = pass->next;
        pool->unleased_work -= (uint64_t)pass->unleased.total * pass->sample_count;
        run_set_clear(&pass->missing);
        run_set_clear(&pass->unleased);
        free(pass);
    }
    HASH_DEL(pool->open, frame);
    free(frame);
}

/* Takes the frames out of whatever state they are in. */
static void withdraw(WorkPool *pool, Run frames) {
    RUN_SET_FOREACH(&pool->waiting, frames, waiting) {
        uint64_t work = work_in(pool, waiting);
        pool->waiting_work -= work;
        pool->unleased_work -= work;
        pool->unstored_work -= work;
    }
    RUN_SET_FOREACH(&pool->unsent, frames, unsent)
        pool->unstored_work -= work_in(pool, unsent);
    RUN_SET_FOREACH(&pool->failed, frames, failed)
        pool->failed_work -= work_in(pool, failed);
    OpenFrame *frame, *next;
    HASH_ITER(hh, pool->open, frame, next)
        if (frame->index >= frames.first && frame->index < run_end(frames))
            close_frame(pool, frame);
    RunSet *sets[] = {&pool->unsent,    &pool->waiting, &pool->raw,
                      &pool->to_finish, &pool->done,    &pool->failed};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        run_set_remove(sets[i], frames);
}

static bool is_final(const WorkPool *pool, uint32_t frame, Finish finish) {
    return finish != FINISH_NONE || !(pool->job->settings.denoise || frame_uses_blender(pool->job, frame));
}

/* The frames are of one series. */
static void mark_rendered(WorkPool *pool, Run frames, Finish finish) {
    if (is_final(pool, frames.first, finish)) {
        run_set_add(&pool->done, frames);
    } else {
        run_set_add(&pool->raw, frames);
        run_set_add(&pool->to_finish, frames);
    }
}

/* Puts frames that have been withdrawn into the state that their files call for. */
static void place(WorkPool *pool, Run frames) {
    RunSet unrendered = {0};
    run_set_add(&unrendered, frames);
    STORED_FRAMES_FOREACH(&pool->stored, group) {
        RUN_SET_FOREACH(&group->frames, frames, run) {
            SERIES_PARTS_FOREACH(pool->job, run, part) {
                if (group->samples < frame_samples(pool->job, part.first))
                    continue;
                mark_rendered(pool, part, group->finish);
                run_set_remove(&unrendered, part);
            }
        }
    }
    RUN_SET_FOREACH(&unrendered, frames, run)
        start_waiting(pool, run);
    run_set_clear(&unrendered);
}

void work_pool_init(WorkPool *pool, const Job *job) {
    *pool = (WorkPool){.job = job, .supplied = job->frame_count};
    for (size_t i = 0; i < job->series.count; i++)
        pool->submitted_samples = MAX(pool->submitted_samples, series_samples(job, &job->series.items[i]));
    work_pool_refine(pool);
}

void work_pool_destroy(WorkPool *pool) {
    withdraw(pool, all_frames(pool));
    RunSet *sets[] = {&pool->unsent,    &pool->waiting, &pool->raw,
                      &pool->to_finish, &pool->done,    &pool->failed};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        run_set_clear(sets[i]);
    stored_frames_clear(&pool->stored);
}

void work_pool_supply(WorkPool *pool, uint32_t frame_count) {
    uint32_t first = MIN(pool->supplied, frame_count);
    Run moved = {first, MAX(pool->supplied, frame_count) - first};
    const RunSet *from = frame_count > pool->supplied ? &pool->unsent : &pool->waiting;
    pool->supplied = frame_count;
    RUN_SET_FOREACH(from, moved, run) {
        withdraw(pool, run);
        start_waiting(pool, run);
    }
}

void work_pool_restore(WorkPool *pool, Run frames, uint32_t samples, Finish finish) {
    frames = run_overlap(frames, all_frames(pool));
    withdraw(pool, frames);
    stored_frames_set(&pool->stored, frames, samples, finish);
    place(pool, frames);
}

OpenFrame *work_pool_frame(const WorkPool *pool, uint32_t index) {
    OpenFrame *frame;
    HASH_FIND(hh, pool->open, &index, sizeof index, frame);
    return frame;
}

static Pass *find_pass(const OpenFrame *frame, uint32_t first_sample) {
    Pass *pass = frame ? frame->passes : NULL;
    while (pass && pass->first_sample != first_sample)
        pass = pass->next;
    return pass;
}

uint32_t work_pool_current_frame(const WorkPool *pool) {
    if (pool->open)
        return pool->open->index;
    if (pool->waiting.total)
        return pool->waiting.runs.items[0].first;
    const RunSet *ended = pool->raw.total ? &pool->raw : &pool->done;
    return ended->total ? run_end(ended->runs.items[ended->runs.count - 1]) - 1 : 0;
}

static OpenFrame *open_frame(WorkPool *pool, uint32_t index) {
    OpenFrame *frame = NEW(OpenFrame);
    frame->index = index;
    frame->layout = frame_layout(pool->job, index);
    frame->block_count = frame->layout.columns * frame->layout.rows;
    frame->samples = frame_samples(pool->job, index);
    frame->next_sample = stored_frames_samples(&pool->stored, index);
    frame->unstored_work = work_in(pool, (Run){index, 1});
    pool->waiting_work -= frame->unstored_work;
    run_set_remove(&pool->waiting, (Run){index, 1});
    HASH_ADD(hh, pool->open, index, sizeof index, frame);
    return frame;
}

static Pass *add_pass(const WorkPool *pool, OpenFrame *frame, uint32_t first_sample) {
    Pass *pass = NEW(Pass);
    pass->first_sample = first_sample;
    uint32_t end = job_is_for_blender(pool->job) ? frame->samples : pass_end(first_sample, frame->samples);
    pass->sample_count = end - first_sample;
    LL_APPEND(frame->passes, pass);
    return pass;
}

static Pass *begin_pass(const WorkPool *pool, OpenFrame *frame) {
    Pass *pass = add_pass(pool, frame, frame->next_sample);
    frame->next_sample += pass->sample_count;
    run_set_add(&pass->missing, (Run){0, frame->block_count});
    run_set_add(&pass->unleased, (Run){0, frame->block_count});
    return pass;
}

static void change_unleased(WorkPool *pool, Pass *pass, void (*change)(RunSet *, Run), Run blocks) {
    pool->unleased_work -= (uint64_t)pass->unleased.total * pass->sample_count;
    change(&pass->unleased, blocks);
    pool->unleased_work += (uint64_t)pass->unleased.total * pass->sample_count;
}

static Pass *next_pass(WorkPool *pool, OpenFrame **frame) {
    for (*frame = pool->unleased_work > pool->waiting_work ? pool->open : NULL; *frame;
         *frame = (*frame)->hh.next) {
        for (Pass *pass = (*frame)->passes; pass; pass = pass->next)
            if (pass->unleased.total)
                return pass;
        if ((*frame)->next_sample < (*frame)->samples)
            return begin_pass(pool, *frame);
    }
    *frame = open_frame(pool, pool->waiting.runs.items[0].first);
    return begin_pass(pool, *frame);
}

static uint32_t blocks_within(ChunkLimit limit, const OpenFrame *frame, const Pass *pass) {
    double blocks =
        fmin(limit.work / pass->sample_count, limit.bytes / (double)block_size(frame->layout.channels));
    return (uint32_t)fmin(fmax(blocks, 1), CHUNK_MAX_BLOCKS);
}

static Chunk chunk_of(const OpenFrame *frame, const Pass *pass, Run blocks) {
    return (Chunk){frame->index, {blocks.first, blocks.count, pass->first_sample, pass->sample_count}};
}

/* With what follows, where that is under a quarter of a chunk. */
static Run first_blocks(const Pass *pass, uint32_t wanted) {
    Run blocks = pass->unleased.runs.items[0];
    return blocks.count <= MIN(wanted + wanted / 4, CHUNK_MAX_BLOCKS) ? blocks : (Run){blocks.first, wanted};
}

/* Each is shifted by an uneven part of a row, or at some sizes they would all begin on a line. */
static uint32_t band_start(const OpenFrame *frame, uint64_t band) {
    uint64_t shift = band * band * band % BAND_COUNT;
    uint64_t reach = MIN(frame->layout.columns, frame->block_count / BAND_COUNT);
    return (band * frame->block_count + shift * reach) / BAND_COUNT;
}

static Run blocks_of_next_band(const OpenFrame *frame, Pass *pass, uint32_t wanted) {
    Run blocks = {0};
    while (!blocks.count) {
        pass->band = (pass->band + BAND_STEP) % BAND_COUNT;
        uint32_t first = band_start(frame, pass->band), end = band_start(frame, pass->band + 1);
        blocks = run_set_first_within(&pass->unleased, (Run){first, end - first});
    }
    return run_set_first_within(&pass->unleased, (Run){blocks.first, wanted});
}

Chunk work_pool_take(WorkPool *pool, ChunkLimit limit) {
    OpenFrame *frame;
    Pass *pass = next_pass(pool, &frame);
    uint32_t wanted = blocks_within(limit, frame, pass);
    Run blocks = limit.in_order || wanted * FEW_CHUNKS >= frame->block_count
                     ? first_blocks(pass, wanted)
                     : blocks_of_next_band(frame, pass, wanted);
    change_unleased(pool, pass, run_set_remove, blocks);
    return chunk_of(frame, pass, blocks);
}

Chunk work_pool_next_run(WorkPool *pool) {
    OpenFrame *frame;
    const Pass *pass = next_pass(pool, &frame);
    return chunk_of(frame, pass, pass->unleased.runs.items[0]);
}

bool work_pool_is_missing(const WorkPool *pool, Chunk chunk) {
    const Pass *pass = find_pass(work_pool_frame(pool, chunk.frame), chunk.range.first_sample);
    return pass && run_set_first_within(&pass->missing, chunk_blocks(chunk)).count == chunk.range.block_count;
}

Chunk work_pool_missing_part(const WorkPool *pool, Chunk chunk, ChunkLimit limit) {
    const OpenFrame *frame = work_pool_frame(pool, chunk.frame);
    const Pass *pass = find_pass(frame, chunk.range.first_sample);
    if (!pass)
        return (Chunk){0};
    Run blocks = run_set_first_within(&pass->missing, chunk_blocks(chunk));
    blocks.count = MIN(blocks.count, blocks_within(limit, frame, pass));
    return chunk_of(frame, pass, blocks);
}

bool work_pool_claim(WorkPool *pool, Chunk chunk) {
    OpenFrame *frame = run_set_has(&pool->waiting, chunk.frame) ? open_frame(pool, chunk.frame)
                                                                : work_pool_frame(pool, chunk.frame);
    while (frame && frame->next_sample <= chunk.range.first_sample && frame->next_sample < frame->samples)
        begin_pass(pool, frame);
    Pass *pass = find_pass(frame, chunk.range.first_sample);
    Run blocks = chunk_blocks(chunk);
    if (!pass || pass->sample_count != chunk.range.sample_count || run_end(blocks) > frame->block_count ||
        !run_set_first_within(&pass->missing, blocks).count)
        return false;
    change_unleased(pool, pass, run_set_remove, blocks);
    return true;
}

void work_pool_put_back(WorkPool *pool, Chunk chunk) {
    Pass *pass = find_pass(work_pool_frame(pool, chunk.frame), chunk.range.first_sample);
    if (pass)
        RUN_SET_FOREACH(&pass->missing, chunk_blocks(chunk), blocks)
            change_unleased(pool, pass, run_set_add, blocks);
}

Chunk work_pool_receive(WorkPool *pool, Chunk chunk) {
    OpenFrame *frame = work_pool_frame(pool, chunk.frame);
    Pass *pass = find_pass(frame, chunk.range.first_sample);
    if (!pass)
        return (Chunk){0};
    Chunk received = chunk_of(frame, pass, run_set_first_within(&pass->missing, chunk_blocks(chunk)));
    frame->came_whole = received.range.block_count == frame->block_count;
    run_set_remove(&pass->missing, chunk_blocks(received));
    change_unleased(pool, pass, run_set_remove, chunk_blocks(received));
    if (!pass->missing.total) {
        LL_DELETE(frame->passes, pass);
        run_set_clear(&pass->missing);
        run_set_clear(&pass->unleased);
        free(pass);
    }
    return received;
}

bool work_pool_is_received(const WorkPool *pool, uint32_t frame) {
    const OpenFrame *open = work_pool_frame(pool, frame);
    return !open->passes && open->next_sample >= open->samples;
}

bool work_pool_restore_chunk(WorkPool *pool, Chunk chunk) {
    if (!work_pool_claim(pool, chunk))
        return false;
    OpenFrame *frame = work_pool_frame(pool, chunk.frame);
    if (!work_pool_is_missing(pool, chunk)) {
        work_pool_put_back(pool, chunk);
        return false;
    }
    work_pool_store(pool, frame, work_pool_receive(pool, chunk));
    return true;
}

void work_pool_store(WorkPool *pool, OpenFrame *frame, Chunk chunk) {
    frame->unstored_work -= chunk_work(chunk);
    pool->unstored_work -= chunk_work(chunk);
}

void work_pool_lose(WorkPool *pool, OpenFrame *frame, Chunk chunk) {
    Pass *pass = find_pass(frame, chunk.range.first_sample);
    if (!pass)
        pass = add_pass(pool, frame, chunk.range.first_sample);
    run_set_add(&pass->missing, chunk_blocks(chunk));
    change_unleased(pool, pass, run_set_add, chunk_blocks(chunk));
    frame->unstored_work += chunk_work(chunk);
    pool->unstored_work += chunk_work(chunk);
}

Finish work_pool_finish_of(const WorkPool *pool, const OpenFrame *frame) {
    bool needs_more = !frame->came_whole && job_series(pool->job, frame->index)->needs_finishing;
    return job_is_for_blender(pool->job) && !needs_more ? FINISH_AS_RAW : FINISH_NONE;
}

void work_pool_assembled(WorkPool *pool, OpenFrame *frame) {
    Run frames = {frame->index, 1};
    uint32_t samples = frame->samples;
    Finish finish = work_pool_finish_of(pool, frame);
    close_frame(pool, frame);
    stored_frames_set(&pool->stored, frames, samples, finish);
    mark_rendered(pool, frames, finish);
}

void work_pool_finished(WorkPool *pool, uint32_t frame) {
    run_set_remove(&pool->raw, (Run){frame, 1});
    run_set_remove(&pool->to_finish, (Run){frame, 1});
    run_set_add(&pool->done, (Run){frame, 1});
    stored_frames_set(&pool->stored, (Run){frame, 1}, stored_frames_samples(&pool->stored, frame),
                      FINISH_ON_HOST);
}

void work_pool_fail(WorkPool *pool, Run frames) {
    RunSet failing = {0};
    run_set_add(&failing, run_overlap(frames, all_frames(pool)));
    RUN_SET_FOREACH(&pool->done, frames, done)
        run_set_remove(&failing, done);
    RUN_SET_FOREACH(&failing, frames, run) {
        withdraw(pool, run);
        run_set_add(&pool->failed, run);
        pool->failed_work += work_in(pool, run);
    }
    run_set_clear(&failing);
}

void work_pool_restart(WorkPool *pool, Run frames, bool keep_stored) {
    withdraw(pool, frames);
    if (!keep_stored)
        stored_frames_remove(&pool->stored, frames);
    place(pool, frames);
}

void work_pool_refine(WorkPool *pool) {
    withdraw(pool, all_frames(pool));
    /* They were counted towards the earlier number of samples, so withdrawing has not brought them to 0. */
    pool->unstored_work = pool->failed_work = pool->waiting_work = pool->unleased_work = 0;
    pool->total_work = frames_work(pool->job, all_frames(pool), FRAME_MAX_SAMPLES);
    place(pool, all_frames(pool));
}

bool work_pool_were_done(const WorkPool *pool, const FrameGroup *group) {
    /* A job is refined only once it is done, and a denoised file stays until the next one replaces it. */
    const Run all = {0, pool->job->frame_count};
    if (group->samples > pool->submitted_samples)
        return true;
    RUN_SET_FOREACH(&group->frames, all, run) {
        SERIES_PARTS_FOREACH(pool->job, run, part) {
            if (!is_final(pool, part.first, group->finish))
                return false;
        }
    }
    return true;
}

double work_pool_progress(const WorkPool *pool) {
    return (double)(pool->total_work - pool->unstored_work - pool->failed_work) / (double)pool->total_work;
}

uint64_t work_pool_unreceived(const WorkPool *pool) {
    uint64_t work = pool->unstored_work;
    for (const OpenFrame *frame = pool->open; frame; frame = frame->hh.next) {
        work -= frame->unstored_work;
        work += (uint64_t)frame->block_count * (frame->samples - frame->next_sample);
        for (const Pass *pass = frame->passes; pass; pass = pass->next)
            work += (uint64_t)pass->missing.total * pass->sample_count;
    }
    return work;
}
