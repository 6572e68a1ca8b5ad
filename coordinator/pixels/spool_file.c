#include "coordinator/pixels/spool_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/net/checksum.h"
#include "coordinator/disk.h"

size_t extent_size(const Extent *extent, const FilmLayout *layout) {
    return block_size(layout->channels) * extent->range.block_count;
}

Extents extents_copy(const Extent *extents, size_t count) {
    return (Extents){memory_copy(extents, count * sizeof *extents), count, count};
}

char *spool_path(const char *folder, uint64_t spool) {
    return string_format("%s/" SPOOL_FOLDER "/%" PRIu64, folder, spool);
}

bool spool_append(const char *folder, uint64_t spool, const FilmLayout *layout, Extents *extents,
                  Error *error) {
    char *path = spool_path(folder, spool), *parent = string_format("%s/" SPOOL_FOLDER, folder);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool written = descriptor >= 0;
    for (size_t i = 0; i < extents->count && written; i++) {
        Extent *extent = &extents->items[i];
        extent->checksum = checksum_of(extent->pixels, extent_size(extent, layout));
        written = disk_write(descriptor, extent->pixels, extent_size(extent, layout), extent->offset);
    }
    written = (written && fdatasync(descriptor) == 0) || error_from_errno(error, ERROR_DISK, "%s", path);
    if (descriptor >= 0)
        close(descriptor);
    bool is_new = extents->items[0].offset == 0;
    written = written && (!is_new || folder_sync(parent, error));
    free(parent);
    free(path);
    return written;
}

SpoolReader spool_reader_open(const char *folder, uint64_t spool) {
    return (SpoolReader){spool_path(folder, spool), -1, NULL};
}

void spool_reader_close(SpoolReader *reader) {
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    free(reader->buffer);
    free(reader->path);
}

const float *spool_read(SpoolReader *reader, const FilmLayout *layout, const Extent *extent) {
    if (extent->pixels)
        return extent->pixels;
    size_t size = extent_size(extent, layout);
    reader->buffer = memory_resize(reader->buffer, size, 1);
    if (reader->descriptor < 0)
        reader->descriptor = open(reader->path, O_RDONLY | O_CLOEXEC);
    if (reader->descriptor < 0 || !disk_read(reader->descriptor, reader->buffer, size, extent->offset))
        return NULL;
    errno = EBADMSG;
    return checksum_of(reader->buffer, size) == extent->checksum ? reader->buffer : NULL;
}
