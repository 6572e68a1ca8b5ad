#include "coordinator/serve/spool.h"

#include <sys/param.h>

void batch_end(SpoolContext *self, Batch *batch, MessageType verdict) {
    for (size_t i = 0; i < batch->receipts.count; i++) {
        const Receipt *receipt = &batch->receipts.items[i];
        if (verdict == MESSAGE_ACK || verdict == MESSAGE_REVOKE)
            sessions_send(self->sessions, receipt->session, &(Message){verdict, .ack = {receipt->lease}});
        session_release(receipt->session);
    }
    for (size_t i = 0; i < batch->extents.count; i++)
        free(batch->extents.items[i].pixels);
    for (size_t i = 0; i < batch->attachments.count && verdict == MESSAGE_REVOKE; i++)
        tasks_remove_attachment(self->tasks, &batch->attachments.items[i]);
    self->scheduler->backlog_bytes -= batch->bytes;
    free(batch->extents.items);
    free(batch->attachments.items);
    free(batch->receipts.items);
    *batch = (Batch){0};
}

FrameParts spool_parts(const JobEntry *entry, uint32_t frame, const Spool *spool) {
    uint32_t samples = frame_samples(entry->job->description, frame),
             stored = stored_frames_samples(&entry->job->pool.stored, frame);
    return (FrameParts){
        .job = entry->id,
        .frame = frame,
        .layout = frame_layout(entry->job->description, frame),
        .samples = MAX(samples, stored),
        .base_samples = stored < samples ? stored : 0,
        .spool = spool ? spool->id : 0,
        .extents = spool ? spool->stored : (Extents){0},
        .has_attachments = job_is_for_blender(entry->job->description),
    };
}

void spool_detach(SpoolContext *self, Spool *spool, MessageType verdict) {
    HASH_DEL(spool->job->by_frame, spool);
    batch_end(self, &spool->held, verdict);
    free(spool->stored.items);
    spool->discarded = true;
}

void spool_delete_file(SpoolContext *self, const Spool *spool) {
    if (spool->has_file)
        tasks_remove_file(self->tasks, spool_path(self->folder, spool->id));
}

void spool_delete(SpoolContext *self, Spool *spool) {
    spool_delete_file(self, spool);
    free(spool);
}
