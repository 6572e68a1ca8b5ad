/* The one table of messages. It gives the structs, the encoder, the decoder and who may send what;
 * docs/protocol.md gives the conversations.
 *
 * A field is F(kind, name), or L(Record, name) for a list with `items` and `count`. Its name is its key on
 * the wire, and one that is left out reads as zero, so a field may be added but never renamed. Enums travel
 * as U32: add values at the end. A decoded TEXT is printable UTF-8 and never NULL. */
#pragma once

#include "common/base/hash.h"
#include "common/net/lease_kinds.h"

enum {
    PROTOCOL_VERSION = 2,
    PIECE_SIZE = 128 << 10,                /* the most bulk data in one message */
    MESSAGE_MAX_SIZE = 33 << 20,           /* above the largest preview, which is 25 MiB of floats */
    INLINE_DESCRIPTION_MAX_SIZE = 8 << 20, /* a job's larger description travels in pieces, as an asset */
    WORKER_MAX_DEVICES = 64,               /* more than a machine has, partitioned GPUs included */
    DEVICE_MAX_LEASES = 32,                /* enough of the shortest chunks to outlast a round trip */
    DEVICE_MAX_BLENDERS = 16,              /* more versions than Sheaf supports */
    BLENDER_VERSION_SIZE = 48,             /* of a full version's text, with its zero byte */
    PREVIEW_MAX_SIDE = 1280,               /* in pixels */
    CAMERA_MAX_SIZE = 512,                 /* bytes of a result's camera: room for its record to grow */
};

/* For `frame` in a preview: the one being rendered, else the latest finished. */
#define FRAME_CURRENT UINT32_MAX

typedef enum Role { ROLE_COORDINATOR = 1, ROLE_WORKER = 2, ROLE_ADMIN = 4 } Role;

typedef enum JobState { JOB_QUEUED, JOB_RUNNING, JOB_PAUSED, JOB_DONE, JOB_FAILED, JOB_CANCELLED } JobState;

/* A device that holds leases for Sheaf's kernels while IDLE or RENDERING must keep its `steps` moving. */
typedef enum Activity {
    ACTIVITY_IDLE,
    ACTIVITY_FETCHING,
    ACTIVITY_LOADING,
    ACTIVITY_COMPILING,
    ACTIVITY_RENDERING,
} Activity;

typedef enum ReleaseCause {
    RELEASE_RETURNED,       /* nothing is wrong */
    RELEASE_INPUT,          /* the scene would fail anywhere */
    RELEASE_TOO_LARGE,      /* it does not fit this device */
    RELEASE_DEVICE,         /* the device or its driver failed */
    RELEASE_DISK,           /* the worker's cache cannot be written */
    RELEASE_ASSET,          /* the coordinator lacks `asset`, or its copy has the wrong hash */
    RELEASE_HOST_TOO_SMALL, /* it does not fit the worker's memory or disk */
    RELEASE_NO_ROOM, /* it would fit, but others hold the device's or the worker's memory, or the disk */
    RELEASE_CRASH,   /* Blender died or hung on it; the device is not blamed */
} ReleaseCause;

typedef enum Action {
    ACTION_PAUSE,
    ACTION_RESUME,
    ACTION_CANCEL,
    ACTION_RETRY,
    ACTION_REMOVE,
    ACTION_PRIORITY, /* to `value` */
    ACTION_REFINE,   /* to `value` samples in all */
    ACTION_WITHDRAW, /* as remove, but its assets stay for a while, for the next submit */
} Action;

typedef enum FrameForm {
    FRAME_FINAL,   /* denoised, if the job asks for that */
    FRAME_RAW,     /* as rendered */
    FRAME_PARTIAL, /* the best there is now; what has no samples yet is 0 */
} FrameForm;

/* clang-format off */

#define WORD_FIELDS(F, L) F(TEXT, text)
#define COUNTER_FIELDS(F, L) F(TEXT, name) F(F64, value)
#define FRAME_RUN_FIELDS(F, L) F(U32, first) F(U32, count)
#define WANTED_ASSET_FIELDS(F, L) F(HASH, hash) F(U64, offset)
#define BLENDER_OFFER_FIELDS(F, L) \
    F(TEXT, version) /* in full, such as 5.2.1 */ F(BOOL, cycles) F(BOOL, eevee) /* that work on the device */ \
    F(BOOL, scripts) /* the worker lets a file's Python run */
#define DEVICE_OFFER_FIELDS(F, L) \
    F(TEXT, name) F(BOOL, gpu) F(U32, compute_units) F(U64, memory) \
    L(BlenderOffer, blenders) F(BOOL, blender_only) /* Sheaf's kernels cannot use it */
#define DEVICE_REPORT_FIELDS(F, L) \
    F(U32, activity) F(U64, steps) /* any count that grows while it makes progress */ \
    L(Counter, counters)           /* shown in `status --json` as they are */ \
    F(TEXT, unfit)                 /* why Sheaf's kernels must never run on it, or empty */ \
    F(U64, lease) F(F64, progress) /* of a long lease that it is rendering, from 0 to 1; or both 0 */
#define HELD_LEASE_FIELDS(F, L) F(U64, lease) F(BYTES, ticket)
#define STORED_ATTACHMENT_FIELDS(F, L) \
    F(U64, id) F(U32, first_block) F(U32, block_count) F(U64, size) F(U64, checksum)

/* R(Type, fields) */
#define RECORDS(R) \
    R(Word, WORD_FIELDS) \
    R(Counter, COUNTER_FIELDS) \
    R(FrameRun, FRAME_RUN_FIELDS) \
    R(WantedAsset, WANTED_ASSET_FIELDS) \
    R(BlenderOffer, BLENDER_OFFER_FIELDS) \
    R(DeviceOffer, DEVICE_OFFER_FIELDS) \
    R(DeviceReport, DEVICE_REPORT_FIELDS) \
    R(HeldLease, HELD_LEASE_FIELDS) \
    R(StoredAttachment, STORED_ATTACHMENT_FIELDS)

#define NO_FIELDS(F, L)
#define FAILURE_FIELDS(F, L) F(U32, kind) /* an ErrorKind */ F(TEXT, text)

/* A worker's first message in every session. After it, send again each result that is not acknowledged. */
#define JOIN_FIELDS(F, L) \
    F(U64, run) /* random, not 0, and secret: names this run of the process */ \
    F(TEXT, name) F(TEXT, renderer) L(Word, tags) L(DeviceOffer, devices) \
    L(Word, kinds) /* the names of the kinds of lease that it can do */ \
    L(HeldLease, leases) /* all that it holds, oldest first; any that is not adopted is revoked */ \
    F(TEXT, unavailable) /* as in a report */ \
    F(U64, previous_run) /* after a restart in place, with the job and frame that it crashed on, if any */ \
    F(U64, crashed_job) F(U32, crashed_frame) F(TEXT, crash) \
    F(BOOL, hung) /* the crash was a device that stopped answering */

/* About once a second, and when `unavailable` changes. */
#define REPORT_FIELDS(F, L) \
    L(DeviceReport, devices) F(TEXT, unavailable) /* why it takes no work now, such as its hours; or empty */

/* A device renders its leases in the order given. A lease for the host, such as denoising, has no range. */
#define LEASE_FIELDS(F, L) \
    F(U64, lease) F(BYTES, ticket) /* opaque proof that this run holds it */ F(U32, kind) F(U32, device) \
    F(U64, job) F(U32, frame) /* its index */ F(BYTES, description) /* for frame_decode */ \
    F(U32, first_block) F(U32, block_count) F(U32, first_sample) F(U32, sample_count) \
    F(U32, next_frame) F(BYTES, next_description) /* one to prepare ahead; else empty */ \
    F(TEXT, blender) /* the full version of the Blender to use, as it was offered; else empty */

/* One piece; connection_send_result cuts them. Rendered and composited pixels lie as film_layout.h says;
 * denoised ones are the region's RGBA, row by row. `offset` and `size` count their bytes. */
#define RESULT_FIELDS(F, L) \
    F(U64, lease) F(U64, offset) F(U64, size) F(BYTES, pixels) F(U64, paths) F(U64, rays) \
    F(BYTES, packed) /* rendered pixels as packing.h has them, in place of `pixels` */ \
    F(F64, seconds) /* of device time */ F(F64, age) /* seconds since its first launch */ \
    F(F64, load_seconds) F(F64, compile_seconds) /* spent for this lease, and not told before */ \
    F(BYTES, camera) /* of a rendered frame, as camera_record.h has it */ \
    F(U64, attachment_size) F(U64, attachment_checksum) /* of its attachment.h; the size is 0 for none */ \
    F(BOOL, held) /* this only announces it, and the coordinator pulls it; needed for an attachment */ \
    F(F64, call_seconds) /* of `seconds`, what a chunk of any size would take; 0 where that is not known */

/* The coordinator pulls a held result: first its attachment, a few pieces ahead of its disk, and then, once it
 * has the memory, all its `pixels`. */
#define PULL_FIELDS(F, L) F(U64, lease) F(U64, offset) F(BOOL, pixels)
#define ATTACHED_FIELDS(F, L) F(U64, lease) F(U64, offset) F(BYTES, data)

#define LEASE_ID_FIELDS(F, L) F(U64, lease)
#define RELEASE_FIELDS(F, L) F(U64, lease) F(U32, cause) F(TEXT, text) F(HASH, asset)
#define WARNING_FIELDS(F, L) F(U64, job) F(TEXT, text)

/* Asks which of some assets the farm lacks, so that a large description is not sent in vain. */
#define OFFER_FIELDS(F, L) F(BYTES, hashes)
/* The same token always gives the same job. So does the origin of one that waits for its export. */
#define SUBMIT_FIELDS(F, L) \
    F(HASH, token) F(BYTES, description) /* from job_encode */ \
    F(HASH, description_asset) /* holds it, where it is empty */
/* `job` is 0 while a new job's first frame lacks assets. Once there is a job, `check_upload` asks again. */
#define SUBMITTED_FIELDS(F, L) F(U64, job) L(WantedAsset, wanted) F(HASH, token) /* the job's, for a submit */
/* An Extension of job_extension.h; and that no more will come, so that the frames without roots fail. */
#define EXTEND_FIELDS(F, L) \
    F(U64, job) F(HASH, token) F(U32, first_root) F(U32, first_asset) F(BYTES, roots) F(BYTES, assets)
#define FAIL_EXPORT_FIELDS(F, L) F(U64, job) F(HASH, token) F(TEXT, text)
#define UPLOAD_FIELDS(F, L) F(HASH, asset) F(U64, offset) F(U64, size) F(BYTES, data)
#define READ_ASSET_FIELDS(F, L) F(HASH, asset) F(U64, offset)
#define PIECE_FIELDS(F, L) F(U64, offset) F(U64, size) /* of the whole */ F(BYTES, data)

/* A farm that is restored from a backup gives its later ids out again, so a request for a job may also carry
 * the `token` that the job was submitted with. It is refused if the id is now another job's. */

/* A worker shows the ticket of its lease to denoise or composite the frame. */
#define OPEN_FRAME_FIELDS(F, L) \
    F(U64, job) F(U32, frame) F(U32, form) F(U64, run) F(BYTES, ticket) F(HASH, token)
/* Of width 0 where the frame is not there yet, or was found damaged and is being rendered again. */
#define FRAME_FIELDS(F, L) \
    F(U32, width) F(U32, height) F(U32, channels) F(U32, samples) F(BOOL, partial) F(U64, checksum)
#define READ_FRAME_FIELDS(F, L) \
    F(U64, job) F(U32, frame) F(U64, checksum) F(U64, offset) F(U64, run) F(BYTES, ticket)

/* Asked as `open_frame` is. A final frame has one attachment at most, and one that waits to be composited has
 * one for each band, from the top down. Not `ready` where `frame` would be of width 0. */
#define ATTACHMENTS_FIELDS(F, L) F(BOOL, ready) L(StoredAttachment, list)
#define READ_ATTACHMENT_FIELDS(F, L) \
    F(U64, job) F(U32, frame) F(U64, id) F(U64, offset) F(U64, run) F(BYTES, ticket)

/* Whether some worker could take a job with this engine and these BlenderNeeds and tags. */
#define FIND_BLENDER_FIELDS(F, L) F(U32, engine) F(U32, major) F(U32, minor) F(BOOL, scripts) L(Word, tags)
#define BLENDER_FOUND_FIELDS(F, L) \
    F(U32, workers) /* that are connected */ F(TEXT, lack) /* what they lack; empty if one fits */

#define READ_CAMERA_FIELDS(F, L) F(U64, job) F(HASH, token) F(U32, frame)
#define CAMERA_FIELDS(F, L) F(BYTES, record) /* as in a result; empty if none has come */

/* For the farm within `sheaf render`: these frames are safe in the user's files, so it need neither render
 * nor keep them. */
#define DELIVERED_FIELDS(F, L) F(U64, job) F(HASH, token) L(FrameRun, frames)

#define JOB_ID_FIELDS(F, L) F(U64, job) F(HASH, token)
#define FIND_LAST_FIELDS(F, L) F(TEXT, submitter)
#define JSON_FIELDS(F, L) F(BYTES, text)
#define DESCRIPTION_FIELDS(F, L) \
    F(BYTES, description) /* with the samples as refined */ F(HASH, token) \
    F(HASH, description_asset) /* as in a submit */

/* Answered once the job's revision is another than this one, or after `seconds` (at most 2). */
#define FOLLOW_FIELDS(F, L) F(U64, job) F(U64, revision) F(F64, seconds) F(HASH, token)
#define PROGRESS_FIELDS(F, L) \
    F(U64, revision) /* never 0; changes with the state and with each frame that ends */ \
    F(U32, state) F(U32, samples) L(FrameRun, done) L(FrameRun, failed) \
    F(BOOL, bad_input) /* it failed as it would anywhere */ \
    F(BOOL, wants_assets) /* one was lost: submitting again with the same token sends it */ \
    F(BYTES, status) /* the job's JSON object */

#define CONTROL_FIELDS(F, L) F(U64, job) F(U32, action) F(U32, value) F(HASH, token)
#define DRAIN_FIELDS(F, L) F(TEXT, worker) F(BOOL, drained)
#define REPLACE_KEY_FIELDS(F, L) F(U32, role)
#define DONE_FIELDS(F, L) F(TEXT, text) /* for replace_key, the new file's path */

/* The picture fits within `side` pixels each way, and is never enlarged. */
#define PREVIEW_FIELDS(F, L) F(U64, job) F(U32, frame) F(U32, side) F(HASH, token) \
    F(BOOL, jpeg) /* `pixels` is to be a JPEG file, with the job's look */
#define PICTURE_FIELDS(F, L) \
    F(U32, frame) F(U32, width) F(U32, height) F(BYTES, pixels) /* premultiplied linear RGBA floats */

#define ANY_CLIENT (ROLE_WORKER | ROLE_ADMIN)

/* M(NAME, member, Type, who may send it, fields). Any request may be answered with a failure. */
#define MESSAGES(M) \
    M(HELLO,       hello,       HelloMessage,       ANY_CLIENT,       NO_FIELDS) \
    M(WELCOME,     welcome,     WelcomeMessage,     ROLE_COORDINATOR, NO_FIELDS) \
    M(PING,        ping,        PingMessage,        ANY_CLIENT | ROLE_COORDINATOR, NO_FIELDS) \
    M(GOODBYE,     goodbye,     GoodbyeMessage,     ANY_CLIENT | ROLE_COORDINATOR, NO_FIELDS) \
    M(FAILURE,     failure,     FailureMessage,     ROLE_COORDINATOR, FAILURE_FIELDS) \
    M(DONE,        done,        DoneMessage,        ROLE_COORDINATOR, DONE_FIELDS) \
    M(JOIN,        join,        JoinMessage,        ROLE_WORKER,      JOIN_FIELDS) \
    M(REPORT,      report,      ReportMessage,      ROLE_WORKER,      REPORT_FIELDS) \
    M(LEASE,       lease,       LeaseMessage,       ROLE_COORDINATOR, LEASE_FIELDS) \
    M(RESULT,      result,      ResultMessage,      ROLE_WORKER,      RESULT_FIELDS) \
    M(PULL,        pull,        PullMessage,        ROLE_COORDINATOR, PULL_FIELDS)        /* attached */ \
    M(ATTACHED,    attached,    AttachedMessage,    ROLE_WORKER,      ATTACHED_FIELDS) \
    M(ACK,         ack,         AckMessage,         ROLE_COORDINATOR, LEASE_ID_FIELDS)    /* it is on disk */ \
    M(REVOKE,      revoke,      RevokeMessage,      ROLE_COORDINATOR, LEASE_ID_FIELDS)    /* forget it */ \
    M(RELEASE,     release,     ReleaseMessage,     ROLE_WORKER,      RELEASE_FIELDS) \
    M(WARNING,     warning,     WarningMessage,     ROLE_WORKER,      WARNING_FIELDS) \
    M(OFFER,       offer,       OfferMessage,       ROLE_ADMIN,       OFFER_FIELDS)       /* submitted */ \
    M(SUBMIT,      submit,      SubmitMessage,      ROLE_ADMIN,       SUBMIT_FIELDS)      /* submitted */ \
    M(SUBMITTED,   submitted,   SubmittedMessage,   ROLE_COORDINATOR, SUBMITTED_FIELDS) \
    M(UPLOAD,      upload,      UploadMessage,      ROLE_ADMIN,       UPLOAD_FIELDS)      /* done */ \
    M(CHECK_UPLOAD, check_upload, CheckUploadMessage, ROLE_ADMIN,     JOB_ID_FIELDS)      /* submitted */ \
    M(EXTEND,      extend,      ExtendMessage,      ROLE_ADMIN,       EXTEND_FIELDS)      /* done */ \
    M(FAIL_EXPORT, fail_export, FailExportMessage,  ROLE_ADMIN,       FAIL_EXPORT_FIELDS) /* done */ \
    M(READ_ASSET,  read_asset,  ReadAssetMessage,   ANY_CLIENT,       READ_ASSET_FIELDS)  /* piece */ \
    M(OPEN_FRAME,  open_frame,  OpenFrameMessage,   ANY_CLIENT,       OPEN_FRAME_FIELDS)  /* frame */ \
    M(FRAME,       frame,       FrameMessage,       ROLE_COORDINATOR, FRAME_FIELDS) \
    M(READ_FRAME,  read_frame,  ReadFrameMessage,   ANY_CLIENT,       READ_FRAME_FIELDS)  /* piece */ \
    M(PIECE,       piece,       PieceMessage,       ROLE_COORDINATOR, PIECE_FIELDS) \
    M(LIST_ATTACHMENTS, list_attachments, ListAttachmentsMessage, ANY_CLIENT, OPEN_FRAME_FIELDS) \
    M(ATTACHMENTS, attachments, AttachmentsMessage, ROLE_COORDINATOR, ATTACHMENTS_FIELDS) \
    M(READ_ATTACHMENT, read_attachment, ReadAttachmentMessage, ANY_CLIENT, READ_ATTACHMENT_FIELDS) /* piece */ \
    M(FIND_BLENDER, find_blender, FindBlenderMessage, ROLE_ADMIN,     FIND_BLENDER_FIELDS) \
    M(BLENDER_FOUND, blender_found, BlenderFoundMessage, ROLE_COORDINATOR, BLENDER_FOUND_FIELDS) \
    M(READ_CAMERA, read_camera, ReadCameraMessage,  ROLE_ADMIN,       READ_CAMERA_FIELDS) /* camera */ \
    M(CAMERA,      camera,      CameraMessage,      ROLE_COORDINATOR, CAMERA_FIELDS) \
    M(DELIVERED,   delivered,   DeliveredMessage,   ROLE_ADMIN,       DELIVERED_FIELDS)   /* done */ \
    M(FIND_JOB,    find_job,    FindJobMessage,     ROLE_ADMIN,       JOB_ID_FIELDS)      /* found */ \
    M(FIND_LAST,   find_last,   FindLastMessage,    ROLE_ADMIN,       FIND_LAST_FIELDS)   /* found */ \
    M(FOUND,       found,       FoundMessage,       ROLE_COORDINATOR, JOB_ID_FIELDS) \
    M(STATUS,      status,      StatusMessage,      ROLE_ADMIN,       JOB_ID_FIELDS)      /* json; 0: all */ \
    M(LOGS,        logs,        LogsMessage,        ROLE_ADMIN,       JOB_ID_FIELDS)      /* json */ \
    M(JSON,        json,        JsonMessage,        ROLE_COORDINATOR, JSON_FIELDS) \
    M(DESCRIBE,    describe,    DescribeMessage,    ROLE_ADMIN,       JOB_ID_FIELDS)      /* description */ \
    M(DESCRIPTION, description, DescriptionMessage, ROLE_COORDINATOR, DESCRIPTION_FIELDS) \
    M(FOLLOW,      follow,      FollowMessage,      ROLE_ADMIN,       FOLLOW_FIELDS)      /* progress */ \
    M(PROGRESS,    progress,    ProgressMessage,    ROLE_COORDINATOR, PROGRESS_FIELDS) \
    M(PREVIEW,     preview,     PreviewMessage,     ROLE_ADMIN,       PREVIEW_FIELDS)     /* picture */ \
    M(PICTURE,     picture,     PictureMessage,     ROLE_COORDINATOR, PICTURE_FIELDS) \
    M(CONTROL,     control,     ControlMessage,     ROLE_ADMIN,       CONTROL_FIELDS)     /* done */ \
    M(DRAIN,       drain,       DrainMessage,       ROLE_ADMIN,       DRAIN_FIELDS)       /* done */ \
    M(REPLACE_KEY, replace_key, ReplaceKeyMessage,  ROLE_ADMIN,       REPLACE_KEY_FIELDS) /* done */

/* clang-format on */
