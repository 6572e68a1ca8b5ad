#include "coordinator/serve/attachment_requests.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "coordinator/disk.h"
#include "coordinator/serve/frames.h"
#include "coordinator/store/attachment_rows.h"

struct AttachmentRequests {
    Tasks *tasks;
    Records *records;
    JobLoader *loader;
    Grants *grants;
};

typedef struct Listing {
    Task task;
    Finish finish; /* of the frame, when it began */
    Attachments found;
    bool damaged;
} Listing;

static bool is_there(const JobEntry *entry, const ListAttachmentsMessage *which) {
    return frames_find(entry, which->frame, which->form, &(FrameName){0});
}

static Finish finish_of(const JobEntry *entry, uint32_t frame) {
    return stored_frames_find(&entry->job->pool.stored, frame)->finish;
}

static void find_rows(Task *task, const Storage *storage) {
    const ListAttachmentsMessage *which = &task->request->message->list_attachments;
    rows_find_attachments(storage->database, which->job, (Run){which->frame, 1}, &((Listing *)task)->found);
}

static void check_files(Task *task, const Storage *storage) {
    Listing *listing = (Listing *)task;
    for (size_t i = 0; i < listing->found.count && !listing->damaged; i++)
        listing->damaged = !attachment_verify(storage->folder, &listing->found.items[i]);
    if (listing->damaged && !disk_is_loss(errno))
        error_from_errno(&task->error, ERROR_DISK, "cannot read a frame's attachment");
}

static void answer_with(Request *request, const Attachments *found) {
    StoredAttachment *list = NEW_ARRAY(StoredAttachment, found->count);
    for (size_t i = 0; i < found->count; i++)
        list[i] = found->items[i].stored;
    request_answer(request, &(Message){MESSAGE_ATTACHMENTS, .attachments = {true, {list, found->count}}});
    free(list);
}

static Handler list_attachments;

static void conclude(AttachmentRequests *self, Listing *listing) {
    Request *request = listing->task.request;
    const ListAttachmentsMessage *which = &request->message->list_attachments;
    JobEntry *entry = request->job;
    if (entry->removed) {
        request_fail(request, ERROR_INPUT, "job %" PRIu64 " has been removed", entry->id);
    } else if (!is_there(entry, which) || finish_of(entry, which->frame) != listing->finish) {
        /* It was lost or composited meanwhile, so its files may have gone for a good reason. */
        list_attachments(self, request);
    } else if (listing->damaged) {
        records_lose_frame(self->records, entry, which->frame);
        request_answer(request, &(Message){.type = MESSAGE_ATTACHMENTS});
    } else {
        answer_with(request, &listing->found);
    }
}

static void files_checked(Task *task) {
    if (!task->error.kind)
        conclude(task->owner, (Listing *)task);
    free(((Listing *)task)->found.items);
}

static void rows_found(Task *task) {
    static const TaskType CHECK = {check_files, files_checked, TRY_ONCE};
    AttachmentRequests *self = task->owner;
    if (task->error.kind)
        files_checked(task);
    else
        tasks_continue(self->tasks, task, tasks_read_queue(task->request), &CHECK);
}

static void list_attachments(void *service, Request *request) {
    static const TaskType FIND = {find_rows, rows_found, TRY_ONCE};
    AttachmentRequests *self = service;
    const ListAttachmentsMessage *which = &request->message->list_attachments;
    if (which->frame >= request->job->job->description->frame_count || which->form > FRAME_PARTIAL) {
        request_fail(request, ERROR_INPUT, "job %" PRIu64 " has no such frame", which->job);
    } else if (!is_there(request->job, which)) {
        request_answer(request, &(Message){.type = MESSAGE_ATTACHMENTS});
    } else {
        Listing *listing = NEW(Listing);
        listing->finish = finish_of(request->job, which->frame);
        tasks_start(self->tasks, &listing->task,
                    (Task){&FIND, QUEUE_QUERY, .owner = self, .request = request});
    }
}

static void serve_list(void *service, Request *request) {
    AttachmentRequests *self = service;
    const ListAttachmentsMessage *which = &request->message->list_attachments;
    if (!grants_refuse_reader(self->grants, request, which->run, which->ticket, which->job, which->frame))
        job_loader_with(self->loader, request, which->job, list_attachments, self);
}

typedef struct Reading {
    Task task;
    PieceMessage piece;
} Reading;

static void read_piece(Task *task, const Storage *storage) {
    const ReadAttachmentMessage *wanted = &task->request->message->read_attachment;
    char *path =
        attachment_path(storage->folder, &(Attachment){wanted->job, wanted->frame, {.id = wanted->id}});
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (!disk_read_piece(descriptor, 0, wanted->offset, &((Reading *)task)->piece))
        error_from_errno(&task->error, ERROR_DISK, "cannot read a frame's attachment");
    if (descriptor >= 0)
        close(descriptor);
    free(path);
}

static void send_piece(Task *task) {
    const PieceMessage *piece = &((Reading *)task)->piece;
    if (!task->error.kind)
        request_answer(task->request, &(Message){MESSAGE_PIECE, .piece = *piece});
    free((void *)piece->data.data);
}

static void serve_read(void *service, Request *request) {
    static const TaskType TYPE = {read_piece, send_piece, TRY_ONCE};
    AttachmentRequests *self = service;
    const ReadAttachmentMessage *wanted = &request->message->read_attachment;
    if (!grants_refuse_reader(self->grants, request, wanted->run, wanted->ticket, wanted->job, wanted->frame))
        tasks_start(self->tasks, &NEW(Reading)->task,
                    (Task){&TYPE, tasks_read_queue(request), .owner = self, .request = request});
}

AttachmentRequests *attachment_requests_new(Router *router, Tasks *tasks, Records *records, JobLoader *loader,
                                            Grants *grants) {
    static const Route ROUTES[] = {
        {MESSAGE_LIST_ATTACHMENTS, serve_list, TOKEN_IN(list_attachments)},
        {MESSAGE_READ_ATTACHMENT, .handler = serve_read},
    };
    AttachmentRequests *self = NEW(AttachmentRequests);
    *self = (AttachmentRequests){tasks, records, loader, grants};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void attachment_requests_free(AttachmentRequests *self) {
    free(self);
}
