#include "coordinator/serve/frames.h"

#include <errno.h>
#include <inttypes.h>

#include "coordinator/disk.h"

struct Frames {
    const char *folder;
    Tasks *tasks;
    Records *records;
    Spools *spools;
    JobLoader *loader;
    Grants *grants;
};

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
    const FrameGroup *group = stored_frames_find(&pool->stored, frame);
    bool denoised =
        final && form != FRAME_RAW && (job_needs_denoiser(pool->job) || group->finish == FINISH_ON_HOST);
    *name = (FrameName){entry->id, frame, denoised ? FRAME_KIND_DENOISED : FRAME_KIND_RAW};
    return final || (form != FRAME_FINAL && run_set_has(&pool->raw, frame));
}

/* A file may have more than is known: it is put in place before the commit that tells of it. */
static uint32_t min_samples_of(const JobEntry *entry, FrameName name) {
    const WorkPool *pool = &entry->job->pool;
    bool is_earlier = name.kind == FRAME_KIND_DENOISED && !run_set_has(&pool->done, name.frame);
    return is_earlier ? 0 : stored_frames_samples(&pool->stored, name.frame);
}

static void open_file(Task *task, const Storage *storage) {
    FrameTask *opening = (FrameTask *)task;
    bool partial = opening->name.kind == FRAME_KIND_PARTIAL;
    Damage damage = {0};
    if (partial)
        assemble_frame(storage->folder, &opening->parts, FRAME_KIND_PARTIAL, &damage, &task->error);
    free(damage.extents.items);
    if (task->error.kind)
        return;
    FrameReader reader;
    FilmLayout layout = opening->parts.layout;
    if (opening->name.kind == FRAME_KIND_DENOISED)
        layout = film_without_render_passes(layout);
    bool read = frame_open(storage->folder, opening->name, &reader) && frame_has_shape(&reader, &layout) &&
                (partial || frame_verify(&reader));
    if (!read && !disk_is_loss(errno))
        error_from_errno(&task->error, ERROR_DISK, "cannot read a frame's file");
    opening->damaged = !read || reader.header.samples < opening->min_samples;
    opening->header = reader.header;
    frame_close(&reader);
}

static Handler open_frame;

static void file_opened(Task *task) {
    Frames *self = task->owner;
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
        tasks_remove_file(self->tasks, frame_path(self->folder, opening->name));
        open_frame(self, task->request);
    } else if (opening->damaged) {
        if (is_rendered && min_samples_of(entry, name) == opening->min_samples)
            records_lose_frame(self->records, entry, which->frame);
        request_answer(task->request, &(Message){.type = MESSAGE_FRAME});
    } else {
        partial = which->form == FRAME_PARTIAL && !run_set_has(&entry->job->pool.done, which->frame);
        request_answer(task->request,
                       &(Message){MESSAGE_FRAME, .frame = {header->width, header->height, header->channels,
                                                           header->samples, partial, header->checksum}});
    }
}

static void open_frame(void *service, Request *request) {
    static const TaskType TYPE = {open_file, file_opened, TRY_ONCE};
    Frames *self = service;
    const OpenFrameMessage *which = &request->message->open_frame;
    if (which->frame >= request->job->job->description->frame_count || which->form > FRAME_PARTIAL) {
        request_fail(request, ERROR_INPUT, "job %" PRIu64 " has no such frame", which->job);
        return;
    }
    FrameTask opening = {.parts = spools_parts(self->spools, request->job, which->frame, NULL)};
    if (!frames_find(request->job, which->frame, which->form, &opening.name)) {
        if (which->form != FRAME_PARTIAL || !(opening.parts.extents.count || opening.parts.base_samples)) {
            request_answer(request, &(Message){.type = MESSAGE_FRAME});
            return;
        }
        opening.name.kind = FRAME_KIND_PARTIAL;
    }
    opening.min_samples = min_samples_of(request->job, opening.name);
    opening.parts.extents = extents_copy(opening.parts.extents.items, opening.parts.extents.count);
    tasks_start(self->tasks, memory_copy(&opening, sizeof opening),
                (Task){&TYPE, tasks_read_queue(request), .owner = self, .request = request});
}

static void serve_open_frame(void *service, Request *request) {
    Frames *self = service;
    const OpenFrameMessage *which = &request->message->open_frame;
    if (!grants_refuse_reader(self->grants, request, which->run, which->ticket, which->job, which->frame))
        job_loader_with(self->loader, request, which->job, open_frame, self);
}

static void read_piece(Task *task, const Storage *storage) {
    const ReadFrameMessage *wanted = &task->request->message->read_frame;
    bool read = false;
    for (FrameKind kind = 0; kind < FRAME_KIND_COUNT && !read; kind++) {
        FrameReader reader;
        read = frame_open(storage->folder, (FrameName){wanted->job, wanted->frame, kind}, &reader) &&
               reader.header.checksum == wanted->checksum &&
               disk_read_piece(reader.descriptor, sizeof(FrameHeader), wanted->offset,
                               &((FrameTask *)task)->piece);
        frame_close(&reader);
    }
    if (!read)
        error_set(&task->error, ERROR_DISK, "the frame's file changed while it was being read");
}

static void send_piece(Task *task) {
    const PieceMessage *piece = &((FrameTask *)task)->piece;
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_PIECE, .piece = *piece});
    free((void *)piece->data.data);
}

static void serve_read_frame(void *service, Request *request) {
    static const TaskType TYPE = {read_piece, send_piece, TRY_ONCE};
    Frames *self = service;
    const ReadFrameMessage *wanted = &request->message->read_frame;
    if (!grants_refuse_reader(self->grants, request, wanted->run, wanted->ticket, wanted->job, wanted->frame))
        tasks_start(self->tasks, &NEW(FrameTask)->task,
                    (Task){&TYPE, tasks_read_queue(request), .owner = self, .request = request});
}

static void read_camera(Task *task, const Storage *storage) {
    const ReadCameraMessage *wanted = &task->request->message->read_camera;
    Bytes camera = rows_camera(storage->database, wanted->job, wanted->frame);
    if (camera.size)
        ((FrameTask *)task)->camera = (Bytes){memory_copy(camera.data, camera.size), camera.size};
}

static void send_camera(Task *task) {
    Bytes camera = ((FrameTask *)task)->camera;
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_CAMERA, .camera = {camera}});
    free((void *)camera.data);
}

static void serve_read_camera(void *service, Request *request) {
    static const TaskType TYPE = {read_camera, send_camera, TRY_ONCE};
    Frames *self = service;
    tasks_start(self->tasks, &NEW(FrameTask)->task,
                (Task){&TYPE, QUEUE_QUERY, .owner = self, .request = request});
}

Frames *frames_new(Router *router, const char *folder, Tasks *tasks, Records *records, Spools *spools,
                   JobLoader *loader, Grants *grants) {
    static const Route ROUTES[] = {
        {MESSAGE_OPEN_FRAME, serve_open_frame, TOKEN_IN(open_frame)},
        {MESSAGE_READ_FRAME, .handler = serve_read_frame},
        {MESSAGE_READ_CAMERA, serve_read_camera, JOB_IN(read_camera)},
    };
    Frames *self = NEW(Frames);
    *self = (Frames){.folder = folder,
                     .tasks = tasks,
                     .records = records,
                     .spools = spools,
                     .loader = loader,
                     .grants = grants};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void frames_free(Frames *self) {
    free(self);
}
