/* Which frames have spools, what each holds in memory, and when that is written. */
#include "coordinator/serve/spool.h"

#define HOLD_SECONDS 0.1

enum { MOST_HELD = 32 << 20 };

static Spool *find(const JobEntry *entry, uint32_t frame) {
    Spool *spool;
    HASH_FIND(hh, entry->spools, &frame, sizeof frame, spool);
    return spool;
}

static Spool *spool_new(Coordinator *self, JobEntry *entry, uint32_t frame, uint64_t id) {
    Spool *spool = NEW(Spool);
    *spool = (Spool){id, ++self->last_revision, .entry = entry, .frame = frame};
    HASH_ADD(hh, entry->spools, frame, sizeof frame, spool);
    return spool;
}

void batch_end(Coordinator *self, Batch *batch, MessageType verdict) {
    for (size_t i = 0; i < batch->receipts.count; i++) {
        const Receipt *receipt = &batch->receipts.items[i];
        if (verdict == MESSAGE_ACK || verdict == MESSAGE_REVOKE)
            sessions_send(&self->sessions, receipt->session, &(Message){verdict, .ack = {receipt->lease}});
        session_release(receipt->session);
    }
    for (size_t i = 0; i < batch->extents.count; i++)
        free(batch->extents.items[i].pixels);
    self->scheduler.backlog_bytes -= batch->bytes;
    free(batch->extents.items);
    free(batch->receipts.items);
    *batch = (Batch){0};
}

static void stop_holding(Coordinator *self, Spool *spool) {
    if (spool->prev)
        DL_DELETE(self->holding, spool);
    spool->prev = NULL;
}

void spool_detach(Coordinator *self, Spool *spool, MessageType verdict) {
    HASH_DEL(spool->entry->spools, spool);
    stop_holding(self, spool);
    batch_end(self, &spool->held, verdict);
    free(spool->stored.items);
    spool->discarded = true;
}

static void delete_file(Coordinator *self, const Spool *spool) {
    if (spool->has_file)
        remove_file_later(self, spool_path(self->folder, spool->id));
}

void spool_delete(Coordinator *self, Spool *spool) {
    delete_file(self, spool);
    free(spool);
}

typedef struct Discarding {
    Task task;
    uint64_t spool;
} Discarding;

static void remove_rows(Task *task, const Workplace *place) {
    rows_remove_spool(place->database, ((Discarding *)task)->spool);
}

static void discard(Coordinator *self, Spool *spool) {
    static const TaskType TYPE = {remove_rows, NULL, TRY_FOREVER};
    task_start(self, memory_copy(&(Discarding){.spool = spool->id}, sizeof(Discarding)), LANE_WRITE, &TYPE,
               NULL, spool->entry);
    spool_detach(self, spool, MESSAGE_REVOKE);
    /* Its task may be stuck at a commit that needs this very room. */
    if (spool->busy)
        delete_file(self, spool);
    else
        spool_delete(self, spool);
}

static void begin_task(Coordinator *self, Spool *spool, bool assembling) {
    stop_holding(self, spool);
    spool_start_task(self, spool, assembling);
}

void spool_advance(Coordinator *self, Spool *spool) {
    if (spool->busy)
        return;
    bool whole = work_pool_is_received(&spool->entry->job->pool, spool->frame);
    if (!spool->held.extents.count)
        batch_end(self, &spool->held, MESSAGE_ACK);
    if (whole && !(spool->stored.count && spool->held.extents.count))
        begin_task(self, spool, true);
    else if (whole || spool->held.bytes >= MOST_HELD)
        begin_task(self, spool, false);
    else if (spool->held.extents.count && !spool->prev)
        DL_APPEND(self->holding, spool);
}

void spools_tend(Coordinator *self) {
    Spool *spool, *next;
    DL_FOREACH_SAFE(self->holding, spool, next)
        if (self->stopping || self->scheduler.now - spool->held_since >= HOLD_SECONDS)
            begin_task(self, spool, false);
}

void spools_add(Coordinator *self, JobEntry *entry, Chunk chunk, const uint8_t *pixels, Bytes camera) {
    Spool *spool = find(entry, chunk.frame);
    if (!spool) {
        spool = spool_new(self, entry, chunk.frame, ++self->last_spool);
        spool->camera_size = camera.size;
        if (camera.size)
            memcpy(spool->camera, camera.data, camera.size);
    }
    if (!spool->held.extents.count)
        spool->held_since = self->scheduler.now;
    Extent extent = {.range = chunk.range};
    size_t size = extent_size(&extent, &work_pool_frame(&entry->job->pool, chunk.frame)->layout);
    extent.pixels = memory_copy(pixels, size);
    ARRAY_PUSH(&spool->held.extents, extent);
    spool->held.bytes += size;
    self->scheduler.backlog_bytes += size;
    spool_advance(self, spool);
}

void spools_acknowledge(Coordinator *self, JobEntry *entry, uint32_t frame, Session *session,
                        uint64_t lease) {
    Spool *spool = find(entry, frame);
    if (!spool) {
        sessions_send(&self->sessions, session, &(Message){MESSAGE_ACK, .ack = {lease}});
        return;
    }
    ARRAY_PUSH(&spool->held.receipts, (Receipt){session_retain(session), lease});
    spool_advance(self, spool);
}

void spools_restore(Coordinator *self, JobEntry *entry, StoredSpool *stored) {
    Spool *spool = spool_new(self, entry, stored->frame, stored->id);
    spool->has_file = true;
    spool->stored = stored->extents;
    stored->extents = (Extents){0};
    if (!spool->stored.count) {
        discard(self, spool);
        return;
    }
    const Extent *last = &spool->stored.items[spool->stored.count - 1];
    spool->size = last->offset + extent_size(last, &work_pool_frame(&entry->job->pool, spool->frame)->layout);
    spool_advance(self, spool);
}

void spools_discard(void *coordinator, FarmJob *job, Run frames) {
    JobEntry *entry = job->context;
    Spool *spool, *next;
    HASH_ITER(hh, entry->spools, spool, next)
        if (run_overlap(frames, (Run){spool->frame, 1}).count)
            discard(coordinator, spool);
}

void spools_forget(Coordinator *self, JobEntry *entry) {
    Spool *spool, *next;
    HASH_ITER(hh, entry->spools, spool, next) {
        spool_detach(self, spool, MESSAGE_UNKNOWN);
        free(spool);
    }
}

FrameParts spools_parts(const JobEntry *entry, uint32_t frame, uint64_t *edition) {
    const Spool *spool = find(entry, frame);
    uint32_t samples = entry->job->record.samples,
             stored = stored_frames_samples(&entry->job->pool.stored, frame);
    if (edition)
        *edition = spool ? spool->edition : entry->revision;
    return (FrameParts){
        .job = entry->id,
        .frame = frame,
        .layout = frame_layout(entry->job->description, frame),
        .samples = MAX(samples, stored),
        .base_samples = stored < samples ? stored : 0,
        .spool = spool ? spool->id : 0,
        .extents = spool ? spool->stored : (Extents){0},
        .folder_is_synced = entry->folder_is_synced,
    };
}
