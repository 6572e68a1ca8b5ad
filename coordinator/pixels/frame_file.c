#include "coordinator/pixels/frame_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/net/checksum.h"
#include "coordinator/disk.h"

#define MAGIC "SHEAFFR1"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and messages hold floats as they are");

char *frame_folder(const char *folder, uint64_t job) {
    return string_format("%s/" FRAMES_FOLDER "/%" PRIu64, folder, job);
}

char *frame_path(const char *folder, FrameName name) {
    static const char *const ENDINGS[FRAME_KIND_COUNT] = {"raw", "denoised", "partial"};
    return string_format("%s/" FRAMES_FOLDER "/%" PRIu64 "/%u.%s", folder, name.job, name.frame,
                         ENDINGS[name.kind]);
}

bool frame_folder_receive(const char *folder, uint64_t job, int descriptor, const char *temporary,
                          const char *path, Syncs syncs, Error *error) {
    char *parent = frame_folder(folder, job), *grandparent = string_format("%s/" FRAMES_FOLDER, folder);
    bool moved = ((syncs == SYNC_NOTHING || fdatasync(descriptor) == 0) &&
                  (mkdir(parent, 0700) == 0 || errno == EEXIST) && rename(temporary, path) == 0) ||
                 error_from_errno(error, ERROR_DISK, "%s", path);
    bool received = moved && (syncs < SYNC_JOB_FOLDER || folder_sync(parent, error)) &&
                    (syncs < SYNC_ALL || folder_sync(grandparent, error));
    free(grandparent);
    free(parent);
    return received;
}

static uint64_t header_checksum(const FrameHeader *header) {
    return checksum_of(header, offsetof(FrameHeader, header_checksum));
}

static bool is_sound(bool condition) {
    errno = EBADMSG;
    return condition;
}

bool frame_open(const char *folder, FrameName name, FrameReader *reader) {
    char *path = frame_path(folder, name);
    *reader = (FrameReader){.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    free(path);
    return reader->descriptor >= 0 &&
           disk_read(reader->descriptor, &reader->header, sizeof(FrameHeader), 0) &&
           is_sound(reader->header.header_checksum == header_checksum(&reader->header));
}

bool frame_has_shape(const FrameReader *reader, const FilmLayout *layout) {
    const FrameHeader *header = &reader->header;
    return is_sound(header->width == layout->region.width && header->height == layout->region.height &&
                    header->channels == layout->channels);
}

bool frame_verify(const FrameReader *reader) {
    uint64_t size = frame_row_size(&reader->header) * reader->header.height;
    return disk_verify(reader->descriptor, sizeof(FrameHeader), size, reader->header.checksum);
}

bool frame_read_rows(const FrameReader *reader, uint32_t first, uint32_t count, float *rows) {
    size_t row = frame_row_size(&reader->header);
    return disk_read(reader->descriptor, rows, row * count, sizeof(FrameHeader) + row * first);
}

void frame_close(FrameReader *reader) {
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    reader->descriptor = -1;
}

struct FrameWriter {
    const char *folder;
    char *temporary;
    int descriptor;
    FrameHeader header;
    uint64_t size;
    XXH3_state_t *checksum;
    Error failure;
};

static void check(FrameWriter *self, bool succeeded, const char *path) {
    if (!succeeded)
        error_from_errno(&self->failure, ERROR_DISK, "%s", path);
}

FrameWriter *frame_writer_new(const char *folder, const FilmLayout *layout) {
    static atomic_ullong count;
    FrameWriter *self = NEW(FrameWriter);
    *self = (FrameWriter){
        .folder = folder,
        .temporary = string_format("%s/" SPOOL_FOLDER "/frame-%llu", folder, atomic_fetch_add(&count, 1)),
        .header = {MAGIC, layout->region.width, layout->region.height, .channels = layout->channels},
        .size = sizeof(FrameHeader),
        .checksum = XXH3_createState(),
    };
    XXH3_64bits_reset(self->checksum);
    self->descriptor = open(self->temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    check(self, self->descriptor >= 0, self->temporary);
    return self;
}

void frame_writer_add_rows(FrameWriter *writer, const float *rows, uint32_t count) {
    if (writer->failure.kind)
        return;
    size_t size = frame_row_size(&writer->header) * count;
    XXH3_64bits_update(writer->checksum, rows, size);
    check(writer, disk_write(writer->descriptor, rows, size, writer->size), writer->temporary);
    writer->size += size;
}

bool frame_writer_finish(FrameWriter *writer, FrameName name, uint32_t samples, bool folder_is_synced,
                         Error *error) {
    char *path = frame_path(writer->folder, name);
    FrameHeader *header = &writer->header;
    header->samples = samples;
    header->checksum = XXH3_64bits_digest(writer->checksum);
    header->header_checksum = header_checksum(header);
    if (!writer->failure.kind)
        check(writer, disk_write(writer->descriptor, header, sizeof *header, 0), path);
    Syncs syncs = name.kind == FRAME_KIND_PARTIAL ? SYNC_NOTHING
                  : folder_is_synced              ? SYNC_JOB_FOLDER
                                                  : SYNC_ALL;
    if (!writer->failure.kind)
        frame_folder_receive(writer->folder, name.job, writer->descriptor, writer->temporary, path, syncs,
                             &writer->failure);
    free(path);
    *error = writer->failure;
    return !error->kind;
}

void frame_writer_free(FrameWriter *writer) {
    if (writer->descriptor >= 0) {
        close(writer->descriptor);
        unlink(writer->temporary);
    }
    XXH3_freeState(writer->checksum);
    free(writer->temporary);
    free(writer);
}
