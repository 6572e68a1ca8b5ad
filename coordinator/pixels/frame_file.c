#include "coordinator/pixels/frame_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/net/checksum.h"
#include "coordinator/disk.h"
#include "coordinator/pixels/staged_file.h"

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
    FrameHeader header;
    StagedFile file;
};

FrameWriter *frame_writer_new(const char *folder, const FilmLayout *layout) {
    FrameWriter *self = NEW(FrameWriter);
    *self = (FrameWriter){
        .folder = folder,
        .header = {MAGIC, layout->region.width, layout->region.height, .channels = layout->channels},
        .file = staged_file_open(folder, "frame", sizeof(FrameHeader)),
    };
    return self;
}

void frame_writer_add_rows(FrameWriter *writer, const float *rows, uint32_t count) {
    staged_file_append(&writer->file,
                       (Bytes){(const uint8_t *)rows, frame_row_size(&writer->header) * count});
}

bool frame_writer_finish(FrameWriter *writer, FrameName name, uint32_t samples, bool folder_is_synced,
                         Error *error) {
    char *path = frame_path(writer->folder, name);
    FrameHeader *header = &writer->header;
    header->samples = samples;
    header->checksum = XXH3_64bits_digest(writer->file.checksum);
    header->header_checksum = header_checksum(header);
    staged_file_write_header(&writer->file, (Bytes){(const uint8_t *)header, sizeof *header});
    Syncs syncs = name.kind == FRAME_KIND_PARTIAL ? SYNC_NOTHING
                  : folder_is_synced              ? SYNC_JOB_FOLDER
                                                  : SYNC_ALL;
    staged_file_place(&writer->file, path, syncs);
    free(path);
    return staged_file_check(&writer->file, error);
}

void frame_writer_free(FrameWriter *writer) {
    staged_file_close(&writer->file);
    free(writer);
}
