/* Conversations with the coordinator that block until they end. Each rides out lost sessions, within the
 * connection's patience, and a transfer goes on from where it was. The coordinator's own failures come back
 * with their kind; an unknown job is ERROR_INPUT. Messages that answer something else are dropped, so a
 * worker holds its leases on another connection than this. */
#pragma once

#include <jansson.h>

#include "common/image/image.h"
#include "common/job/job_extension.h"
#include "common/net/connection.h"

/* The answer, which is of type `expected`. Free it with message_free. */
Message *client_ask(Connection *connection, const Message *request, MessageType expected, Error *error);

/* For status and logs; docs/protocol.md describes the objects. */
json_t *client_ask_json(Connection *connection, const Message *request, Error *error);

typedef struct AssetSource {
    /* The bytes must stay valid until the next call, or until the upload ends. */
    bool (*read)(void *context, const Hash *hash, Bytes *bytes, Error *error);
    void (*progress)(void *context, size_t bytes); /* with each piece sent; may be NULL */
    void *context;
} AssetSource;

typedef enum SubmitOrder {
    SUBMIT_EARLY, /* the job follows its first frame's assets, and client_upload_rest sends the others */
    SUBMIT_LAST,  /* it follows all of them */
} SubmitOrder;

/* Names a job. Its id alone would not do for a client that waits out a restart: a farm that is restored from
 * a backup gives the later ids out again. */
typedef struct JobRef {
    uint64_t id;
    Hash token; /* that it was submitted with */
} JobRef;

/* Sends the job, after those of its assets that `order` names, and fills in `ref`. Its token is random for a
 * new job; one used before gives that job again, whatever its state. A job's origin may give an earlier one
 * too, and the token is then replaced with that one's. */
bool client_submit(Connection *connection, const Job *job, SubmitOrder order, const AssetSource *assets,
                   JobRef *ref, Error *error);

/* Sends the extension, after those of its assets that the farm lacks. */
bool client_extend(Connection *connection, const JobRef *job, const Extension *extension,
                   const AssetSource *assets, Error *error);

/* Sends what the job lacks, until the farm says that it has stored all its assets. */
bool client_upload_rest(Connection *connection, const JobRef *job, const AssetSource *assets, Error *error);

/* Takes a transfer's pieces in order. `size` is that of the whole. */
typedef bool PieceSink(void *context, uint64_t offset, uint64_t size, Bytes piece, Error *error);

/* From `offset` to the end; the caller checks the hash. An asset that the coordinator lacks is ERROR_INPUT.
 */
bool client_download_asset(Connection *connection, const Hash *hash, uint64_t offset, PieceSink *sink,
                           void *context, Error *error);

/* The job in an answer to `describe`. A large one is downloaded. */
Job *client_read_description(Connection *connection, const DescriptionMessage *answer, Error *error);

typedef struct FetchedFrame {
    FloatImage image; /* the region, with film_layout.h's channels; `pixels` is NULL if it is not there yet */
    uint32_t samples;
    bool partial;
} FetchedFrame;

bool client_fetch_frame(Connection *connection, const OpenFrameMessage *which, FetchedFrame *frame,
                        Error *error);

/* The attachment of a run of a frame's blocks, for attachment_unpack. */
typedef struct FetchedAttachment {
    uint32_t first_block, block_count;
    Bytes bytes;
} FetchedAttachment;

typedef struct FetchedAttachments {
    bool ready; /* false where the frame is not there yet, or was found damaged and is being rendered again */
    ARRAY(FetchedAttachment) list;
} FetchedAttachments;

/* FRAME_FINAL gives one attachment or none. FRAME_RAW gives a compositing worker those of the bands, from the
 * top down. Their checksums have been checked. */
bool client_fetch_attachments(Connection *connection, const OpenFrameMessage *which,
                              FetchedAttachments *fetched, Error *error);
void fetched_attachments_free(FetchedAttachments *fetched);
