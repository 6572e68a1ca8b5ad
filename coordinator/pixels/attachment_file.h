/* A result's attachment on disk, as frames/JOB/INDEX.ID.attachment: the worker's bytes, with no header. The
 * database says which blocks each belongs to, and has its size and checksum.
 *
 * It is written in spool/, synced and renamed, so whatever stands under such a name is whole. */
#pragma once

#include "common/net/message.h"

typedef struct Attachment {
    uint64_t job;
    uint32_t frame;
    StoredAttachment stored; /* its id is its lease's; of size 0 for a result that has none */
} Attachment;

typedef ARRAY(Attachment) Attachments;

/* Free it with free(). */
char *attachment_path(const char *folder, const Attachment *attachment);

/* Whether the file is all that `attachment` says. Otherwise errno is set, to EBADMSG for a wrong checksum. */
bool attachment_verify(const char *folder, const Attachment *attachment);

typedef struct AttachmentWriter AttachmentWriter;

/* Takes the whole file's room at once, so that many which arrive together cannot each count on the same. */
AttachmentWriter *attachment_writer_new(const char *folder, const Attachment *attachment, Error *error);

/* The next bytes. */
bool attachment_writer_add(AttachmentWriter *writer, Bytes bytes, Error *error);

/* Once all have been added: whether they have the checksum that was announced. */
bool attachment_writer_is_sound(const AttachmentWriter *writer);

bool attachment_writer_finish(AttachmentWriter *writer, Error *error);

/* Deletes what was not finished. It may be NULL. */
void attachment_writer_free(AttachmentWriter *writer);

/* Takes a tiny one through every step, and removes it. */
bool attachment_try_writing(const char *folder, uint64_t job, Error *error);
