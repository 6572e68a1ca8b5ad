#include "common/net/client.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/job/attachment.h"
#include "common/net/checksum.h"

enum {
    /* The pieces that a transfer may have on their way, so that the link does not idle for a round trip. */
    WINDOW = 32,
    /* A frame that was replaced during a read is whole at the next. Damage that stays is the disk's. */
    FETCH_ATTEMPTS = 3,
    /* The hashes in one offer, which is then no larger than any other message of a transfer. */
    OFFER_COUNT = PIECE_SIZE / HASH_SIZE,
};

/* Waits for an answer to `request`, or for a new session, which leaves `*answer` NULL. */
static bool await(Connection *connection, uint64_t request, MessageType expected, Message **answer,
                  Error *error) {
    for (;;) {
        Error cause;
        ConnectionEvent event = connection_wait(connection, INFINITY, answer, &cause);
        if (event == CONNECTION_UP)
            return true;
        if (event == CONNECTION_WOKEN)
            return error_set(error, ERROR_CANCELLED, "interrupted");
        if (event == CONNECTION_REFUSED ||
            (event == CONNECTION_DOWN && connection_is_out_of_patience(connection))) {
            *error = cause;
            return false;
        }
        bool ours = *answer && (*answer)->request == request;
        if (ours && message_is_answer(*answer, expected, error))
            return true;
        message_free(*answer);
        *answer = NULL;
        if (ours)
            return false;
    }
}

Message *client_ask(Connection *connection, const Message *request, MessageType expected, Error *error) {
    Message numbered = *request, *answer;
    numbered.request = connection_next_request(connection);
    do
        connection_send(connection, &numbered);
    while (await(connection, numbered.request, expected, &answer, error) && !answer);
    return answer;
}

json_t *client_ask_json(Connection *connection, const Message *request, Error *error) {
    Message *answer = client_ask(connection, request, MESSAGE_JSON, error);
    if (!answer)
        return NULL;
    json_t *json = json_loadb((const char *)answer->json.text.data, answer->json.text.size, 0, NULL);
    message_free(answer);
    if (!json)
        error_set(error, ERROR_FAILED, "the coordinator's answer is not JSON");
    return json;
}

typedef struct Upload {
    Connection *connection;
    const AssetSource *source;
    Bytes description;
    Hash description_asset; /* all zeros for one that travels in the submit itself */
    uint64_t request;
    unsigned unanswered;
    bool session_lost;
} Upload;

static bool await_credit(Upload *upload, unsigned max_unanswered, Error *error) {
    while (upload->unanswered > max_unanswered && !upload->session_lost) {
        Message *answer;
        if (!await(upload->connection, upload->request, MESSAGE_DONE, &answer, error))
            return false;
        upload->session_lost = !answer;
        upload->unanswered--;
        message_free(answer);
    }
    return true;
}

static bool upload_asset(Upload *upload, const WantedAsset *wanted, Error *error) {
    Bytes bytes = upload->description;
    if (!hash_equal(&wanted->hash, &upload->description_asset) &&
        !upload->source->read(upload->source->context, &wanted->hash, &bytes, error))
        return false;
    uint64_t offset = wanted->offset < bytes.size ? wanted->offset : 0;
    do {
        Bytes piece = {bytes.data + offset,
                       bytes.size - offset < PIECE_SIZE ? bytes.size - offset : PIECE_SIZE};
        connection_send(upload->connection, &(Message){MESSAGE_UPLOAD, upload->request,
                                                       .upload = {wanted->hash, offset, bytes.size, piece}});
        upload->unanswered++;
        offset += piece.size;
        if (upload->source->progress)
            upload->source->progress(upload->source->context, piece.size);
        if (!await_credit(upload, WINDOW - 1, error))
            return false;
    } while (offset < bytes.size && !upload->session_lost);
    return true;
}

/* It also succeeds when the session is lost, since the answer to the next offer or check says where to go on.
 */
static bool upload_wanted(Upload *upload, const SubmittedMessage *submitted, Error *error) {
    upload->request = connection_next_request(upload->connection);
    upload->unanswered = 0;
    upload->session_lost = false;
    for (size_t i = 0; i < submitted->wanted.count && !upload->session_lost; i++)
        if (!upload_asset(upload, &submitted->wanted.items[i], error))
            return false;
    return await_credit(upload, 0, error);
}

static bool offer_assets(Upload *upload, const Hash *hashes, size_t count, Error *error) {
    for (size_t at = 0; at < count;) {
        size_t offered = MIN(count - at, OFFER_COUNT);
        Message offer = {MESSAGE_OFFER, .offer = {{hashes[at].bytes, offered * HASH_SIZE}}};
        Message *answer = client_ask(upload->connection, &offer, MESSAGE_SUBMITTED, error);
        bool sent = answer && upload_wanted(upload, &answer->submitted, error);
        message_free(answer);
        if (!sent)
            return false;
        at += upload->session_lost ? 0 : offered;
    }
    return true;
}

/* Offers the job's first `offered` assets and submits it. The answer names the job, and wants nothing if all
 * assets were offered. The farm may drop one between the offer and the submit, and then it starts again. */
static Message *offer_and_submit(Upload *upload, const Job *job, size_t offered, const Hash *token,
                                 Error *error) {
    Message request = {MESSAGE_SUBMIT, .submit.token = *token};
    bool is_large = upload->description.size > INLINE_DESCRIPTION_MAX_SIZE;
    if (is_large)
        request.submit.description_asset = upload->description_asset =
            hash_of(upload->description.data, upload->description.size);
    else
        request.submit.description = upload->description;
    while (offer_assets(upload, job->assets.items, offered, error) &&
           (!is_large || offer_assets(upload, &upload->description_asset, 1, error))) {
        Message *answer = client_ask(upload->connection, &request, MESSAGE_SUBMITTED, error);
        if (!answer ||
            (answer->submitted.job && (offered < job->assets.count || !answer->submitted.wanted.count)))
            return answer;
        message_free(answer);
    }
    return NULL;
}

bool client_submit(Connection *connection, const Job *job, SubmitOrder order, const AssetSource *assets,
                   JobRef *ref, Error *error) {
    size_t size;
    uint8_t *description = job_encode(job, &size);
    Upload upload = {connection, assets, .description = {description, size}};
    size_t offered =
        order == SUBMIT_EARLY && job->milestones.count ? job->milestones.items[0].assets : job->assets.count;
    Message *answer = NULL;
    if (size <= JOB_MAX_ENCODED_SIZE)
        answer = offer_and_submit(&upload, job, offered, &ref->token, error);
    else
        error_set(error, ERROR_INPUT, "the list of the job's scenes and files is over %d MiB: split the job",
                  JOB_MAX_ENCODED_SIZE >> 20);
    free(description);
    if (!answer)
        return false;
    *ref = (JobRef){answer->submitted.job, answer->submitted.token};
    message_free(answer);
    return true;
}

bool client_extend(Connection *connection, const JobRef *job, const Extension *extension,
                   const AssetSource *assets, Error *error) {
    Upload upload = {connection, .source = assets};
    if (!offer_assets(&upload, (const Hash *)extension->assets.data, extension->assets.size / HASH_SIZE,
                      error))
        return false;
    Message request = {MESSAGE_EXTEND,
                       .extend = {job->id, job->token, extension->start.frames, extension->start.assets,
                                  extension->roots, extension->assets}};
    Message *answer = client_ask(connection, &request, MESSAGE_DONE, error);
    bool extended = answer;
    message_free(answer);
    return extended;
}

bool client_upload_rest(Connection *connection, const JobRef *job, const AssetSource *assets, Error *error) {
    Upload upload = {connection, .source = assets};
    Message check = {MESSAGE_CHECK_UPLOAD, .check_upload = {job->id, job->token}};
    for (;;) {
        Message *answer = client_ask(connection, &check, MESSAGE_SUBMITTED, error);
        bool is_complete = answer && !answer->submitted.wanted.count;
        bool goes_on = answer && !is_complete && upload_wanted(&upload, &answer->submitted, error);
        message_free(answer);
        if (!goes_on)
            return is_complete;
    }
}

typedef struct Download {
    Message request;
    uint64_t *asked;   /* the offset in `request` */
    uint64_t received; /* all before this has gone to the sink */
    uint64_t size;     /* until the first piece tells it, just enough to ask for that one */
    PieceSink *sink;
    void *context;
} Download;

/* The coordinator answers one session's reads in order. */
static bool take_piece(Download *download, const PieceMessage *piece, Error *error) {
    uint64_t left = piece->size > piece->offset ? piece->size - piece->offset : 0;
    if (piece->offset != download->received || piece->data.size != (left < PIECE_SIZE ? left : PIECE_SIZE))
        return error_set(error, ERROR_FAILED, "the coordinator sent a piece that does not fit");
    download->size = piece->size;
    download->received += piece->data.size;
    return download->sink(download->context, piece->offset, piece->size, piece->data, error);
}

static bool run_download(Connection *connection, Download *download, Error *error) {
    download->request.request = connection_next_request(connection);
    *download->asked = download->received;
    while (download->received < download->size) {
        for (;
             *download->asked < download->size && *download->asked < download->received + WINDOW * PIECE_SIZE;
             *download->asked += PIECE_SIZE)
            connection_send(connection, &download->request);
        Message *answer;
        if (!await(connection, download->request.request, MESSAGE_PIECE, &answer, error))
            return false;
        if (!answer)
            *download->asked = download->received;
        bool taken = !answer || take_piece(download, &answer->piece, error);
        message_free(answer);
        if (!taken)
            return false;
    }
    return true;
}

bool client_download_asset(Connection *connection, const Hash *hash, uint64_t offset, PieceSink *sink,
                           void *context, Error *error) {
    Download download = {{MESSAGE_READ_ASSET, .read_asset.asset = *hash},
                         &download.request.read_asset.offset,
                         offset,
                         offset + 1,
                         sink,
                         context};
    return run_download(connection, &download, error);
}

static bool copy_into_description(void *context, uint64_t offset, uint64_t size, Bytes piece, Error *error) {
    Bytes *description = context;
    if (!offset && size <= JOB_MAX_ENCODED_SIZE)
        *description = (Bytes){memory_resize(NULL, size, 1), size};
    if (!description->data || size != description->size)
        return error_set(error, ERROR_FAILED, "the coordinator sent a piece that does not fit");
    memcpy((uint8_t *)description->data + offset, piece.data, piece.size);
    return true;
}

Job *client_read_description(Connection *connection, const DescriptionMessage *answer, Error *error) {
    if (answer->description.size)
        return job_decode(answer->description, error);
    Bytes description = {0};
    Job *job = NULL;
    if (client_download_asset(connection, &answer->description_asset, 0, copy_into_description, &description,
                              error)) {
        Hash hash = hash_of(description.data, description.size);
        if (hash_equal(&hash, &answer->description_asset))
            job = job_decode(description, error);
        else
            error_set(error, ERROR_DISK, "the job's description came damaged");
    }
    free((void *)description.data);
    return job;
}

static size_t image_size(const FloatImage *image) {
    return (size_t)image->width * image->height * image->channels * sizeof(float);
}

static bool copy_into_image(void *context, uint64_t offset, uint64_t size, Bytes piece, Error *error) {
    FloatImage *image = context;
    if (size != image_size(image))
        return error_set(error, ERROR_DISK, "the frame's file is damaged");
    memcpy((uint8_t *)image->pixels + offset, piece.data, piece.size);
    return true;
}

static bool read_frame(Connection *connection, const OpenFrameMessage *which, const FrameMessage *opened,
                       FetchedFrame *frame, Error *error) {
    *frame = (FetchedFrame){
        {opened->width, opened->height, opened->channels, NULL}, opened->samples, opened->partial};
    size_t size = image_size(&frame->image);
    frame->image.pixels = memory_resize(NULL, size, 1);
    Download download = {{MESSAGE_READ_FRAME, .read_frame = {which->job, which->frame, opened->checksum, 0,
                                                             which->run, which->ticket}},
                         &download.request.read_frame.offset,
                         0,
                         size,
                         copy_into_image,
                         &frame->image};
    if (run_download(connection, &download, error) &&
        (checksum_of(frame->image.pixels, size) == opened->checksum ||
         error_set(error, ERROR_DISK, "the frame's file is damaged")))
        return true;
    free(frame->image.pixels);
    *frame = (FetchedFrame){0};
    return false;
}

bool client_fetch_frame(Connection *connection, const OpenFrameMessage *which, FetchedFrame *frame,
                        Error *error) {
    *frame = (FetchedFrame){0};
    /* The file may be replaced or damaged while it is read; opening it again finds out which. */
    for (int attempt = 1;; attempt++) {
        Message *opened = client_ask(connection, &(Message){MESSAGE_OPEN_FRAME, .open_frame = *which},
                                     MESSAGE_FRAME, error);
        bool fetched =
            opened && (!opened->frame.width || read_frame(connection, which, &opened->frame, frame, error));
        message_free(opened);
        if (fetched || error->kind != ERROR_DISK || attempt == FETCH_ATTEMPTS)
            return fetched;
    }
}

static bool copy_into_attachment(void *context, uint64_t offset, uint64_t size, Bytes piece, Error *error) {
    const Bytes *attachment = context;
    if (size != attachment->size)
        return error_set(error, ERROR_DISK, "the frame's attachment is damaged");
    memcpy((uint8_t *)attachment->data + offset, piece.data, piece.size);
    return true;
}

static bool read_attachment(Connection *connection, const OpenFrameMessage *which,
                            const StoredAttachment *stored, FetchedAttachments *fetched, Error *error) {
    if (stored->size > ATTACHMENT_MAX_SIZE)
        return error_set(error, ERROR_FAILED, "the coordinator lists an attachment that is too large");
    Bytes bytes = {memory_resize(NULL, stored->size, 1), stored->size};
    ARRAY_PUSH(&fetched->list, (FetchedAttachment){stored->first_block, stored->block_count, bytes});
    Download download = {
        .request = {MESSAGE_READ_ATTACHMENT,
                    .read_attachment = {which->job, which->frame, stored->id, 0, which->run, which->ticket}},
        .asked = &download.request.read_attachment.offset,
        .size = bytes.size,
        .sink = copy_into_attachment,
        .context = &bytes,
    };
    return run_download(connection, &download, error) &&
           (checksum_of(bytes.data, bytes.size) == stored->checksum ||
            error_set(error, ERROR_DISK, "the frame's attachment is damaged"));
}

bool client_fetch_attachments(Connection *connection, const OpenFrameMessage *which,
                              FetchedAttachments *fetched, Error *error) {
    Message request = {
        MESSAGE_LIST_ATTACHMENTS,
        .list_attachments = {which->job, which->frame, which->form, which->run, which->ticket, which->token}};
    for (int attempt = 1;; attempt++) {
        Message *listed = client_ask(connection, &request, MESSAGE_ATTACHMENTS, error);
        *fetched = (FetchedAttachments){.ready = listed && listed->attachments.ready};
        bool read = listed;
        for (size_t i = 0; read && i < listed->attachments.list.count; i++)
            read = read_attachment(connection, which, &listed->attachments.list.items[i], fetched, error);
        message_free(listed);
        if (!read)
            fetched_attachments_free(fetched);
        if (read || error->kind != ERROR_DISK || attempt == FETCH_ATTEMPTS)
            return read;
    }
}

void fetched_attachments_free(FetchedAttachments *fetched) {
    for (size_t i = 0; i < fetched->list.count; i++)
        free((void *)fetched->list.items[i].bytes.data);
    free(fetched->list.items);
    *fetched = (FetchedAttachments){0};
}
