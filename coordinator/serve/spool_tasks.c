#include "coordinator/serve/spool_tasks.h"

#include <sys/param.h>
#include <unistd.h>

#include "coordinator/disk.h"
#include "coordinator/serve/room.h"
#include "coordinator/store/attachment_rows.h"

typedef struct SpoolTask {
    Task task;
    Spool *spool; /* for the loop alone */
    Batch batch;
    FrameParts parts;
    RoomNeeded room;
    uint64_t size_before; /* the spool's */
    Damage damage;
    Finish finish;
    Attachments replaced; /* by the batch's */
    JobRecord record;
    Bytes camera;
} SpoolTask;

/* Ends a task, and lets the spool go on. */
static void end_task(SpoolContext *self, SpoolTask *task, MessageType verdict) {
    Spool *spool = task->spool;
    batch_end(self, &task->batch, verdict);
    free(task->parts.extents.items);
    free(task->damage.extents.items);
    free(task->replaced.items);
    spool->busy = false;
    if (spool->discarded)
        spool_delete(self, spool);
    else if (!task->task.error.kind)
        self->on_idle(self->owner, spool);
}

/* A task fails only when the coordinator is stopping. */
static bool ends_early(SpoolContext *self, SpoolTask *task) {
    bool ends = task->spool->discarded || task->task.error.kind;
    if (ends)
        end_task(self, task, task->spool->discarded ? MESSAGE_REVOKE : MESSAGE_UNKNOWN);
    return ends;
}

/* Waiting for room is no write that is tried again: as ERROR_NO_ROOM, it comes back to the loop at once. */
static bool has_room(SpoolTask *task, const Storage *storage) {
    if (disk_has_room(storage->folder, task->room, &task->task.error))
        return true;
    task->task.error.kind = ERROR_NO_ROOM;
    return false;
}

static void look_for_room(Task *task, const Storage *storage) {
    disk_has_room(storage->folder, ((SpoolTask *)task)->room, &task->error);
}

static void room_found(Task *task) {
    SpoolContext *self = task->owner;
    end_task(self, (SpoolTask *)task, MESSAGE_REVOKE);
}

/* Its blocks are missing again, and are rendered once more. */
static void give_back(SpoolContext *self, Spool *spool, Batch *batch) {
    WorkPool *pool = &spool->job->entry->job->pool;
    OpenFrame *frame = work_pool_frame(pool, spool->frame);
    for (size_t i = 0; i < batch->extents.count; i++) {
        Chunk chunk = {spool->frame, batch->extents.items[i].range};
        work_pool_store(pool, frame, chunk);
        work_pool_lose(pool, frame, chunk);
    }
    batch_end(self, batch, MESSAGE_REVOKE);
}

/* Pixels that stayed in memory meanwhile would use up the budget for results, which all jobs share. */
static bool waits_for_room(SpoolContext *self, SpoolTask *task) {
    static const TaskType WAIT = {look_for_room, room_found, TRY_FOREVER};
    Spool *spool = task->spool;
    if (task->task.error.kind != ERROR_NO_ROOM || spool->discarded || tasks_are_stopping(self->tasks))
        return false;
    give_back(self, spool, &task->batch);
    give_back(self, spool, &spool->held);
    spool->size = task->size_before;
    tasks_retry_as(self->tasks, &task->task, &WAIT);
    return true;
}

static void commit(SpoolContext *self, SpoolTask *task, const TaskType *type) {
    task->record = task->task.job->job->record;
    task->camera = (Bytes){task->spool->camera, task->spool->camera_size};
    tasks_continue(self->tasks, &task->task, QUEUE_WRITE, type);
}

/* All that is committed with any pixels. */
static void save_beside_pixels(SpoolTask *task, Database *database) {
    task->replaced.count = 0;
    for (size_t i = 0; i < task->batch.attachments.count; i++)
        rows_replace_attachments(database, &task->batch.attachments.items[i], &task->replaced);
    rows_save_job(database, &task->record);
    if (task->camera.size)
        rows_save_camera(database, task->parts.job, task->parts.frame, task->camera);
}

static void count_as_stored(SpoolContext *self, SpoolTask *task) {
    FarmJob *job = task->task.job->job;
    OpenFrame *frame = work_pool_frame(&job->pool, task->parts.frame);
    for (size_t i = 0; i < task->batch.extents.count; i++)
        scheduler_stored(self->scheduler, job, frame,
                         (Chunk){frame->index, task->batch.extents.items[i].range});
    for (size_t i = 0; i < task->replaced.count; i++)
        tasks_remove_attachment(self->tasks, &task->replaced.items[i]);
    task->spool->camera_size = 0;
    self->commits++;
}

static void save_extents(Task *task, const Storage *storage) {
    SpoolTask *append = (SpoolTask *)task;
    const FrameParts *parts = &append->parts;
    rows_add_extents(storage->database, parts->spool, parts->job, parts->frame, &append->batch.extents);
    save_beside_pixels(append, storage->database);
}

static void extents_saved(Task *task) {
    SpoolContext *self = task->owner;
    SpoolTask *append = (SpoolTask *)task;
    if (ends_early(self, append))
        return;
    count_as_stored(self, append);
    for (size_t i = 0; i < append->batch.extents.count; i++) {
        Extent extent = append->batch.extents.items[i];
        extent.pixels = NULL;
        ARRAY_PUSH(&append->spool->stored, extent);
    }
    end_task(self, append, MESSAGE_ACK);
}

static void write_extents(Task *task, const Storage *storage) {
    SpoolTask *append = (SpoolTask *)task;
    if (has_room(append, storage))
        spool_append(storage->folder, append->parts.spool, &append->parts.layout, &append->batch.extents,
                     &task->error);
}

static void extents_written(Task *task) {
    static const TaskType SAVE = {save_extents, extents_saved, TRY_FOREVER};
    SpoolContext *self = task->owner;
    if (!waits_for_room(self, (SpoolTask *)task) && !ends_early(self, (SpoolTask *)task))
        commit(self, (SpoolTask *)task, &SAVE);
}

static void save_frame(Task *task, const Storage *storage) {
    SpoolTask *assembly = (SpoolTask *)task;
    const FrameParts *parts = &assembly->parts;
    rows_save_frame(storage->database, parts->job, parts->frame, parts->samples, assembly->finish);
    rows_remove_spool(storage->database, parts->spool);
    save_beside_pixels(assembly, storage->database);
}

static void frame_saved(Task *task) {
    SpoolContext *self = task->owner;
    SpoolTask *assembly = (SpoolTask *)task;
    if (ends_early(self, assembly))
        return;
    FarmJob *job = task->job->job;
    count_as_stored(self, assembly);
    self->frames++;
    assembly->spool->job->folder_is_synced = true;
    spool_detach(self, assembly->spool, MESSAGE_ACK);
    end_task(self, assembly, MESSAGE_ACK);
    scheduler_assembled(self->scheduler, job, work_pool_frame(&job->pool, assembly->parts.frame));
}

static void remove_damaged(Task *task, const Storage *storage) {
    const SpoolTask *assembly = (SpoolTask *)task;
    rows_remove_extents(storage->database, assembly->parts.spool, &assembly->damage.extents);
}

static int compare_offsets(const void *a, const void *b) {
    uint64_t first = ((const Extent *)a)->offset, second = ((const Extent *)b)->offset;
    return (first > second) - (first < second);
}

static void damaged_removed(Task *task) {
    SpoolContext *self = task->owner;
    SpoolTask *assembly = (SpoolTask *)task;
    if (ends_early(self, assembly))
        return;
    Spool *spool = assembly->spool;
    FarmJob *job = task->job->job;
    Extents *damaged = &assembly->damage.extents;
    qsort(damaged->items, damaged->count, sizeof(Extent), compare_offsets);
    size_t kept = 0;
    for (size_t i = 0; i < spool->stored.count; i++) {
        Extent extent = spool->stored.items[i];
        if (bsearch(&extent, damaged->items, damaged->count, sizeof extent, compare_offsets))
            work_pool_lose(&job->pool, work_pool_frame(&job->pool, spool->frame),
                           (Chunk){spool->frame, extent.range});
        else
            spool->stored.items[kept++] = extent;
    }
    spool->stored.count = kept;
    spool->edition = job_table_next_revision(self->jobs);
    records_note(self->records, job, LOG_LEVEL_WARNING, NULL,
                 "some stored pixels are damaged, so they are rendered again");
    end_task(self, assembly, MESSAGE_ACK);
}

static void write_frame(Task *task, const Storage *storage) {
    SpoolTask *assembly = (SpoolTask *)task;
    FrameParts *parts = &assembly->parts;
    char *partial = frame_path(storage->folder, (FrameName){parts->job, parts->frame, FRAME_KIND_PARTIAL});
    unlink(partial);
    free(partial);
    if (has_room(assembly, storage))
        assemble_frame(storage->folder, parts, FRAME_KIND_RAW, &assembly->damage, &task->error);
}

static void frame_written(Task *task) {
    static const TaskType SAVE = {save_frame, frame_saved, TRY_FOREVER};
    static const TaskType REPAIR = {remove_damaged, damaged_removed, TRY_FOREVER};
    SpoolContext *self = task->owner;
    SpoolTask *assembly = (SpoolTask *)task;
    if (waits_for_room(self, assembly))
        return;
    const Damage *damage = &assembly->damage;
    uint32_t frame = assembly->parts.frame;
    /* Part of a band cannot be rendered again by itself, since the band's attachment covers all of it. */
    bool spoils_frame = damage->raw_file || (assembly->parts.has_attachments && damage->extents.count);
    bool starts_over = !assembly->spool->discarded && !task->error.kind && spoils_frame;
    if (starts_over && damage->raw_samples)
        records_restore_frames(self->records, task->job, (Run){frame, 1}, damage->raw_samples, FINISH_NONE);
    else if (starts_over)
        records_lose_frame(self->records, task->job, frame);
    if (!ends_early(self, assembly))
        commit(self, assembly, damage->extents.count ? &REPAIR : &SAVE);
}

/* A frame that is in its spool already may be finished whatever comes after it, since that frees the spool.
 */
static RoomNeeded room_needed(const SpoolContext *self, const Spool *spool, const FrameParts *parts,
                              bool assembling) {
    uint64_t whole_spool = assembling ? 0 : room_for_spool(parts);
    return (RoomNeeded){room_for_file(parts) + whole_spool - MIN(spool->size, whole_spool),
                        assembling && spool->stored.count
                            ? 0
                            : room_for_later_files(self->scheduler, spool->job->entry->job, parts)};
}

void spool_start_task(SpoolContext *self, Spool *spool, bool assembling) {
    static const TaskType APPEND = {write_extents, extents_written, TRY_FOREVER};
    static const TaskType ASSEMBLE = {write_frame, frame_written, TRY_FOREVER};
    const WorkPool *pool = &spool->job->entry->job->pool;
    SpoolTask *task = NEW(SpoolTask);
    *task = (SpoolTask){.spool = spool,
                        .batch = spool->held,
                        .parts = spool_parts(spool->job->entry, spool->frame, spool),
                        .size_before = spool->size,
                        .finish = work_pool_finish_of(pool, work_pool_frame(pool, spool->frame))};
    task->parts.extents = (Extents){0};
    task->parts.folder_is_synced = spool->job->folder_is_synced;
    task->room = room_needed(self, spool, &task->parts, assembling);
    spool->held = (Batch){0};
    spool->busy = true;
    spool->has_file |= !assembling;
    const Extents *extents = task->batch.extents.count ? &task->batch.extents : &spool->stored;
    if (assembling)
        task->parts.extents = extents_copy(extents->items, extents->count);
    for (size_t i = 0; i < extents->count && !assembling; i++) {
        extents->items[i].offset = spool->size;
        spool->size += extent_size(&extents->items[i], &task->parts.layout);
    }
    tasks_start(self->tasks, &task->task,
                (Task){assembling ? &ASSEMBLE : &APPEND, QUEUE_PIXELS, .owner = self,
                       .job = spool->job->entry, .abandoned = &spool->discarded});
}
