/* The host enqueues rounds in batches, each ending with a read of the device's counters, and keeps a few
 * batches ahead of the one that it waits for. So the device never waits for the host, and the host learns a
 * little late that a film is full; the rounds in between serve the other film, or find nothing to do.
 *
 * A chunk first waits for its frame to be learnt. The oldest two chunks each hold a film, from their first
 * launch until their result has been taken. They share the pool if they are of one frame. */
#include "worker/render/renderer.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/clock.h"
#include "worker/render/film.h"
#include "worker/render/learner.h"
#include "worker/render/pool.h"

/* The queue must outlast the host's handling of a result. Once every path has begun, the rounds that the
 * longest can take are sent at once: they are too short for the host to keep up with one by one. */
enum { BATCHES_AHEAD = 4, MIN_BATCHES_AHEAD = 2 };

/* Under a noise threshold, the samples before the first check of a block. Later checks come each time that
 * half as many again have been taken, in whole runs of both halves. */
enum { FIRST_CHECK = 48, CHECK_UNIT = 16 };

typedef enum ChunkState {
    CHUNK_LEARNING,
    CHUNK_WAITING,
    CHUNK_FILLING,
    CHUNK_READING,
    CHUNK_TAKEN
} ChunkState;

typedef struct PushedChunk {
    ChunkResult result;
    RenderFrame *pushed; /* the frame as it was built */
    RenderFrame *frame;  /* its guided copy, once the chunk is past CHUNK_LEARNING */
    ChunkRange range;
    ChunkState state;
    bool dropped; /* it only waits for its paths to leave the pool */
    uint32_t film;
    FilmWork work;
    uint64_t first_batch; /* the counters of those before it tell of other work */
    uint32_t finished;    /* paths of this work, when the counters were last read */
    uint64_t end_batch;   /* one past the last that its bounces can take; 0 until all its paths have begun */
    Event *read;
} PushedChunk;

struct Renderer {
    const DeviceInfo *info;
    Device *device;
    Pool pool;
    Residency residency;
    Learner *learner;
    ARRAY(PushedChunk) chunks;
    Film films[FILM_COUNT];
    double last_time; /* up to which the device's time has been given to chunks */
    RendererCounters counters;
};

Renderer *renderer_new(const DeviceInfo *info, const RendererOptions *options, Error *error) {
    Device *device = device_open(info, options->profile, error);
    if (!device)
        return NULL;
    Renderer *renderer = NEW(Renderer);
    renderer->info = info;
    renderer->device = device;
    if (options->precise_maths)
        device_use_precise_maths(device);
    for (size_t film = 0; film < FILM_COUNT; film++)
        renderer->films[film] = film_open(device, info);
    pool_open(&renderer->pool, device, info, options->megakernel);
    /* A tenth is left to the films, the driver and the display. */
    uint64_t room = info->memory - info->memory / 10 - pool_max_bytes(&renderer->pool);
    renderer->residency = (Residency){.device = device, .info = info, .room = room};
    renderer->learner = learner_new(&renderer->residency, options->learning_grid);
    if (device_check(device, error))
        return renderer;
    renderer_free(renderer);
    return NULL;
}

static void remove_chunk(Renderer *renderer, size_t index) {
    PushedChunk *chunk = &renderer->chunks.items[index];
    if (chunk->state > CHUNK_WAITING) {
        device_wait(renderer->device, chunk->read);
        renderer->films[chunk->film].held = false;
        renderer->pool.launch.work[chunk->film].sample_count = 0;
        residency_unpin(&renderer->residency, chunk->frame);
    }
    RenderFrame *frame = chunk->pushed;
    memmove(chunk, chunk + 1, (--renderer->chunks.count - index) * sizeof *chunk);
    bool wanted = false;
    for (size_t i = 0; i < renderer->chunks.count && !wanted; i++)
        wanted = renderer->chunks.items[i].pushed == frame;
    if (!wanted)
        learner_remove(renderer->learner, frame);
    render_frame_release(frame);
}

void renderer_free(Renderer *renderer) {
    if (!renderer)
        return;
    while (renderer->pool.batches_seen < renderer->pool.batches_sent)
        pool_await_batch(&renderer->pool);
    while (renderer->chunks.count)
        remove_chunk(renderer, 0);
    for (size_t film = 0; film < FILM_COUNT; film++)
        film_close(&renderer->films[film]);
    learner_free(renderer->learner);
    residency_release(&renderer->residency);
    pool_close(&renderer->pool);
    device_close(renderer->device);
    free(renderer->chunks.items);
    free(renderer);
}

/* Finds a frame's kernels. Where there is room, its pages go up now, while the frame before it renders. */
static bool load_frame(Renderer *renderer, const RenderFrame *frame, Error *error) {
    Buffer *buffers[MAX_PAGES];
    double start = clock_seconds();
    bool ready = residency_check(&renderer->residency, frame, error) &&
                 pool_find_kernels(&renderer->pool, frame, &(Kernels){0}, error) &&
                 (frame->learner || learner_prepare(renderer->learner, frame, error));
    renderer->counters.compile_seconds += clock_seconds() - start;
    renderer->last_time += clock_seconds() - start;
    if (ready && residency_pin(&renderer->residency, frame, buffers))
        residency_unpin(&renderer->residency, frame);
    return ready;
}

bool renderer_prepare(Renderer *renderer, const RenderFrame *frame, Error *error) {
    return learner_result(renderer->learner, frame) || load_frame(renderer, frame, error);
}

void renderer_push(Renderer *renderer, uint64_t id, RenderFrame *frame, ChunkRange range) {
    RenderFrame *guided = learner_result(renderer->learner, frame);
    ARRAY_PUSH(&renderer->chunks, (PushedChunk){.result = {.id = id},
                                                .pushed = render_frame_retain(frame),
                                                .frame = guided,
                                                .range = range,
                                                .state = guided ? CHUNK_WAITING : CHUNK_LEARNING});
    learner_add(renderer->learner, frame);
}

/* Where only dropped chunks have paths in the pool, those need not run to their ends, which may be slow. */
static void discard_dropped_paths(Renderer *renderer) {
    PushedChunk *chunks = renderer->chunks.items, *end = chunks + MIN(renderer->chunks.count, FILM_COUNT);
    for (const PushedChunk *chunk = chunks; chunk < end; chunk++)
        if (chunk->state == CHUNK_FILLING && !chunk->dropped)
            return;
    pool_discard_paths(&renderer->pool);
    for (PushedChunk *chunk = chunks; chunk < end; chunk++) {
        chunk->first_batch = renderer->pool.batches_sent;
        chunk->finished = 0;
    }
}

void renderer_drop(Renderer *renderer, uint64_t id) {
    for (size_t i = renderer->chunks.count; i--;) {
        PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->result.id != id || chunk->dropped)
            continue;
        if (chunk->state != CHUNK_FILLING) {
            remove_chunk(renderer, i);
            continue;
        }
        chunk->dropped = true;
        chunk->first_batch = renderer->pool.batches_sent;
        renderer->pool.launch.work[chunk->film].sample_count = 0;
        discard_dropped_paths(renderer);
    }
}

static PushedChunk *first_filling(const Renderer *renderer) {
    for (size_t i = 0; i < renderer->chunks.count && i < FILM_COUNT; i++)
        if (renderer->chunks.items[i].state == CHUNK_FILLING)
            return &renderer->chunks.items[i];
    return NULL;
}

/* Gives the film its chunk's next samples: all that are left, unless its noise is to be checked. */
static void begin_work(Renderer *renderer, PushedChunk *chunk) {
    const RenderFrame *frame = chunk->frame;
    ChunkRange range = chunk->range;
    uint32_t before = chunk->work.samples_before + chunk->work.sample_count,
             count = range.sample_count - before;
    uint32_t owed = frame->min_samples - MIN(frame->min_samples, range.first_sample);
    if (frame->noise_threshold > 0)
        count = MIN(count, before ? before / 2 / CHECK_UNIT * CHECK_UNIT
                                  : MAX(FIRST_CHECK, roundup(owed, CHECK_UNIT)));
    /* A pass that is one Nth of the frame's samples may have N times the frame's variance. */
    double limit = frame->noise_threshold * frame->noise_threshold * frame->samples / range.sample_count;
    chunk->work = (FilmWork){range.first_block, range.block_count, range.first_sample + before, count, before,
                             (float)limit};
    chunk->first_batch = renderer->pool.batches_sent;
    chunk->finished = 0;
    chunk->end_batch = 0;
    renderer->pool.launch.work[chunk->film] = chunk->work;
}

/* Begins a waiting chunk, if it can run beside what is in the pool. */
static bool admit(Renderer *renderer, PushedChunk *chunk, Error *error) {
    Pool *pool = &renderer->pool;
    const PushedChunk *filling = first_filling(renderer);
    if ((filling && filling->frame != chunk->frame) ||
        !residency_pin(&renderer->residency, chunk->frame, pool->buffers + BUFFER_FIRST_PAGE))
        return true;
    chunk->state = CHUNK_FILLING;
    chunk->film = renderer->films[0].held;
    Film *film = &renderer->films[chunk->film];
    film->held = true;
    chunk->result.started = clock_seconds() - chunk->result.seconds;
    renderer->counters.refilled_chunks += filling != NULL;
    if (!filling)
        renderer->last_time = clock_seconds();
    pool->launch.scene = chunk->frame->scene;
    pool->launch.film = film_data(chunk->frame);
    pool->many_pages = chunk->frame->features & FEATURE_MANY_PAGES;
    film_clear(film, renderer->device, &pool->launch.film, chunk->range.block_count);
    pool->buffers[BUFFER_FIRST_FILM + chunk->film] = film->sums;
    pool_reset_progress(pool, chunk->film);
    begin_work(renderer, chunk);
    if (!filling)
        pool_take_memory(pool);
    return filling || pool_find_kernels(pool, chunk->frame, &pool->kernels, error);
}

/* No further than the first chunk's end, where the host will want to begin another. */
static uint64_t batches_wanted(const Renderer *renderer) {
    uint64_t end = renderer->pool.batches_seen + MAX_BATCHES_AHEAD;
    for (size_t i = 0; i < renderer->chunks.count && i < FILM_COUNT; i++) {
        const PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->state == CHUNK_FILLING && !chunk->end_batch)
            return BATCHES_AHEAD;
        end = chunk->state == CHUNK_FILLING ? MIN(end, chunk->end_batch) : end;
    }
    return MAX(end, renderer->pool.batches_seen + MIN_BATCHES_AHEAD) - renderer->pool.batches_seen;
}

static void send_batches(Renderer *renderer) {
    const PushedChunk *oldest = first_filling(renderer);
    while (oldest && renderer->pool.batches_sent - renderer->pool.batches_seen < batches_wanted(renderer)) {
        renderer->pool.launch.first_film = oldest->film;
        pool_send_batch(&renderer->pool);
    }
}

static void begin_reading(Renderer *renderer, PushedChunk *chunk) {
    Pool *pool = &renderer->pool;
    const Film *film = &renderer->films[chunk->film];
    pool->buffers[BUFFER_MEANS] = download_buffer(film->means);
    pool_launch_on_film(pool, KERNEL_RESOLVE, chunk->film);
    pool->buffers[BUFFER_MEANS] = NULL;
    chunk->read = download_start(film->means, film->means_size, (const void **)&chunk->result.pixels);
    chunk->state = CHUNK_READING;
    pool->launch.work[chunk->film].sample_count = 0;
    renderer->counters.film_bytes_copied += renderer->info->shares_host_memory ? 0 : film->means_size;
}

/* Moves a filling chunk on if its film's work is done. Returns false once a dropped one has left the pool. */
static bool advance(Renderer *renderer, PushedChunk *chunk, const FilmProgress *progress) {
    const FilmWork *work = &chunk->work;
    uint32_t blocks = work->samples_before ? progress->queued_blocks.value : work->block_count;
    uint32_t total = blocks * work->sample_count * BLOCK_PIXELS;
    if (!chunk->end_batch && (chunk->dropped || progress->issued.value >= total))
        chunk->end_batch =
            renderer->pool.batches_seen + howmany(chunk->frame->scene.bounces + 1, BATCH_ROUNDS);
    if (chunk->dropped)
        return progress->finished.value < MIN(progress->issued.value, total);
    if (progress->finished.value < total)
        return true;
    chunk->result.paths +=
        film_pixels_in(&chunk->frame->layout, chunk->range) * work->sample_count * blocks / work->block_count;
    if (!blocks || work->samples_before + work->sample_count == chunk->range.sample_count) {
        begin_reading(renderer, chunk);
    } else {
        pool_reset_progress(&renderer->pool, chunk->film);
        pool_launch_on_film(&renderer->pool, KERNEL_CONVERGE, chunk->film);
        begin_work(renderer, chunk);
    }
    return true;
}

/* Counts a batch's rays and time, and shares them among the chunks by the paths that each finished in it. */
static void account(Renderer *renderer, const Progress *progress, uint64_t batch) {
    size_t count = MIN(renderer->chunks.count, FILM_COUNT);
    double weights[FILM_COUNT] = {0}, now = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->state == CHUNK_FILLING && batch >= chunk->first_batch) {
            weights[i] = 1.0 + progress->films[chunk->film].finished.value - chunk->finished;
            chunk->finished = progress->films[chunk->film].finished.value;
        }
    }
    if (weights[0] + weights[1] > 0) {
        uint64_t rays = renderer->pool.batch_rays,
                 rays_of_first = (uint64_t)((double)rays * (weights[0] / (weights[0] + weights[1])));
        for (size_t i = 0; i < count; i++) {
            renderer->chunks.items[i].result.rays += i ? rays - rays_of_first : rays_of_first;
            renderer->chunks.items[i].result.seconds +=
                (now - renderer->last_time) * weights[i] / (weights[0] + weights[1]);
        }
        renderer->last_time = now;
    }
}

static void await_batch(Renderer *renderer) {
    uint64_t number = renderer->pool.batches_seen;
    const Progress *progress = pool_await_batch(&renderer->pool);
    if (!progress)
        return;
    account(renderer, progress, number);
    for (size_t i = MIN(renderer->chunks.count, FILM_COUNT); i--;) {
        PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->state == CHUNK_FILLING && number >= chunk->first_batch &&
            !advance(renderer, chunk, &progress->films[chunk->film]))
            remove_chunk(renderer, i);
    }
}

/* The first chunk whose frame has been learnt since the chunk was pushed. */
static PushedChunk *newly_learnt(const Renderer *renderer) {
    for (size_t i = 0; i < renderer->chunks.count; i++) {
        PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->state == CHUNK_LEARNING && learner_result(renderer->learner, chunk->pushed))
            return chunk;
    }
    return NULL;
}

bool renderer_may_compile(const Renderer *renderer) {
    return newly_learnt(renderer);
}

static bool take_guide(Renderer *renderer, const RenderFrame *frame, Error *error) {
    RenderFrame *guided = learner_result(renderer->learner, frame);
    for (size_t i = 0; i < renderer->chunks.count; i++) {
        PushedChunk *chunk = &renderer->chunks.items[i];
        if (chunk->state == CHUNK_LEARNING && chunk->pushed == frame) {
            chunk->frame = guided;
            chunk->state = CHUNK_WAITING;
        }
    }
    return load_frame(renderer, guided, error);
}

/* Where the oldest chunk cannot begin, the device has nothing to do but learn, and that chunk is charged the
 * time. A pass that runs between batches counts with those. */
static bool learn(Renderer *renderer, Error *error) {
    QueuePosition queue = {renderer->pool.batches_sent, renderer->pool.batches_seen};
    PushedChunk *oldest = &renderer->chunks.items[0];
    if (oldest->state > CHUNK_WAITING)
        return learner_poll(renderer->learner, queue, error);
    double start = clock_seconds();
    bool going = learner_wait(renderer->learner, queue, error);
    oldest->result.seconds += clock_seconds() - start;
    return going;
}

RenderStep renderer_step(Renderer *renderer, ChunkResult *result, Error *error) {
    if (renderer->chunks.count && renderer->chunks.items[0].state == CHUNK_TAKEN)
        remove_chunk(renderer, 0);
    if (!renderer->chunks.count)
        return RENDER_IDLE;
    PushedChunk *chunks = renderer->chunks.items, *learnt = newly_learnt(renderer);
    if (learnt)
        return take_guide(renderer, learnt->pushed, error) ? RENDER_WORKING : RENDER_FAILED;
    for (size_t i = 0; i < MIN(renderer->chunks.count, FILM_COUNT); i++)
        if (chunks[i].state == CHUNK_WAITING && (!i || chunks[i - 1].state > CHUNK_WAITING) &&
            !admit(renderer, &chunks[i], error))
            return RENDER_FAILED;
    send_batches(renderer);
    if (!learn(renderer, error))
        return RENDER_FAILED;
    RenderStep step = chunks[0].state == CHUNK_READING ? RENDER_FINISHED : RENDER_WORKING;
    if (step == RENDER_FINISHED) {
        renderer->counters.overlapped_reads += first_filling(renderer) != NULL;
        device_wait(renderer->device, chunks[0].read);
        chunks[0].read = NULL;
        chunks[0].state = CHUNK_TAKEN;
        *result = chunks[0].result;
    } else if (chunks[0].state == CHUNK_FILLING) {
        await_batch(renderer);
    }
    return device_check(renderer->device, error) ? step : RENDER_FAILED;
}

RendererCounters renderer_counters(const Renderer *renderer) {
    RendererCounters counters = renderer->counters;
    counters.pool_size = renderer->pool.peak_paths;
    counters.frames_learnt = learner_count(renderer->learner);
    counters.scene_bytes_uploaded = renderer->residency.uploaded;
    counters.memory = renderer->residency.memory;
    counters.path_bytes = pool_max_bytes(&renderer->pool);
    memcpy(counters.stages, renderer->pool.stages, sizeof counters.stages);
    return counters;
}
