#include "coordinator/serve/spools.h"

#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/serve/spool_tasks.h"
#include "coordinator/store/attachment_rows.h"

/* Results are held for so long, which is little beside a chunk, or until they have so many bytes, which take
 * longer to write than a sync does. */
#define HOLD_SECONDS 0.1
enum { MAX_HELD_BYTES = 32 << 20 };

struct Spools {
    SpoolContext context;
    JobSpools *by_job;
    Spool *holding; /* those that hold results back, the oldest first */
    uint64_t last_id;
};

static JobSpools *find_job(const Spools *self, const JobEntry *entry) {
    JobSpools *job;
    HASH_FIND_PTR(self->by_job, &entry, job);
    return job;
}

static Spool *find(const Spools *self, const JobEntry *entry, uint32_t frame) {
    const JobSpools *job = find_job(self, entry);
    Spool *spool = NULL;
    if (job)
        HASH_FIND(hh, job->by_frame, &frame, sizeof frame, spool);
    return spool;
}

static Spool *spool_new(Spools *self, JobEntry *entry, uint32_t frame, uint64_t id) {
    JobSpools *job = find_job(self, entry);
    if (!job) {
        job = NEW(JobSpools);
        job->entry = entry;
        HASH_ADD_PTR(self->by_job, entry, job);
    }
    Spool *spool = NEW(Spool);
    *spool = (Spool){id, job_table_next_revision(self->context.jobs), .job = job, .frame = frame};
    HASH_ADD(hh, job->by_frame, frame, sizeof frame, spool);
    return spool;
}

static void stop_holding(Spools *self, Spool *spool) {
    if (spool->prev)
        DL_DELETE(self->holding, spool);
    spool->prev = NULL;
}

typedef struct Discarding {
    Task task;
    uint64_t spool;
    uint32_t frame;
    Attachments removed;
} Discarding;

static void remove_rows(Task *task, const Storage *storage) {
    Discarding *discarding = (Discarding *)task;
    rows_remove_spool(storage->database, discarding->spool);
    discarding->removed.count = 0;
    rows_remove_unused_attachments(storage->database, task->job->id, discarding->frame, &discarding->removed);
}

static void rows_removed(Task *task) {
    Attachments *removed = &((Discarding *)task)->removed;
    for (size_t i = 0; i < removed->count && !task->error.kind; i++)
        tasks_remove_attachment(task->owner, &removed->items[i]);
    free(removed->items);
}

static void discard(Spools *self, Spool *spool) {
    static const TaskType TYPE = {remove_rows, rows_removed, TRY_FOREVER};
    tasks_start(self->context.tasks,
                memory_copy(&(Discarding){.spool = spool->id, spool->frame}, sizeof(Discarding)),
                (Task){&TYPE, QUEUE_WRITE, .owner = self->context.tasks, .job = spool->job->entry});
    stop_holding(self, spool);
    spool_detach(&self->context, spool, MESSAGE_REVOKE);
    /* Its task may be stuck at a commit that needs this very room. */
    if (spool->busy)
        spool_delete_file(&self->context, spool);
    else
        spool_delete(&self->context, spool);
}

static void begin_task(Spools *self, Spool *spool, bool assembling) {
    stop_holding(self, spool);
    spool_start_task(&self->context, spool, assembling);
}

/* Begins its next task, if it is not busy and one is due. */
static void advance(Spools *self, Spool *spool) {
    if (spool->busy)
        return;
    bool whole = work_pool_is_received(&spool->job->entry->job->pool, spool->frame);
    if (!spool->held.extents.count)
        batch_end(&self->context, &spool->held, MESSAGE_ACK);
    if (whole && !(spool->stored.count && spool->held.extents.count))
        begin_task(self, spool, true);
    else if (whole || spool->held.bytes >= MAX_HELD_BYTES)
        begin_task(self, spool, false);
    else if (spool->held.extents.count && !spool->prev)
        DL_APPEND(self->holding, spool);
}

static void advance_idle_spool(void *spools, Spool *spool) {
    advance(spools, spool);
}

Spools *spools_new(const char *folder, Scheduler *scheduler, Sessions *sessions, JobTable *jobs, Tasks *tasks,
                   Records *records, uint64_t last_id) {
    Spools *self = NEW(Spools);
    self->context =
        (SpoolContext){folder, scheduler, sessions, jobs, tasks, records, advance_idle_spool, .owner = self};
    self->last_id = last_id;
    return self;
}

void spools_free(Spools *self) {
    free(self);
}

void spools_tend(Spools *self) {
    Spool *spool, *next;
    DL_FOREACH_SAFE(self->holding, spool, next)
        if (tasks_are_stopping(self->context.tasks) ||
            self->context.scheduler->now - spool->held_since >= HOLD_SECONDS)
            begin_task(self, spool, false);
}

static Spool *hold(Spools *self, JobEntry *entry, Chunk chunk, const uint8_t *pixels, Bytes camera) {
    Spool *spool = find(self, entry, chunk.frame);
    if (!spool) {
        spool = spool_new(self, entry, chunk.frame, ++self->last_id);
        spool->camera_size = camera.size;
        if (camera.size)
            memcpy(spool->camera, camera.data, camera.size);
    }
    if (!spool->held.extents.count)
        spool->held_since = self->context.scheduler->now;
    Extent extent = {.range = chunk.range};
    size_t size = extent_size(&extent, &work_pool_frame(&entry->job->pool, chunk.frame)->layout);
    extent.pixels = memory_copy(pixels, size);
    ARRAY_PUSH(&spool->held.extents, extent);
    spool->held.bytes += size;
    self->context.scheduler->backlog_bytes += size;
    return spool;
}

void spools_add(Spools *self, JobEntry *entry, Chunk chunk, const uint8_t *pixels, Bytes camera) {
    advance(self, hold(self, entry, chunk, pixels, camera));
}

void spools_acknowledge(Spools *self, JobEntry *entry, uint32_t frame, Session *session, uint64_t lease) {
    Spool *spool = find(self, entry, frame);
    if (!spool) {
        sessions_send(self->context.sessions, session, &(Message){MESSAGE_ACK, .ack = {lease}});
        return;
    }
    ARRAY_PUSH(&spool->held.receipts, (Receipt){session_retain(session), lease});
    advance(self, spool);
}

void spools_add_whole(Spools *self, const Lease *lease, const Attachment *attachment) {
    const Gathered *result = lease->gathered;
    const ChunkRange *range = &lease->chunk.range;
    size_t unit = lease->size / range->block_count;
    Spool *spool;
    uint32_t done = 0;
    do {
        Chunk piece = lease->chunk;
        piece.range.first_block += done;
        piece.range.block_count = MIN(range->block_count - done, PIECE_SIZE / unit);
        spool = hold(self, lease->job->context, piece, (const uint8_t *)result->pixels + done * unit,
                     (Bytes){result->camera, result->camera_size});
        done += piece.range.block_count;
    } while (done < range->block_count);
    ARRAY_PUSH(&spool->held.attachments, *attachment);
    spools_acknowledge(self, lease->job->context, lease->chunk.frame, lease->worker->context, lease->id);
}

void spools_restore(Spools *self, JobEntry *entry, StoredSpool *stored) {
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
    advance(self, spool);
}

static Spool *first_of(const Spools *self, const JobEntry *entry) {
    const JobSpools *job = find_job(self, entry);
    return job ? job->by_frame : NULL;
}

bool spools_exist_for(const Spools *self, const JobEntry *entry) {
    return first_of(self, entry);
}

void spools_discard(Spools *self, JobEntry *entry, Run frames) {
    Spool *first = first_of(self, entry), *spool, *next;
    HASH_ITER(hh, first, spool, next)
        if (run_overlap(frames, (Run){spool->frame, 1}).count)
            discard(self, spool);
}

void spools_forget(Spools *self, JobEntry *entry) {
    JobSpools *job = find_job(self, entry);
    if (!job)
        return;
    Spool *spool, *next;
    HASH_ITER(hh, job->by_frame, spool, next) {
        stop_holding(self, spool);
        spool_detach(&self->context, spool, MESSAGE_UNKNOWN);
        free(spool);
    }
    HASH_DEL(self->by_job, job);
    free(job);
}

FrameParts spools_parts(const Spools *self, const JobEntry *entry, uint32_t frame, uint64_t *edition) {
    const JobSpools *job = find_job(self, entry);
    const Spool *spool = find(self, entry, frame);
    if (edition)
        *edition = spool ? spool->edition : entry->revision;
    FrameParts parts = spool_parts(entry, frame, spool);
    parts.folder_is_synced = job && job->folder_is_synced;
    return parts;
}

SpoolCounters spools_counters(const Spools *self) {
    return (SpoolCounters){self->context.commits, self->context.frames};
}
