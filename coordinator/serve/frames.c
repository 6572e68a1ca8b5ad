/* Frames on their way out. Opening one checks the whole file; reading it is by the checksum that opening
 * gave, so no state is kept in between, and a transfer goes on across a restart. */
#include <errno.h>

#include "coordinator/disk.h"
#include "coordinator/serve/server.h"

typedef struct FrameTask {
    Task task;
    FrameName name;
    FrameParts parts;
    uint32_t min_samples; /* with fewer, the file is not the frame */
    FrameHeader header;
    bool damaged;
    PieceMessage piece;
    Bytes camera;
} FrameTask;

static bool has_ended(const JobEntry *entry) {
    return job_state_is_final(entry->job->record.state);
}

RunSet frames_fetchable(const JobEntry *entry) {
    const WorkPool *pool = &entry->job->pool;
    Run all = {0, entry->job->description->frame_count};
    RunSet fetchable = {0};
    RUN_SET_FOREACH(&pool->done, all, run)
        run_set_add(&fetchable, run);
    STORED_FRAMES_FOREACH(&pool->stored, group) {
        if (has_ended(entry) && work_pool_were_done(pool, group))
            RUN_SET_FOREACH(&group->frames, all, run)
                run_set_add(&fetchable, run);
    }
    return fetchable;
}

/* Whether what the frame was before a refinement stands in for it, as it will get no further. */
static bool falls_back(const JobEntry *entry, uint32_t frame) {
    const WorkPool *pool = &entry->job->pool;
    const FrameGroup *group = stored_frames_find(&pool->stored, frame);
    return has_ended(entry) && group && work_pool_were_done(pool, group);
}

bool frames_find(const JobEntry *entry, uint32_t frame, FrameForm form, FrameName *name) {
    const WorkPool *pool = &entry->job->pool;
    bool final = run_set_has(&pool->done, frame) || (form != FRAME_PARTIAL && falls_back(entry, frame));
    bool denoised = final && form != FRAME_RAW && entry->job->description->settings.denoise;
    *name = (FrameName){entry->id, frame, denoised ? FRAME_KIND_DENOISED : FRAME_KIND_RAW};
    return final || (form != FRAME_FINAL && run_set_has(&pool->noisy, frame));
}

/* A file may have more than is known: it is put in place before the commit that tells of it. */
static uint32_t min_samples_of(const JobEntry *entry, FrameName name) {
    const WorkPool *pool = &entry->job->pool;
    bool is_earlier = name.kind == FRAME_KIND_DENOISED && !run_set_has(&pool->done, name.frame);
    return is_earlier ? 0 : stored_frames_samples(&pool->stored, name.frame);
}

static void open_file(Task *task, const Workplace *place) {
    FrameTask *opening = (FrameTask *)task;
    bool partial = opening->name.kind == FRAME_KIND_PARTIAL;
    Damage damage = {0};
    if (partial)
        assemble_frame(place->folder, &opening->parts, FRAME_KIND_PARTIAL, &damage, &task->error);
    free(damage.extents.items);
    if (task->error.kind)
        return;
    FrameReader reader;
    bool read = frame_open(place->folder, opening->name, &reader) &&
                frame_has_shape(&reader, &opening->parts.layout) && (partial || frame_verify(&reader));
    if (!read && !disk_is_loss(errno))
        error_from_errno(&task->error, ERROR_DISK, "cannot read a frame's file");
    opening->damaged = !read || reader.header.samples < opening->min_samples;
    opening->header = reader.header;
    frame_close(&reader);
}

static Handler open_frame;

static void file_opened(Coordinator *self, Task *task) {
    FrameTask *opening = (FrameTask *)task;
    JobEntry *entry = task->job;
    const OpenFrameMessage *which = &task->request->message->open_frame;
    const FrameHeader *header = &opening->header;
    bool partial = opening->name.kind == FRAME_KIND_PARTIAL;
    FrameName name;
    bool is_rendered = frames_find(entry, which->frame, which->form, &name);
    free(opening->parts.extents.items);
    if (task->error.kind)
        return;
    if (entry->removed) {
        error_set(&task->error, ERROR_INPUT, "job %" PRIu64 " has been removed", entry->id);
    } else if (partial && is_rendered) {
        /* It was finished meanwhile, so its spool may have gone half-way. */
        remove_file_later(self, frame_path(self->folder, opening->name));
        open_frame(self, task->request);
    } else if (opening->damaged) {
        if (is_rendered && min_samples_of(entry, name) == opening->min_samples)
            records_lose_frame(self, entry, which->frame);
        answer(self, task->request, &(Message){.type = MESSAGE_FRAME});
    } else {
        partial = which->form == FRAME_PARTIAL && !run_set_has(&entry->job->pool.done, which->frame);
        answer(self, task->request,
               &(Message){MESSAGE_FRAME, .frame = {header->width, header->height, header->channels,
                                                   header->samples, partial, header->checksum}});
    }
}

static void open_frame(Coordinator *self, Request *request) {
    static const TaskType TYPE = {open_file, file_opened, TRY_ONCE};
    const OpenFrameMessage *which = &request->message->open_frame;
    if (which->frame >= request->job->job->description->frame_count || which->form > FRAME_PARTIAL) {
        answer_failure(self, request, ERROR_INPUT, "job %" PRIu64 " has no such frame", which->job);
        return;
    }
    FrameTask opening = {.parts = spools_parts(request->job, which->frame, NULL)};
    if (!frames_find(request->job, which->frame, which->form, &opening.name)) {
        if (which->form != FRAME_PARTIAL || !(opening.parts.extents.count || opening.parts.base_samples)) {
            answer(self, request, &(Message){.type = MESSAGE_FRAME});
            return;
        }
        opening.name.kind = FRAME_KIND_PARTIAL;
    }
    opening.min_samples = min_samples_of(request->job, opening.name);
    opening.parts.extents = extents_copy(opening.parts.extents.items, opening.parts.extents.count);
    task_start(self, memory_copy(&opening, sizeof opening), request_read_lane(request), &TYPE, request, NULL);
}

static bool is_refused(Coordinator *self, Request *request, uint64_t run, Bytes ticket, uint64_t job,
                       uint32_t frame) {
    if (request->session->roles & ROLE_ADMIN || workers_may_read(self, run, ticket, job, frame))
        return false;
    answer_failure(self, request, ERROR_UNREACHABLE,
                   "the worker key is refused for any frame but one that it has been asked to denoise");
    return true;
}

void serve_open_frame(Coordinator *self, Request *request) {
    const OpenFrameMessage *which = &request->message->open_frame;
    if (!is_refused(self, request, which->run, which->ticket, which->job, which->frame))
        jobs_with(self, request, which->job, open_frame);
}

static void read_piece(Task *task, const Workplace *place) {
    const ReadFrameMessage *wanted = &task->request->message->read_frame;
    bool read = false;
    for (FrameKind kind = 0; kind < FRAME_KIND_COUNT && !read; kind++) {
        FrameReader reader;
        read = frame_open(place->folder, (FrameName){wanted->job, wanted->frame, kind}, &reader) &&
               reader.header.checksum == wanted->checksum &&
               disk_read_piece(reader.descriptor, sizeof(FrameHeader), wanted->offset,
                               &((FrameTask *)task)->piece);
        frame_close(&reader);
    }
    if (!read)
        error_set(&task->error, ERROR_DISK, "the frame's file changed while it was being read");
}

static void send_piece(Coordinator *self, Task *task) {
    const PieceMessage *piece = &((FrameTask *)task)->piece;
    if (!task->error.kind)
        answer(self, task->request, &(Message){MESSAGE_PIECE, .piece = *piece});
    free((void *)piece->data.data);
}

void serve_read_frame(Coordinator *self, Request *request) {
    static const TaskType TYPE = {read_piece, send_piece, TRY_ONCE};
    const ReadFrameMessage *wanted = &request->message->read_frame;
    if (!is_refused(self, request, wanted->run, wanted->ticket, wanted->job, wanted->frame))
        task_start(self, &NEW(FrameTask)->task, request_read_lane(request), &TYPE, request, NULL);
}

static void read_camera(Task *task, const Workplace *place) {
    const ReadCameraMessage *wanted = &task->request->message->read_camera;
    Bytes camera = rows_camera(place->database, wanted->job, wanted->frame);
    if (camera.size)
        ((FrameTask *)task)->camera = (Bytes){memory_copy(camera.data, camera.size), camera.size};
}

static void send_camera(Coordinator *self, Task *task) {
    Bytes camera = ((FrameTask *)task)->camera;
    if (!task->error.kind)
        answer(self, task->request, &(Message){MESSAGE_CAMERA, .camera = {camera}});
    free((void *)camera.data);
}

void serve_read_camera(Coordinator *self, Request *request) {
    static const TaskType TYPE = {read_camera, send_camera, TRY_ONCE};
    task_start(self, &NEW(FrameTask)->task, LANE_QUERY, &TYPE, request, NULL);
}
