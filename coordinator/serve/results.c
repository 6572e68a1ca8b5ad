/* Results as they arrive: checked, and then placed. */
#include "common/net/packing.h"
#include "coordinator/disk.h"
#include "coordinator/serve/server.h"

enum { FLOATS_AT_ONCE = 64 };

static uint32_t count_not_finite(const uint8_t *bytes, size_t count) {
    const uint32_t exponent = 0x7F800000;
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        found += (bits & exponent) == exponent;
    }
    return found;
}

/* In steps of a fixed length, which the compiler vectorises. */
static bool are_finite(Bytes pixels) {
    size_t count = pixels.size / sizeof(float), at = 0, found = 0;
    for (; at + FLOATS_AT_ONCE <= count; at += FLOATS_AT_ONCE)
        found += count_not_finite(pixels.data + at * sizeof(float), FLOATS_AT_ONCE);
    return !found && !count_not_finite(pixels.data + at * sizeof(float), count - at);
}

/* NULL for a good piece. */
static const char *fault_of(const Lease *lease, const ResultMessage *result, size_t unit) {
    size_t size = result->pixels.size;
    if (result->size != lease->size || result->offset != lease->received || !size || size % unit ||
        size > PIECE_SIZE || size > lease->size - lease->received || result->camera.size > CAMERA_MAX_SIZE)
        return "it returned a result of the wrong shape";
    return are_finite(result->pixels) ? NULL : "it returned pixels that are NaN or infinite";
}

/* The first result for a block stands. */
static void place_blocks(Coordinator *self, const Lease *lease, const ResultMessage *result, size_t unit) {
    Chunk piece = lease->chunk;
    piece.range.first_block += result->offset / unit;
    piece.range.block_count = result->pixels.size / unit;
    for (Chunk fresh; (fresh = work_pool_receive(&lease->job->pool, piece)).range.block_count;)
        spools_add(self, lease->job->context, fresh,
                   result->pixels.data + (fresh.range.first_block - piece.range.first_block) * unit,
                   result->camera);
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

static void end_denoised(Coordinator *self, Denoised *denoised, MessageType verdict) {
    if (!denoised->task.error.kind)
        sessions_send(&self->sessions, denoised->session, &(Message){verdict, .ack = {denoised->lease}});
    session_release(denoised->session);
}

static void save_denoised(Task *task, const Workplace *place) {
    const FrameParts *parts = &((Denoised *)task)->parts;
    rows_save_frame(place->database, parts->job, parts->frame, parts->samples, true);
}

static void denoised_saved(Coordinator *self, Task *task) {
    Denoised *denoised = (Denoised *)task;
    if (!task->error.kind && is_still_wanted(denoised))
        scheduler_denoised(&self->scheduler, task->job->job, denoised->parts.frame);
    end_denoised(self, denoised, MESSAGE_ACK);
}

static void write_denoised(Task *task, const Workplace *place) {
    Denoised *denoised = (Denoised *)task;
    if (disk_has_room(place->folder, (RoomNeeded){.now = room_for_file(&denoised->parts)}, &task->error))
        assemble_denoised(place->folder, &denoised->parts, denoised->colours, &denoised->damage,
                          &task->error);
}

static void denoised_written(Coordinator *self, Task *task) {
    static const TaskType SAVE = {save_denoised, denoised_saved, TRY_FOREVER};
    Denoised *denoised = (Denoised *)task;
    free(denoised->colours);
    self->scheduler.backlog_bytes -= denoised->size;
    bool wanted = !task->error.kind && is_still_wanted(denoised);
    if (wanted && !denoised->damage.raw_file) {
        task_continue(self, task, LANE_WRITE, &SAVE);
        return;
    }
    if (wanted)
        records_lose_frame(self, task->job, denoised->parts.frame);
    end_denoised(self, denoised, MESSAGE_REVOKE);
}

static void store_denoised(Coordinator *self, Lease *lease) {
    static const TaskType WRITE = {write_denoised, denoised_written, TRY_FOREVER};
    JobEntry *entry = lease->job->context;
    Denoised *denoised = NEW(Denoised);
    *denoised = (Denoised){
        .task.abandoned = &entry->removed,
        .parts = spools_parts(entry, lease->chunk.frame, NULL),
        .colours = (float *)lease->denoised,
        .size = lease->size,
        .session = session_retain(lease->worker->context),
        .lease = lease->id,
    };
    lease->denoised = NULL;
    self->scheduler.backlog_bytes += lease->size;
    task_start(self, &denoised->task, LANE_PIXELS, &WRITE, NULL, entry);
}

static void take_piece(Coordinator *self, Session *session, Lease *lease, const ResultMessage *result,
                       size_t unit) {
    const char *fault = fault_of(lease, result, unit);
    if (fault) {
        workers_revoke(self, lease);
        scheduler_release(&self->scheduler, lease, RELEASE_DEVICE, fault);
        return;
    }
    if (!result->offset)
        scheduler_result_begins(&self->scheduler, lease, result);
    if (!result->offset && !lease->device)
        lease->denoised = memory_resize(NULL, lease->size, 1);
    if (lease->device)
        place_blocks(self, lease, result, unit);
    else
        memcpy(lease->denoised + result->offset, result->pixels.data, result->pixels.size);
    self->totals.result_bytes += result->pixels.size;
    lease->received += result->pixels.size;
    if (lease->received < lease->size)
        return;
    if (lease->device)
        spools_acknowledge(self, lease->job->context, lease->chunk.frame, session, lease->id);
    else
        store_denoised(self, lease);
    scheduler_result_ends(&self->scheduler, lease);
}

void serve_result(Coordinator *self, Request *request) {
    ResultMessage result = request->message->result;
    Lease *lease = farm_worker_lease(request->session->worker, result.lease);
    if (!lease) {
        if (!result.offset)
            sessions_send(&self->sessions, request->session,
                          &(Message){MESSAGE_REVOKE, .revoke = {result.lease}});
        return;
    }
    size_t unit = lease->device ? lease->size / lease->chunk.range.block_count : DENOISED_PIXEL_SIZE;
    if (lease->device && result.packed.size) {
        uint32_t channels = (uint32_t)(unit / block_size(1));
        result.pixels = (Bytes){
            self->unpacked, packing_unpack(result.packed, channels, self->unpacked, sizeof self->unpacked)};
    }
    take_piece(self, request->session, lease, &result, unit);
}
