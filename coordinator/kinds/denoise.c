/* A lease to denoise one whole frame, whose raw file the worker downloads. The result is gathered in memory.
 * Then its file is written, synced and renamed, its row is committed, and the worker gets its ack. */
#include <string.h>

#include "coordinator/disk.h"
#include "coordinator/serve/result_sink.h"
#include "coordinator/serve/room.h"

static bool is_needed(const FarmJob *job) {
    return job->description->settings.denoise;
}

static uint64_t result_size(const FilmLayout *layout, Chunk chunk) {
    (void)chunk;
    return (uint64_t)DENOISED_PIXEL_SIZE * layout->region.width * layout->region.height;
}

static bool next_frame(const WorkPool *pool, Chunk *chunk) {
    if (pool->to_denoise.total)
        *chunk = (Chunk){.frame = pool->to_denoise.runs.items[0].first};
    return pool->to_denoise.total;
}

static bool claim(WorkPool *pool, Chunk chunk) {
    bool wanted = run_set_has(&pool->to_denoise, chunk.frame);
    if (wanted)
        run_set_remove(&pool->to_denoise, (Run){chunk.frame, 1});
    return wanted;
}

static void put_back(WorkPool *pool, Chunk chunk) {
    if (run_set_has(&pool->noisy, chunk.frame))
        run_set_add(&pool->to_denoise, (Run){chunk.frame, 1});
}

static size_t piece_unit(const Lease *lease) {
    (void)lease;
    return DENOISED_PIXEL_SIZE;
}

static void gather_piece(ResultSink *sink, Lease *lease, const ResultMessage *piece) {
    (void)sink;
    if (!piece->offset)
        lease->gathered = memory_resize(NULL, lease->size, 1);
    memcpy(lease->gathered + piece->offset, piece->pixels.data, piece->pixels.size);
}

typedef struct Denoised {
    Task task;
    FrameParts parts;
    float *colours;
    size_t size;
    Damage damage;
    Session *session;
    uint64_t lease;
} Denoised;

static bool is_still_wanted(const Denoised *denoised) {
    const JobEntry *entry = denoised->task.job;
    const WorkPool *pool = &entry->job->pool;
    return !entry->removed && run_set_has(&pool->noisy, denoised->parts.frame) &&
           stored_frames_samples(&pool->stored, denoised->parts.frame) == denoised->parts.samples;
}

static void end_denoised(ResultSink *sink, Denoised *denoised, MessageType verdict) {
    if (!denoised->task.error.kind)
        sessions_send(sink->sessions, denoised->session, &(Message){verdict, .ack = {denoised->lease}});
    session_release(denoised->session);
}

static void save_denoised(Task *task, const Storage *storage) {
    const FrameParts *parts = &((Denoised *)task)->parts;
    rows_save_frame(storage->database, parts->job, parts->frame, parts->samples, true);
}

static void denoised_saved(Task *task) {
    ResultSink *sink = task->owner;
    Denoised *denoised = (Denoised *)task;
    if (!task->error.kind && is_still_wanted(denoised))
        scheduler_denoised(sink->scheduler, task->job->job, denoised->parts.frame);
    end_denoised(sink, denoised, MESSAGE_ACK);
}

static void write_denoised(Task *task, const Storage *storage) {
    Denoised *denoised = (Denoised *)task;
    if (disk_has_room(storage->folder, (RoomNeeded){.now = room_for_file(&denoised->parts)}, &task->error))
        assemble_denoised(storage->folder, &denoised->parts, denoised->colours, &denoised->damage,
                          &task->error);
}

static void denoised_written(Task *task) {
    static const TaskType SAVE = {save_denoised, denoised_saved, TRY_FOREVER};
    ResultSink *sink = task->owner;
    Denoised *denoised = (Denoised *)task;
    free(denoised->colours);
    sink->scheduler->backlog_bytes -= denoised->size;
    bool wanted = !task->error.kind && is_still_wanted(denoised);
    if (wanted && !denoised->damage.raw_file) {
        tasks_continue(sink->tasks, task, QUEUE_WRITE, &SAVE);
        return;
    }
    if (wanted)
        records_lose_frame(sink->records, task->job, denoised->parts.frame);
    end_denoised(sink, denoised, MESSAGE_REVOKE);
}

static void store_denoised(ResultSink *sink, Lease *lease) {
    static const TaskType WRITE = {write_denoised, denoised_written, TRY_FOREVER};
    JobEntry *entry = lease->job->context;
    Denoised *denoised = NEW(Denoised);
    *denoised = (Denoised){
        .parts = spools_parts(sink->spools, entry, lease->chunk.frame, NULL),
        .colours = (float *)lease->gathered,
        .size = lease->size,
        .session = session_retain(lease->worker->context),
        .lease = lease->id,
    };
    lease->gathered = NULL;
    sink->scheduler->backlog_bytes += lease->size;
    tasks_start(sink->tasks, &denoised->task,
                (Task){&WRITE, QUEUE_PIXELS, .owner = sink, .job = entry, .abandoned = &entry->removed});
}

const LeaseRules DENOISE_RULES = {
    .activity = "denoising",
    .is_needed = is_needed,
    .when_not_offered = "--denoise needs a worker with Open Image Denoise 2, and there is none: get it from "
                        "conda-forge (openimagedenoise) or openimagedenoise.org, and set the worker's "
                        "SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2",
    .result_size = result_size,
    .max_per_worker = 2, /* the one that it works on and the next, so that it never waits for a round trip */
    .next = next_frame,
    .claim = claim,
    .put_back = put_back,
    .reads_frame = true,
    .piece_unit = piece_unit,
    .take_piece = gather_piece,
    .take_whole = store_denoised,
};
