/* Submissions, and assets on their way in and out. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "coordinator/disk.h"
#include "coordinator/serve/server.h"
#include "coordinator/store/asset_store.h"

/* For so long after an asset was found sound, a worker that cannot get it is itself at fault. */
#define SOUND_SECONDS 30.0

/* For so long, an upload that was cut off can go on from where it was. */
enum { UNUSED_UPLOAD_SECONDS = 24 * 3600 };

typedef struct Offer {
    Task task;
    WantedAssets wanted;
} Offer;

static void check_offer(Task *task, const Workplace *place) {
    Bytes hashes = task->request->message->offer.hashes;
    ((Offer *)task)->wanted =
        assets_wanted(place->folder, (const Hash *)hashes.data, hashes.size / HASH_SIZE);
}

static void answer_offer(Coordinator *self, Task *task) {
    WantedAssets wanted = ((Offer *)task)->wanted;
    answer(self, task->request,
           &(Message){MESSAGE_SUBMITTED, .submitted.wanted = {wanted.items, wanted.count}});
    free(wanted.items);
}

void serve_offer(Coordinator *self, Request *request) {
    static const TaskType TYPE = {check_offer, answer_offer, TRY_ONCE};
    task_start(self, &NEW(Offer)->task, request_read_lane(request), &TYPE, request, NULL);
}

typedef struct Submission {
    Task task;
    Bytes mapped; /* the description, where it came as an asset */
    Job *description;
    uint64_t asset_limit;
    JobRecord record;
    WantedAssets wanted;
    bool is_new;
} Submission;

static Bytes encoded_description(const Submission *submission) {
    return submission->mapped.size ? submission->mapped
                                   : submission->task.request->message->submit.description;
}

/* Whatever came of it. */
static void end_submission(Coordinator *self, Submission *submission) {
    SubmittedMessage body = {submission->record.id, {submission->wanted.items, submission->wanted.count}};
    if (!submission->task.error.kind)
        answer(self, submission->task.request, &(Message){MESSAGE_SUBMITTED, .submitted = body});
    file_unmap(submission->mapped);
    free(submission->wanted.items);
    job_free(submission->description);
}

static void store_submission(Task *task, const Workplace *place) {
    Submission *submission = (Submission *)task;
    const SubmitMessage *submit = &task->request->message->submit;
    const Job *job = submission->description;
    JobRecord *record = &submission->record;
    free(submission->wanted.items);
    submission->wanted = assets_wanted(place->folder, job->assets.items, job->assets.count);
    record->id = rows_find_token(place->database, &submit->token);
    submission->is_new = !record->id && !submission->wanted.count;
    if (submission->wanted.count)
        return;
    char *assets = string_format("%s/" ASSETS_FOLDER, place->folder);
    bool synced = folder_sync(assets, &task->error);
    free(assets);
    if (!synced)
        return;
    if (submission->is_new) {
        record->id = rows_add_job(place->database, &submit->token, job->submitter.text,
                                  encoded_description(submission));
        rows_save_job(place->database, record);
    }
    assets_use(place->database, place->folder, record->id, job);
    assets_trim(place->database, place->folder, submission->asset_limit);
}

static void begin_job(Coordinator *self, Submission *submission) {
    StoredJob stored = {farm_job_new(&submission->record, submission->description),
                        .token = submission->task.request->message->submit.token};
    submission->description = NULL;
    JobEntry *entry = jobs_enter(self, &stored);
    const Job *job = entry->job->description;
    char *text = string_format("submitted by %s", job->submitter.text);
    records_note(self, entry->job, LOG_LEVEL_INFO, NULL, text);
    free(text);
    for (size_t i = 0; i < MIN(job->left_out.count, EVENTS_KEPT / 2); i++)
        records_add_event(self, entry, (Event){.level = LOG_LEVEL_ERROR, "", job->left_out.items[i].text});
}

static void submission_stored(Coordinator *self, Task *task) {
    Submission *submission = (Submission *)task;
    if (!task->error.kind) {
        JobEntry *known = jobs_find(self, submission->record.id);
        if (submission->is_new)
            begin_job(self, submission);
        else if (known && !submission->wanted.count)
            scheduler_set_lost_asset(&self->scheduler, known->job, NULL);
    }
    end_submission(self, submission);
}

/* The database is to hold it, so its file goes at once. If that is not there, it is wanted like any asset. */
static bool take_description_asset(Submission *submission, const Workplace *place, const Hash *hash) {
    submission->wanted = assets_wanted(place->folder, hash, 1);
    char *path = asset_path(place->folder, hash);
    bool taken = !submission->wanted.count && file_map(path, &submission->mapped, &submission->task.error);
    if (taken)
        unlink(path);
    free(path);
    return taken;
}

static void decode_submission(Task *task, const Workplace *place) {
    Submission *submission = (Submission *)task;
    const SubmitMessage *submit = &task->request->message->submit;
    if (hash_equal(&submit->description_asset, &(Hash){0}) ||
        take_description_asset(submission, place, &submit->description_asset))
        submission->description = job_decode(encoded_description(submission), &task->error);
}

static void submission_decoded(Coordinator *self, Task *task) {
    static const TaskType STORE = {store_submission, submission_stored, TRY_BRIEFLY};
    Submission *submission = (Submission *)task;
    const Job *job = submission->description;
    if (!job) {
        end_submission(self, submission);
        return;
    }
    submission->record =
        (JobRecord){.priority = job->priority, .samples = job->settings.samples, .submitted = unix_time()};
    submission->asset_limit = self->asset_limit;
    task_continue(self, task, LANE_WRITE, &STORE);
}

void serve_submit(Coordinator *self, Request *request) {
    static const TaskType DECODE = {decode_submission, submission_decoded, TRY_ONCE};
    task_start(self, &NEW(Submission)->task, LANE_TEXT, &DECODE, request, NULL);
}

typedef struct AssetTask {
    Task task;
    Hash hash;
    bool is_sound;
    bool lacks_room;
    bool from_start; /* this session sent the whole of it */
    PieceMessage piece;
} AssetTask;

static Lane lane_of_asset(const Hash *hash) {
    return LANE_UPLOAD + hash->bytes[0] % UPLOAD_LANES;
}

static void receive_piece(Task *task, const Workplace *place) {
    AssetTask *upload = (AssetTask *)task;
    /* Where the upload was resumed, the fault may lie in the earlier part: it is simply asked for again. */
    if (!asset_receive(place->folder, &task->request->message->upload, &upload->is_sound, &task->error) &&
        task->error.kind == ERROR_INPUT && !upload->from_start)
        task->error.kind = ERROR_NONE;
    /* It is tried again like any write that fails, since cancelled jobs give up their room meanwhile. */
    upload->lacks_room = task->error.kind == ERROR_NO_ROOM;
    if (upload->lacks_room)
        task->error.kind = ERROR_DISK;
}

static void drop_unused_uploads(Task *task, const Workplace *place) {
    (void)task;
    assets_sweep(place->database, place->folder, 0);
}

static void piece_received(Coordinator *self, Task *task) {
    static const TaskType DROP = {drop_unused_uploads, NULL, TRY_ONCE};
    /* This submit fails, and what it has sent so far must not leave the disk full for the other jobs. */
    if (((AssetTask *)task)->lacks_room)
        task_start(self, NEW(Task), LANE_QUERY, &DROP, NULL, NULL);
    const Hash *hash = &task->request->message->upload.asset;
    for (JobEntry *entry = ((AssetTask *)task)->is_sound ? self->jobs : NULL; entry; entry = entry->hh.next)
        if (entry->job->lost_asset && hash_equal(hash, &entry->doubted_asset))
            scheduler_set_lost_asset(&self->scheduler, entry->job, NULL);
    if (!task->error.kind)
        answer(self, task->request, &(Message){.type = MESSAGE_DONE});
}

void serve_upload(Coordinator *self, Request *request) {
    static const TaskType TYPE = {receive_piece, piece_received, TRY_BRIEFLY};
    const UploadMessage *piece = &request->message->upload;
    if (piece->data.size > PIECE_SIZE || piece->size > INT64_MAX || piece->offset > piece->size ||
        piece->data.size > piece->size - piece->offset) {
        sessions_end(&self->sessions, request->session, "a piece that does not fit its asset");
        return;
    }
    if (!piece->offset)
        request->session->upload = piece->asset;
    self->totals.asset_bytes_received += piece->data.size;
    AssetTask *upload = NEW(AssetTask);
    upload->from_start = hash_equal(&request->session->upload, &piece->asset);
    task_start(self, &upload->task, lane_of_asset(&piece->asset), &TYPE, request, NULL);
}

static void read_piece(Task *task, const Workplace *place) {
    const ReadAssetMessage *wanted = &task->request->message->read_asset;
    char *path = asset_path(place->folder, &wanted->asset);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (!disk_read_piece(descriptor, 0, wanted->offset, &((AssetTask *)task)->piece))
        error_from_errno(&task->error, disk_is_loss(errno) ? ERROR_INPUT : ERROR_DISK, "asset %s",
                         hash_text(&wanted->asset).text);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
}

static void send_piece(Coordinator *self, Task *task) {
    const PieceMessage *piece = &((AssetTask *)task)->piece;
    if (!task->error.kind) {
        self->totals.asset_bytes_sent += piece->data.size;
        answer(self, task->request, &(Message){MESSAGE_PIECE, .piece = *piece});
    }
    free((void *)piece->data.data);
}

void serve_read_asset(Coordinator *self, Request *request) {
    static const TaskType TYPE = {read_piece, send_piece, TRY_ONCE};
    task_start(self, &NEW(AssetTask)->task, request_read_lane(request), &TYPE, request, NULL);
}

static void check_asset(Task *task, const Workplace *place) {
    AssetTask *check = (AssetTask *)task;
    check->is_sound = asset_is_sound(place->folder, &check->hash);
}

static void asset_checked(Coordinator *self, Task *task) {
    JobEntry *entry = task->job;
    entry->checking_asset = false;
    if (((AssetTask *)task)->is_sound)
        entry->asset_found_sound = self->scheduler.now;
    else if (!entry->removed)
        scheduler_set_lost_asset(&self->scheduler, entry->job,
                                 "the coordinator's copy of one of its files is damaged or was dropped: "
                                 "submit the same scene again, and this job goes on");
}

static bool job_has_asset(const Job *job, const Hash *hash) {
    for (size_t i = 0; i < job->assets.count; i++)
        if (hash_equal(&job->assets.items[i], hash))
            return true;
    return false;
}

void assets_doubt(Coordinator *self, Lease *lease, const ReleaseMessage *release) {
    static const TaskType TYPE = {check_asset, asset_checked, TRY_ONCE};
    JobEntry *entry = lease->job->context;
    ReleaseCause cause = RELEASE_RETURNED;
    if (!job_has_asset(lease->job->description, &release->asset)) {
        cause = RELEASE_INPUT;
    } else if (hash_equal(&release->asset, &entry->doubted_asset) &&
               self->scheduler.now - entry->asset_found_sound < SOUND_SECONDS) {
        cause = RELEASE_DISK;
    } else if (!entry->checking_asset && !lease->job->lost_asset) {
        AssetTask *check = NEW(AssetTask);
        check->hash = entry->doubted_asset = release->asset;
        entry->checking_asset = true;
        entry->asset_found_sound = -INFINITY;
        task_start(self, &check->task, lane_of_asset(&check->hash), &TYPE, NULL, entry);
    }
    scheduler_release(&self->scheduler, lease, cause, release->text);
}

static void sweep(Task *task, const Workplace *place) {
    (void)task;
    assets_sweep(place->database, place->folder, UNUSED_UPLOAD_SECONDS);
}

void assets_sweep_later(Coordinator *self) {
    static const TaskType TYPE = {sweep, NULL, TRY_ONCE};
    task_start(self, NEW(Task), LANE_QUERY, &TYPE, NULL, NULL);
}
