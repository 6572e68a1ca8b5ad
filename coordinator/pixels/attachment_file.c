#include "coordinator/pixels/attachment_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/net/checksum.h"
#include "coordinator/disk.h"
#include "coordinator/pixels/staged_file.h"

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
    StagedFile file;
};

AttachmentWriter *attachment_writer_new(const char *folder, const Attachment *attachment, Error *error) {
    AttachmentWriter *self = NEW(AttachmentWriter);
    *self = (AttachmentWriter){folder, *attachment, staged_file_open(folder, "attachment", 0)};
    staged_file_reserve(&self->file, attachment->stored.size);
    if (staged_file_check(&self->file, error))
        return self;
    attachment_writer_free(self);
    return NULL;
}

bool attachment_writer_add(AttachmentWriter *writer, Bytes bytes, Error *error) {
    staged_file_append(&writer->file, bytes);
    return staged_file_check(&writer->file, error);
}

bool attachment_writer_is_sound(const AttachmentWriter *writer) {
    return XXH3_64bits_digest(writer->file.checksum) == writer->attachment.stored.checksum;
}

bool attachment_writer_finish(AttachmentWriter *writer, Error *error) {
    char *path = attachment_path(writer->folder, &writer->attachment);
    staged_file_place(&writer->file, path, SYNC_ALL);
    free(path);
    return staged_file_check(&writer->file, error);
}

void attachment_writer_free(AttachmentWriter *writer) {
    if (writer)
        staged_file_close(&writer->file);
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
