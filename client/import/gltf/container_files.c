#include "client/import/gltf/container_files.h"

#include <ctype.h>
#include <inttypes.h>
#include <libgen.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "common/scene/limits.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

/* Where a document's URIs lead. */
typedef struct Origin {
    SceneFiles *files;
    const char *folder;
} Origin;

static uint32_t word_at(Bytes bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

static bool split_glb(Bytes file, Bytes *text, Bytes *binary, Error *error) {
    if (file.size < GLB_HEADER_SIZE)
        return error_set(error, ERROR_INPUT, "the file is cut off in its header");
    if (word_at(file, 4) != 2)
        return error_set(error, ERROR_INPUT, "this is binary glTF %u; Sheaf reads glTF 2", word_at(file, 4));
    size_t size = word_at(file, 8);
    if (size > file.size)
        return error_set(error, ERROR_INPUT, "the file is cut off: it has %zu of its %zu bytes", file.size,
                         size);
    *text = (Bytes){0};
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        Bytes chunk = {file.data + at + CHUNK_HEADER_SIZE, word_at(file, at)};
        if (chunk.size > size - at - CHUNK_HEADER_SIZE)
            return error_set(error, ERROR_INPUT, "the chunk at byte %zu runs past the end of the file", at);
        if (!text->data && memcmp(file.data + at + 4, "JSON", 4) == 0)
            *text =
                (Bytes){chunk.data, strnlen((const char *)chunk.data, chunk.size)}; /* some pad with zeros */
        else if (!binary->data && memcmp(file.data + at + 4, "BIN", 4) == 0)
            *binary = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    return text->data || error_set(error, ERROR_INPUT, "the file has no JSON chunk");
}

/* In place; returns the new length. */
static size_t percent_decode(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2])) {
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
    *to = '\0';
    return to - text;
}

static bool read_data_uri(Container *container, json_t *object, const char *uri, Bytes *bytes) {
    const char *comma = strchr(uri, ',');
    if (!comma)
        return document_fail(&container->document, object, "uri", "the data URI has no comma");
    char *text = string_copy(comma + 1);
    size_t size = percent_decode(text);
    if (memmem(uri, comma - uri, ";base64", strlen(";base64"))) {
        char *encoded = text;
        text = memory_new(size / 4 + 1, 3);
        int status = sodium_base642bin((uint8_t *)text, (size / 4 + 1) * 3, encoded, size, "= \t\r\n", &size,
                                       NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
        free(encoded);
        if (status != 0)
            document_fail(&container->document, object, "uri", "the data URI is not valid base64");
    }
    ARRAY_PUSH(&container->allocated, text);
    *bytes = (Bytes){(const uint8_t *)text, size};
    json_object_del(object, "uri"); /* so that the bytes do not turn up in a message */
    return !container->document.failed;
}

/* Exporters also write names without encoding them, and with Windows' separators. */
static char *resolve_path(const char *folder, const char *uri) {
    if (strncasecmp(uri, "file://", strlen("file://")) == 0)
        uri += strlen("file://");
    char *literal = *uri == '/' ? string_copy(uri) : string_format("%s/%s", folder, uri);
    char *path = string_copy(literal);
    char *name = path + strlen(path) - strlen(uri);
    percent_decode(name);
    for (char *separator = strchr(name, '\\'); separator; separator = strchr(separator, '\\'))
        *separator = '/';
    bool as_written = access(path, F_OK) != 0 && access(literal, F_OK) == 0;
    free(as_written ? path : literal);
    return as_written ? literal : path;
}

static bool read_uri(Container *container, json_t *object, const Origin *origin, FileKind kind,
                     Bytes *bytes) {
    Document *document = &container->document;
    const char *uri = get_string(document, object, "uri", NULL);
    if (!uri)
        return !document->failed;
    if (strncasecmp(uri, "data:", strlen("data:")) == 0)
        return read_data_uri(container, object, uri, bytes);
    if (strncasecmp(uri, "http://", strlen("http://")) == 0 ||
        strncasecmp(uri, "https://", strlen("https://")) == 0)
        return document_fail(document, object, "uri", "%s: Sheaf downloads nothing; save it beside the scene",
                             uri);
    char *path = resolve_path(origin->folder, uri);
    Error error;
    const SceneFile *file = scene_files_read(origin->files, path, kind, &error);
    if (file)
        *bytes = file->bytes;
    else
        document_fail(document, object, "uri", "%s", error.message);
    free(path);
    return !document->failed;
}

static bool read_buffer(Container *container, size_t index, const Origin *origin, Bytes binary) {
    Document *document = &container->document;
    json_t *buffer = json_array_get(document_list(document, "buffers"), index);
    if (get_flag(document, get_extension(document, buffer, "EXT_meshopt_compression"), "fallback", false))
        return true;
    Bytes *bytes = &container->buffers[index];
    if (index == 0)
        *bytes = binary;
    if (!read_uri(container, buffer, origin, FILE_OTHER, bytes))
        return false;
    uint64_t length = get_size(document, buffer, "byteLength", 0);
    if (bytes->data && bytes->size < length)
        return document_fail(document, buffer, NULL, "%s is cut off: it has %zu of its %zu bytes",
                             get_string(document, buffer, "uri", "the buffer"), bytes->size, (size_t)length);
    container->given += bytes->size;
    return !document->failed;
}

/* The parser has this limit too, but by then the file has been read. */
static bool check_size(const char *path, Error *error) {
    InputFile *file = input_open(path, error);
    if (!file)
        return false;
    char magic[4] = {0};
    input_peek(file, 0, magic, sizeof magic);
    uint64_t size = file->status.st_size;
    input_close(file);
    return size <= LIMIT_DOCUMENT_BYTES || memcmp(magic, "glTF", sizeof magic) == 0 ||
           error_set(error, ERROR_INPUT, "its JSON is %" PRIu64 " bytes long; the limit is %" PRIu64, size,
                     LIMIT_DOCUMENT_BYTES);
}

bool container_open(Container *container, SceneFiles *files, const char *path, Error *error) {
    const SceneFile *scene =
        check_size(path, error) ? scene_files_read(files, path, FILE_OTHER, error) : NULL;
    if (!scene)
        return false;
    Bytes file = scene->bytes, binary = {0};
    if (!file.size)
        return error_set(error, ERROR_INPUT, "the file is empty");
    Bytes text = file;
    if (file.size >= 4 && memcmp(file.data, "glTF", 4) == 0 && !split_glb(file, &text, &binary, error))
        return false;
    if (!container_parse(container, text, error))
        return false;

    Document *document = &container->document;
    char *path_copy = string_copy(path);
    Origin origin = {files, dirname(path_copy)};
    for (size_t i = 0; i < document_count(document, "buffers") && !document->failed; i++)
        read_buffer(container, i, &origin, binary);
    for (size_t i = 0; i < document_count(document, "images") && !document->failed; i++) {
        json_t *image = json_array_get(document_list(document, "images"), i);
        document_set_subject(document, "image", image);
        read_uri(container, image, &origin, FILE_IMAGE, &container->images[i]);
    }
    document_set_subject(document, NULL, NULL);
    free(path_copy);
    return !document->failed;
}
