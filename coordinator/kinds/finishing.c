#include "coordinator/kinds/finishing.h"

#include "coordinator/disk.h"
#include "coordinator/serve/room.h"
#include "coordinator/store/attachment_rows.h"

bool finishing_next(const WorkPool *pool, bool for_blender, Chunk *chunk) {
    const Run all = {0, pool->job->frame_count};
    RUN_SET_FOREACH(&pool->to_finish, all, run) {
        SERIES_PARTS_FOREACH(pool->job, run, part) {
            *chunk = (Chunk){.frame = part.first};
            if (frame_uses_blender(pool->job, part.first) == for_blender)
                return true;
        }
    }
    return false;
}

bool finishing_claim(WorkPool *pool, Chunk chunk) {
    bool wanted = run_set_has(&pool->to_finish, chunk.frame);
    if (wanted)
        run_set_remove(&pool->to_finish, (Run){chunk.frame, 1});
    return wanted;
}

void finishing_put_back(WorkPool *pool, Chunk chunk) {
    if (run_set_has(&pool->raw, chunk.frame))
        run_set_add(&pool->to_finish, (Run){chunk.frame, 1});
}

typedef struct Finishing {
    Task task;
    FinishedWriter *write_file;
    FrameParts parts;
    Gathered *result;
    size_t size;
    Attachment attachment;
    Attachments replaced;
    Damage damage;
    Session *session;
} Finishing;

static bool is_still_wanted(const Finishing *self) {
    const JobEntry *entry = self->task.job;
    const WorkPool *pool = &entry->job->pool;
    return !entry->removed && run_set_has(&pool->raw, self->parts.frame) &&
           stored_frames_samples(&pool->stored, self->parts.frame) == self->parts.samples;
}

static void end(ResultSink *sink, Finishing *self, MessageType verdict) {
    if (!self->task.error.kind)
        sessions_send(sink->sessions, self->session,
                      &(Message){verdict, .ack = {self->attachment.stored.id}});
    session_release(self->session);
    free(self->replaced.items);
}

static void save(Task *task, const Storage *storage) {
    Finishing *self = (Finishing *)task;
    const FrameParts *parts = &self->parts;
    rows_save_frame(storage->database, parts->job, parts->frame, parts->samples, FINISH_ON_HOST);
    self->replaced.count = 0;
    rows_replace_attachments(storage->database, &self->attachment, &self->replaced);
}

static void saved(Task *task) {
    ResultSink *sink = task->owner;
    Finishing *self = (Finishing *)task;
    if (!task->error.kind && is_still_wanted(self))
        scheduler_finished(sink->scheduler, task->job->job, self->parts.frame);
    for (size_t i = 0; i < self->replaced.count && !task->error.kind; i++)
        tasks_remove_attachment(sink->tasks, &self->replaced.items[i]);
    end(sink, self, MESSAGE_ACK);
}

static void write_result(Task *task, const Storage *storage) {
    Finishing *self = (Finishing *)task;
    if (disk_has_room(storage->folder, (RoomNeeded){.now = room_for_file(&self->parts)}, &task->error))
        self->write_file(storage->folder, &self->parts, self->result->pixels, &self->damage, &task->error);
}

static void written(Task *task) {
    static const TaskType SAVE = {save, saved, TRY_FOREVER};
    ResultSink *sink = task->owner;
    Finishing *self = (Finishing *)task;
    free(self->result);
    sink->scheduler->backlog_bytes -= self->size;
    bool wanted = !task->error.kind && is_still_wanted(self);
    if (wanted && !self->damage.raw_file) {
        tasks_continue(sink->tasks, task, QUEUE_WRITE, &SAVE);
        return;
    }
    if (wanted)
        records_lose_frame(sink->records, task->job, self->parts.frame);
    tasks_remove_attachment(sink->tasks, &self->attachment);
    end(sink, self, MESSAGE_REVOKE);
}

void finishing_store(ResultSink *sink, Lease *lease, FinishedWriter *write_file) {
    static const TaskType WRITE = {write_result, written, TRY_FOREVER};
    JobEntry *entry = lease->job->context;
    Finishing *self = NEW(Finishing);
    *self = (Finishing){
        .write_file = write_file,
        .parts = spools_parts(sink->spools, entry, lease->chunk.frame, NULL),
        .result = lease_take_gathered(sink->scheduler, lease),
        .size = lease->size,
        .attachment = attachment_of_lease(lease),
        .session = session_retain(lease->worker->context),
    };
    sink->scheduler->backlog_bytes += lease->size;
    tasks_start(sink->tasks, &self->task,
                (Task){&WRITE, QUEUE_PIXELS, .owner = sink, .job = entry, .abandoned = &entry->removed});
}
