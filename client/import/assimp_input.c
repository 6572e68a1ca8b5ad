/* What stands between users' files and Assimp. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "client/import/assimp_steps.h"
#include "common/scene/limits.h"

typedef struct OpenFile {
    struct aiFile file;
    Bytes bytes;
    size_t position;
} OpenFile;

static size_t file_read(struct aiFile *handle, char *data, size_t size, size_t count) {
    OpenFile *file = (OpenFile *)handle;
    size_t left = size ? (file->bytes.size - file->position) / size : 0;
    count = count < left ? count : left;
    memcpy(data, file->bytes.data + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t file_tell(struct aiFile *handle) {
    return ((OpenFile *)handle)->position;
}

static size_t file_size(struct aiFile *handle) {
    return ((OpenFile *)handle)->bytes.size;
}

static enum aiReturn file_seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    OpenFile *file = (OpenFile *)handle;
    size_t position = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? file->position
                                                         : file->bytes.size);
    if (position > file->bytes.size)
        return aiReturn_FAILURE;
    file->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *file_open(struct aiFileIO *io, const char *path, const char *mode) {
    (void)mode;
    Import *import = (Import *)io->UserData;
    char *found = input_find(path);
    const SceneFile *taken = found && !import->error.kind
                                 ? scene_files_read(import->files, found, FILE_OTHER, &import->error)
                                 : NULL;
    free(found);
    if (!taken)
        return NULL;
    OpenFile *file = NEW(OpenFile);
    *file = (OpenFile){
        {.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek},
        without_byte_order_mark(taken->bytes),
        0};
    return &file->file;
}

static void file_close(struct aiFileIO *io, struct aiFile *handle) {
    (void)io;
    free(handle);
}

struct aiFileIO assimp_file_io(Import *import) {
    return (struct aiFileIO){.OpenProc = file_open, .CloseProc = file_close, .UserData = (char *)import};
}

static uint64_t ply_type_size(const char *type) {
    if (strstr(type, "char") || strchr(type, '8'))
        return 1;
    if (strstr(type, "short") || strstr(type, "16"))
        return 2;
    return strstr(type, "double") || strstr(type, "64") ? 8 : 4;
}

/* What a header announces: the fewest bytes in binary, and the lines in text. */
typedef struct PlyHeader {
    bool text, has_faces;
    uint64_t bytes, lines;
    uint64_t count; /* of the latest element */
} PlyHeader;

static bool read_ply_line(const char *line, PlyHeader *header, Error *error) {
    char words[5][32] = {0};
    sscanf(line, "%31s %31s %31s %31s %31s", words[0], words[1], words[2], words[3], words[4]);
    if (strcmp(words[0], "format") == 0) {
        header->text = strcmp(words[1], "ascii") == 0;
    } else if (strcmp(words[0], "element") == 0) {
        header->count = strtoull(words[2], NULL, 10);
        if (header->count > (strcmp(words[1], "face") == 0 ? LIMIT_TRIANGLES : LIMIT_VERTICES))
            return error_set(error, ERROR_INPUT, "element %s: a count of %s is past the limit", words[1],
                             words[2]);
        header->lines += header->count;
        header->has_faces |=
            header->count && (strcmp(words[1], "face") == 0 || strcmp(words[1], "tristrips") == 0);
    } else if (strcmp(words[0], "property") == 0 && strcmp(words[1], "list") == 0) {
        int fewest = strncmp(words[4], "vertex_ind", strlen("vertex_ind")) == 0 ? 3 : 0;
        header->bytes += header->count * (ply_type_size(words[2]) + fewest * ply_type_size(words[3]));
    } else if (strcmp(words[0], "property") == 0) {
        header->bytes += header->count * ply_type_size(words[1]);
    }
    return true;
}

/* Takes the first line off `text`. */
static Bytes take_line(Bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    Bytes line = {text->data, end ? (size_t)(end - text->data) + 1 : text->size};
    *text = (Bytes){text->data + line.size, text->size - line.size};
    return line;
}

bool ply_check(Bytes file, Error *error) {
    PlyHeader header = {0};
    for (char line[256] = ""; strncmp(line, "end_header", strlen("end_header")) != 0;) {
        if (!file.size)
            return error_set(error, ERROR_INPUT, "not a PLY file, or cut off: it has no end_header");
        Bytes bytes = take_line(&file);
        snprintf(line, sizeof line, "%.*s", (int)(bytes.size < sizeof line ? bytes.size : sizeof line),
                 bytes.data);
        if (!read_ply_line(line, &header, error))
            return false;
    }
    uint64_t found = header.text ? 0 : file.size, announced = header.text ? header.lines : header.bytes;
    for (; header.text && file.size; found++)
        take_line(&file);
    if (found < announced)
        return error_set(error, ERROR_INPUT,
                         "the file is cut off: %" PRIu64 " %s follow a header that needs %" PRIu64, found,
                         header.text ? "lines" : "bytes", announced);
    return header.has_faces || error_set(error, ERROR_INPUT, "it is a point cloud, with no faces to render");
}

/* The word "solid" does not tell text from binary, as many binary files start with it too. */
bool stl_check(Bytes file, Error *error) {
    enum { COUNT_AT = 80, HEADER_SIZE = 84, TRIANGLE_SIZE = 50, LAST_LINE_SIZE = 1024 };
    if (file.size < HEADER_SIZE)
        return error_set(error, ERROR_INPUT, "the file is cut off before its first triangle");
    uint32_t count;
    memcpy(&count, file.data + COUNT_AT, sizeof count);
    size_t needed = HEADER_SIZE + (size_t)count * TRIANGLE_SIZE;
    if (needed != file.size && !memchr(file.data, 0, HEADER_SIZE) &&
        memmem(file.data, HEADER_SIZE, "solid", strlen("solid"))) {
        size_t tail = file.size < LAST_LINE_SIZE ? file.size : LAST_LINE_SIZE;
        return memmem(file.data + file.size - tail, tail, "endsolid", strlen("endsolid")) ||
               error_set(error, ERROR_INPUT, "the file is cut off: it does not end with endsolid");
    }
    if (count > LIMIT_TRIANGLES)
        return error_set(error, ERROR_INPUT, "it announces %u triangles; the limit is %d", count,
                         LIMIT_TRIANGLES);
    return needed == file.size ||
           error_set(error, ERROR_INPUT, "the file is %s: it has %zu bytes where %u triangles take %zu",
                     file.size < needed ? "cut off" : "damaged", file.size, count, needed);
}
