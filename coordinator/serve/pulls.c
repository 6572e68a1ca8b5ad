#include "coordinator/serve/pulls.h"

#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/disk.h"

/* The pieces that are asked for and not yet written: 64 MiB for the farm, shared out among the pulls. One
 * needs no more than any other transfer to keep its link busy, and with fewer than two it would idle at each
 * write. */
enum { FARM_WINDOW = 512, MAX_WINDOW = 32, MIN_WINDOW = 2 };

typedef enum PullStep { STEP_OPENING, STEP_WRITING, STEP_WAITING, STEP_GATHERING } PullStep;

typedef struct Pull {
    Session *session;
    Attachment attachment; /* whose id is the lease's */
    RoomNeeded room;
    PullStep step;
    uint64_t asked, received, written; /* bytes of the attachment */
    uint8_t *held;                     /* what has been received since the last write began */
    size_t held_size;
    AttachmentWriter *writer; /* the task's, while there is one */
    bool busy;
    bool is_placed; /* the file may have its final name */
    struct Pull *prev, *next;
} Pull;

struct Pulls {
    Grants *grants;
    const ResultSink *sink;
    Pull *all; /* the oldest first */
    size_t count;
};

typedef struct PullTask {
    Task task;
    Pull *pull;
    Bytes bytes;
    bool is_last, is_unsound;
} PullTask;

/* NULL once it has gone. */
static Lease *lease_of(const Pull *pull) {
    const FarmWorker *worker = pull->session->worker;
    return worker ? farm_worker_lease(worker, pull->attachment.stored.id) : NULL;
}

static Pull *find(const Pulls *self, const Session *session, uint64_t lease) {
    Pull *pull = self->all;
    while (pull && (pull->session != session || pull->attachment.stored.id != lease))
        pull = pull->next;
    return pull;
}

static void ask(const Pulls *self, const Pull *pull, uint64_t offset, bool pixels) {
    sessions_send(self->sink->sessions, pull->session,
                  &(Message){MESSAGE_PULL, .pull = {pull->attachment.stored.id, offset, pixels}});
}

static void refuse(const Pulls *self, Lease *lease, const char *fault) {
    grants_revoke(self->grants, lease);
    scheduler_release(self->sink->scheduler, lease, RELEASE_DEVICE, fault);
}

static void start_task(Pulls *self, const TaskType *type, const Lease *lease, const PullTask *plan) {
    JobEntry *entry = lease->job->context;
    PullTask *task = memory_copy(plan, sizeof *plan);
    task->pull->busy = true;
    tasks_start(self->sink->tasks, &task->task,
                (Task){type, QUEUE_PIXELS, .owner = self, .job = entry, .abandoned = &entry->removed});
}

static void advance(Pulls *self, Pull *pull);

static void write_bytes(Task *task, const Storage *storage) {
    (void)storage;
    PullTask *writing = (PullTask *)task;
    AttachmentWriter *writer = writing->pull->writer;
    if (!attachment_writer_add(writer, writing->bytes, &task->error) || !writing->is_last)
        return;
    writing->is_unsound = !attachment_writer_is_sound(writer);
    if (!writing->is_unsound)
        attachment_writer_finish(writer, &task->error);
}

static void open_file(Task *task, const Storage *storage) {
    Pull *pull = ((PullTask *)task)->pull;
    if (disk_has_room(storage->folder, pull->room, &task->error))
        pull->writer = attachment_writer_new(storage->folder, &pull->attachment, &task->error);
}

static void file_opened(Task *task) {
    Pull *pull = ((PullTask *)task)->pull;
    pull->busy = false;
    pull->step = pull->writer ? STEP_WRITING : STEP_OPENING;
    advance(task->owner, pull);
}

static void start_again(Task *task, const Storage *storage) {
    Pull *pull = ((PullTask *)task)->pull;
    attachment_writer_free(pull->writer);
    pull->writer = NULL;
    if (attachment_try_writing(storage->folder, pull->attachment.job, &task->error))
        open_file(task, storage);
}

/* After a failed write or sync, nothing says what the file holds. The job then waits, which takes its leases
 * back, until such a file can be written, synced and put in place again. */
static void bytes_written(Task *task) {
    static const TaskType WAIT = {start_again, file_opened, TRY_FOREVER};
    Pulls *self = task->owner;
    PullTask *writing = (PullTask *)task;
    Pull *pull = writing->pull;
    free((void *)writing->bytes.data);
    pull->is_placed = writing->is_last;
    if (task->error.kind && !task->job->removed && !tasks_are_stopping(self->sink->tasks)) {
        tasks_retry_as(self->sink->tasks, task, &WAIT);
        if (lease_of(pull))
            lease_revoke(self->sink->scheduler, lease_of(pull));
        return;
    }
    pull->busy = false;
    pull->written += writing->bytes.size;
    pull->step = task->error.kind ? STEP_OPENING : writing->is_last ? STEP_WAITING : STEP_WRITING;
    if (writing->is_unsound && lease_of(pull))
        refuse(self, lease_of(pull), "it returned an attachment with the wrong checksum");
    advance(self, pull);
}

static void write_and_ask(Pulls *self, Pull *pull, const Lease *lease) {
    static const TaskType WRITE = {write_bytes, bytes_written, TRY_ONCE};
    uint64_t size = pull->attachment.stored.size;
    if (pull->held_size && !pull->busy) {
        start_task(
            self, &WRITE, lease,
            &(PullTask){.pull = pull, {pull->held, pull->held_size}, .is_last = pull->received == size});
        pull->held = NULL;
        pull->held_size = 0;
    }
    uint64_t window = MAX(MIN(FARM_WINDOW / self->count, MAX_WINDOW), MIN_WINDOW) * PIECE_SIZE;
    for (; pull->asked < MIN(size, pull->written + window); pull->asked += PIECE_SIZE)
        ask(self, pull, pull->asked, false);
}

/* One result is let in whatever its size, or a huge frame would never be. */
static bool has_memory_for(const Scheduler *scheduler, const Lease *lease) {
    uint64_t gathered = scheduler->gathered_bytes ? scheduler->gathered_bytes + lease->size : 0;
    return (double)(gathered + scheduler->backlog_bytes) < BYTE_BUDGET;
}

static void advance(Pulls *self, Pull *pull) {
    Lease *lease = lease_of(pull);
    if (lease && pull->step == STEP_WRITING)
        write_and_ask(self, pull, lease);
}

typedef struct Closing {
    Task task;
    AttachmentWriter *writer;
} Closing;

static void close_file(Task *task, const Storage *storage) {
    (void)storage;
    attachment_writer_free(((Closing *)task)->writer);
}

static void drop(Pulls *self, Pull *pull) {
    static const TaskType CLOSE = {close_file, NULL, TRY_ONCE};
    if (pull->writer)
        tasks_start(self->sink->tasks, memory_copy(&(Closing){.writer = pull->writer}, sizeof(Closing)),
                    (Task){&CLOSE, .queue = QUEUE_PIXELS});
    DL_DELETE(self->all, pull);
    self->count--;
    session_release(pull->session);
    free(pull->held);
    free(pull);
}

/* A worker that has come back may be sending the same result again, into the same file. */
static bool is_pulled_again(const Pull *pull) {
    for (const Pull *later = pull->next; later; later = later->next)
        if (later->attachment.stored.id == pull->attachment.stored.id)
            return true;
    return false;
}

void pulls_tend(Pulls *self) {
    Scheduler *scheduler = self->sink->scheduler;
    bool has_memory = true;
    Pull *pull, *next;
    DL_FOREACH_SAFE(self->all, pull, next) {
        Lease *lease = lease_of(pull);
        if (!lease && !pull->busy) {
            if (pull->is_placed && !is_pulled_again(pull))
                tasks_remove_attachment(self->sink->tasks, &pull->attachment);
            drop(self, pull);
        } else if (lease && pull->step == STEP_WAITING) {
            /* In order, so that small results do not keep a large one out. */
            has_memory = has_memory && has_memory_for(scheduler, lease);
            if (!has_memory)
                continue;
            pull->step = STEP_GATHERING;
            lease_begin_gathering(scheduler, lease);
            ask(self, pull, 0, true);
        }
    }
}

/* Later frames are taken to have attachments of the same size. */
static RoomNeeded room_needed(const Scheduler *scheduler, const Lease *lease) {
    const FarmJob *job = lease->job;
    uint64_t later = job->description->frame_count - job->pool.done.total - 1;
    return (RoomNeeded){lease->attachment_size, scheduler->closed ? 0 : later * lease->attachment_size};
}

void pulls_begin(Pulls *self, Lease *lease) {
    static const TaskType OPEN = {open_file, file_opened, TRY_FOREVER};
    Pull *pull = NEW(Pull);
    *pull = (Pull){session_retain(lease->worker->context), attachment_of_lease(lease),
                   room_needed(self->sink->scheduler, lease),
                   .step = lease->attachment_size ? STEP_OPENING : STEP_WAITING};
    DL_APPEND(self->all, pull);
    self->count++;
    if (lease->attachment_size)
        start_task(self, &OPEN, lease, &(PullTask){.pull = pull});
}

void pulls_end(Pulls *self, const Lease *lease) {
    Pull *pull = find(self, lease->worker->context, lease->id);
    if (pull)
        drop(self, pull);
}

static void serve_attached(void *service, Request *request) {
    Pulls *self = service;
    const AttachedMessage *piece = &request->message->attached;
    Pull *pull = find(self, request->session, piece->lease);
    Lease *lease = pull ? lease_of(pull) : NULL;
    if (!lease)
        return;
    uint64_t size = pull->attachment.stored.size;
    if (piece->offset != pull->received || piece->offset >= MIN(pull->asked, size) ||
        piece->data.size != MIN(size - piece->offset, PIECE_SIZE)) {
        refuse(self, lease, "it returned an attachment of the wrong shape");
        return;
    }
    pull->held = memory_resize(pull->held, pull->held_size + piece->data.size, 1);
    memcpy(pull->held + pull->held_size, piece->data.data, piece->data.size);
    pull->held_size += piece->data.size;
    pull->received += piece->data.size;
    advance(self, pull);
}

Pulls *pulls_new(Router *router, Grants *grants, const ResultSink *sink) {
    static const Route ROUTES[] = {
        {MESSAGE_ATTACHED, serve_attached, .after_join = true},
    };
    Pulls *self = NEW(Pulls);
    *self = (Pulls){.grants = grants, .sink = sink};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void pulls_free(Pulls *self) {
    free(self);
}
