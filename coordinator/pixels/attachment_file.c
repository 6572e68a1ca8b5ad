#include "coordinator/pixels/attachment_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/net/checksum.h"
#include "coordinator/disk.h"
#include "coordinator/pixels/frame_file.h"

char *attachment_path(const char *folder, const Attachment *attachment) {
    return string_format("%s/" FRAMES_FOLDER "/%" PRIu64 "/%u.%" PRIu64 ".attachment", folder,
                         attachment->job, attachment->frame, attachment->stored.id);
}

bool attachment_verify(const char *folder, const Attachment *attachment) {
    char *path = attachment_path(folder, attachment);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return false;
    const StoredAttachment *stored = &attachment->stored;
    bool sound = disk_verify(descriptor, 0, stored->size, stored->checksum);
    if (sound && lseek(descriptor, 0, SEEK_END) != (off_t)stored->size) {
        sound = false;
        errno = EBADMSG;
    }
    close(descriptor);
    return sound;
}

struct AttachmentWriter {
    const char *folder;
    Attachment attachment;
    char *temporary;
    int descriptor;
    uint64_t size;
    XXH3_state_t *checksum;
};

AttachmentWriter *attachment_writer_new(const char *folder, const Attachment *attachment, Error *error) {
    static atomic_ullong count;
    AttachmentWriter *self = NEW(AttachmentWriter);
    *self = (AttachmentWriter){
        .folder = folder,
        .attachment = *attachment,
        .temporary =
            string_format("%s/" SPOOL_FOLDER "/attachment-%llu", folder, atomic_fetch_add(&count, 1)),
        .checksum = XXH3_createState(),
    };
    XXH3_64bits_reset(self->checksum);
    self->descriptor = open(self->temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (self->descriptor >= 0)
        errno = posix_fallocate(self->descriptor, 0, (off_t)attachment->stored.size);
    if (!errno)
        return self;
    error_from_errno(error, ERROR_DISK, "%s", self->temporary);
    attachment_writer_free(self);
    return NULL;
}

bool attachment_writer_add(AttachmentWriter *writer, Bytes bytes, Error *error) {
    if (!disk_write(writer->descriptor, bytes.data, bytes.size, writer->size))
        return error_from_errno(error, ERROR_DISK, "%s", writer->temporary);
    XXH3_64bits_update(writer->checksum, bytes.data, bytes.size);
    writer->size += bytes.size;
    return true;
}

bool attachment_writer_is_sound(const AttachmentWriter *writer) {
    return XXH3_64bits_digest(writer->checksum) == writer->attachment.stored.checksum;
}

bool attachment_writer_finish(AttachmentWriter *writer, Error *error) {
    char *path = attachment_path(writer->folder, &writer->attachment);
    bool placed = frame_folder_receive(writer->folder, writer->attachment.job, writer->descriptor,
                                       writer->temporary, path, SYNC_ALL, error);
    free(path);
    return placed;
}

void attachment_writer_free(AttachmentWriter *writer) {
    if (!writer)
        return;
    if (writer->descriptor >= 0) {
        close(writer->descriptor);
        unlink(writer->temporary);
    }
    XXH3_freeState(writer->checksum);
    free(writer->temporary);
    free(writer);
}

bool attachment_try_writing(const char *folder, uint64_t job, Error *error) {
    const Attachment trial = {job, .frame = UINT32_MAX, .stored.size = 1}; /* of a frame that no job has */
    AttachmentWriter *writer = attachment_writer_new(folder, &trial, error);
    bool works = writer && attachment_writer_add(writer, (Bytes){(const uint8_t *)"", 1}, error) &&
                 attachment_writer_finish(writer, error);
    attachment_writer_free(writer);
    char *path = attachment_path(folder, &trial);
    unlink(path);
    free(path);
    return works;
}
