#include "coordinator/serve/assets.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <utlist.h>

#include "coordinator/disk.h"
#include "coordinator/store/asset_store.h"

/* For so long after an asset was found sound, a worker that cannot get it is itself at fault. This keeps
 * such a worker from having a large file hashed again with each lease. */
#define SOUND_SECONDS 30.0

/* For so long, an upload that was cut off can go on from where it was. Older ones are looked for as often. */
enum { UNUSED_UPLOAD_SECONDS = 24 * 3600 };

/* The last of a job's assets that a worker could not get. */
typedef struct Doubt {
    uint64_t job;
    Hash asset;
    bool checking;
    double found_sound; /* when */
    struct Doubt *next;
} Doubt;

struct Assets {
    Scheduler *scheduler;
    JobTable *jobs;
    Tasks *tasks;
    JobUploads *uploads;
    Doubt *doubts;
    double next_sweep;
    AssetCounters counters;
};

typedef struct AssetTask {
    Task task;
    Hash hash;
    bool is_sound;
    bool lacks_room;
    bool from_start; /* this session sent the whole of it */
    PieceMessage piece;
} AssetTask;

static TaskQueue queue_of_asset(const Hash *hash) {
    return QUEUE_UPLOAD + hash->bytes[0] % UPLOAD_QUEUES;
}

static void receive_piece(Task *task, const Storage *storage) {
    AssetTask *upload = (AssetTask *)task;
    /* Where the upload was resumed, the fault may lie in the earlier part: it is simply asked for again. */
    if (!asset_receive(storage->folder, &task->request->message->upload, &upload->is_sound, &task->error) &&
        task->error.kind == ERROR_INPUT && !upload->from_start)
        task->error.kind = ERROR_NONE;
    /* It is tried again like any write that fails, since cancelled jobs give up their room meanwhile. */
    upload->lacks_room = task->error.kind == ERROR_NO_ROOM;
    if (upload->lacks_room)
        task->error.kind = ERROR_DISK;
}

static void drop_unused_uploads(Task *task, const Storage *storage) {
    (void)task;
    assets_sweep(storage->database, storage->folder, 0);
}

static void resume_jobs_that_lack(Assets *self, const Hash *asset) {
    for (const Doubt *doubt = self->doubts; doubt; doubt = doubt->next) {
        JobEntry *entry = job_table_peek(self->jobs, doubt->job);
        if (entry && hash_equal(asset, &doubt->asset))
            scheduler_set_lost_asset(self->scheduler, entry->job, NULL);
    }
}

static void piece_received(Task *task) {
    static const TaskType DROP = {drop_unused_uploads, NULL, TRY_ONCE};
    Assets *self = task->owner;
    /* This submit fails, and what it has sent so far must not leave the disk full for the other jobs. */
    if (((AssetTask *)task)->lacks_room)
        tasks_start(self->tasks, NEW(Task), (Task){&DROP, QUEUE_QUERY, .owner = self});
    if (((AssetTask *)task)->is_sound) {
        resume_jobs_that_lack(self, &task->request->message->upload.asset);
        job_uploads_asset_arrived(self->uploads, &task->request->message->upload.asset);
    }
    if (!task->error.kind)
        request_answer(task->request, &(Message){.type = MESSAGE_DONE});
}

static void serve_upload(void *service, Request *request) {
    static const TaskType TYPE = {receive_piece, piece_received, TRY_BRIEFLY};
    Assets *self = service;
    const UploadMessage *piece = &request->message->upload;
    if (piece->data.size > PIECE_SIZE || piece->size > INT64_MAX || piece->offset > piece->size ||
        piece->data.size > piece->size - piece->offset) {
        sessions_end(request->sessions, request->session, "a piece that does not fit its asset");
        return;
    }
    if (!piece->offset)
        request->session->upload = piece->asset;
    self->counters.bytes_received += piece->data.size;
    AssetTask *upload = NEW(AssetTask);
    upload->from_start = hash_equal(&request->session->upload, &piece->asset);
    tasks_start(self->tasks, &upload->task,
                (Task){&TYPE, queue_of_asset(&piece->asset), .owner = self, .request = request});
}

static void read_piece(Task *task, const Storage *storage) {
    const ReadAssetMessage *wanted = &task->request->message->read_asset;
    char *path = asset_path(storage->folder, &wanted->asset);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (!disk_read_piece(descriptor, 0, wanted->offset, &((AssetTask *)task)->piece))
        error_from_errno(&task->error, disk_is_loss(errno) ? ERROR_INPUT : ERROR_DISK, "asset %s",
                         hash_text(&wanted->asset).text);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
}

static void send_piece(Task *task) {
    Assets *self = task->owner;
    const PieceMessage *piece = &((AssetTask *)task)->piece;
    if (!task->error.kind) {
        self->counters.bytes_sent += piece->data.size;
        request_answer(task->request, &(Message){MESSAGE_PIECE, .piece = *piece});
    }
    free((void *)piece->data.data);
}

static void serve_read_asset(void *service, Request *request) {
    static const TaskType TYPE = {read_piece, send_piece, TRY_ONCE};
    Assets *self = service;
    tasks_start(self->tasks, &NEW(AssetTask)->task,
                (Task){&TYPE, tasks_read_queue(request), .owner = self, .request = request});
}

static Doubt *doubt_of(Assets *self, uint64_t job) {
    Doubt *doubt;
    LL_SEARCH_SCALAR(self->doubts, doubt, job, job);
    if (!doubt) {
        doubt = NEW(Doubt);
        *doubt = (Doubt){job, .found_sound = -INFINITY};
        LL_PREPEND(self->doubts, doubt);
    }
    return doubt;
}

static void check_asset(Task *task, const Storage *storage) {
    AssetTask *check = (AssetTask *)task;
    check->is_sound = asset_is_sound(storage->folder, &check->hash);
}

static void asset_checked(Task *task) {
    Assets *self = task->owner;
    JobEntry *entry = task->job;
    Doubt *doubt = doubt_of(self, entry->id);
    doubt->checking = false;
    if (((AssetTask *)task)->is_sound)
        doubt->found_sound = self->scheduler->now;
    else if (!entry->removed)
        scheduler_set_lost_asset(self->scheduler, entry->job,
                                 "the coordinator's copy of one of its files is damaged or was dropped: "
                                 "submit the same scene again, and this job goes on");
}

static bool job_has_asset(const Job *job, const Hash *hash) {
    for (size_t i = 0; i < job->assets.count; i++)
        if (hash_equal(&job->assets.items[i], hash))
            return true;
    return false;
}

void assets_doubt(Assets *self, Lease *lease, const ReleaseMessage *release) {
    static const TaskType TYPE = {check_asset, asset_checked, TRY_ONCE};
    JobEntry *entry = lease->job->context;
    Doubt *doubt = doubt_of(self, entry->id);
    ReleaseCause cause = RELEASE_RETURNED;
    if (!job_has_asset(lease->job->description, &release->asset)) {
        cause = RELEASE_INPUT;
    } else if (hash_equal(&release->asset, &doubt->asset) &&
               self->scheduler->now - doubt->found_sound < SOUND_SECONDS) {
        cause = RELEASE_DISK;
    } else if (!doubt->checking && !lease->job->lost_asset) {
        AssetTask *check = NEW(AssetTask);
        check->hash = doubt->asset = release->asset;
        doubt->checking = true;
        doubt->found_sound = -INFINITY;
        tasks_start(self->tasks, &check->task,
                    (Task){&TYPE, queue_of_asset(&check->hash), .owner = self, .job = entry});
    }
    scheduler_release(self->scheduler, lease, cause, release->text);
}

static void sweep(Task *task, const Storage *storage) {
    (void)task;
    assets_sweep(storage->database, storage->folder, UNUSED_UPLOAD_SECONDS);
}

static void forget_doubts_of_absent_jobs(Assets *self) {
    for (Doubt **link = &self->doubts, *doubt; (doubt = *link);) {
        if (job_table_peek(self->jobs, doubt->job)) {
            link = &doubt->next;
        } else {
            *link = doubt->next;
            free(doubt);
        }
    }
}

void assets_tend(Assets *self) {
    static const TaskType TYPE = {sweep, NULL, TRY_ONCE};
    if (self->scheduler->now < self->next_sweep)
        return;
    self->next_sweep = self->scheduler->now + UNUSED_UPLOAD_SECONDS;
    forget_doubts_of_absent_jobs(self);
    tasks_start(self->tasks, NEW(Task), (Task){&TYPE, .queue = QUEUE_QUERY});
}

AssetCounters assets_counters(const Assets *self) {
    return self->counters;
}

Assets *assets_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks, JobUploads *uploads) {
    static const Route ROUTES[] = {
        {MESSAGE_UPLOAD, .handler = serve_upload},
        {MESSAGE_READ_ASSET, .handler = serve_read_asset},
    };
    Assets *self = NEW(Assets);
    *self = (Assets){.scheduler = scheduler, .jobs = jobs, .tasks = tasks, .uploads = uploads};
    router_add(router, ROUTES, COUNT_OF(ROUTES), self);
    return self;
}

void assets_free(Assets *self) {
    Doubt *doubt, *next;
    LL_FOREACH_SAFE(self->doubts, doubt, next)
    free(doubt);
    free(self);
}
