#include "client/import/gltf/container_files.h"

#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "common/scene/limits.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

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

static bool is_data_uri(const char *uri) {
    return strncasecmp(uri, "data:", strlen("data:")) == 0;
}

static bool read_buffer_file(Container *container, SceneFiles *files, json_t *buffer, const char *uri,
                             Bytes *bytes) {
    Document *document = &container->document;
    if (!check_is_local(document, buffer, uri))
        return false;
    char *path = texture_search_locate(container->textures, (TextureName){.spelling = uri});
    if (!path)
        return document_fail(document, buffer, "uri", "%s: %s", uri, strerror(ENOENT));
    Error error;
    const SceneFile *file = scene_files_read(files, path, FILE_OTHER, &error);
    free(path);
    if (!file)
        return document_fail(document, buffer, "uri", "%s", error.message);
    *bytes = file->bytes;
    return true;
}

/* A file is judged now if it is there, but is read, or missed, only if something wears it. */
static void take_image(Container *container, SceneFiles *files, size_t index) {
    Document *document = &container->document;
    json_t *image = json_array_get(document_list(document, "images"), index);
    document_set_subject(document, "image", image);
    const char *uri = get_string(document, image, "uri", NULL);
    if (uri && is_data_uri(uri)) {
        read_data_uri(container, image, uri, &container->images[index]);
        return;
    }
    char *path = uri ? texture_search_locate(container->textures, (TextureName){.spelling = uri}) : NULL;
    Error error;
    if (path && !scene_files_take(files, path, FILE_IMAGE, &error))
        document_fail(document, image, "uri", "%s", error.message);
    free(path);
}

static bool read_buffer(Container *container, SceneFiles *files, size_t index, Bytes binary) {
    Document *document = &container->document;
    json_t *buffer = json_array_get(document_list(document, "buffers"), index);
    if (get_flag(document, get_meshopt(document, buffer), "fallback", false))
        return true;
    Bytes *bytes = &container->buffers[index];
    if (index == 0)
        *bytes = binary;
    const char *uri = get_string(document, buffer, "uri", NULL);
    if (uri && !(is_data_uri(uri) ? read_data_uri(container, buffer, uri, bytes)
                                  : read_buffer_file(container, files, buffer, uri, bytes)))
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
    for (size_t i = 0; i < document_count(document, "buffers") && !document->failed; i++)
        read_buffer(container, files, i, binary);
    for (size_t i = 0; i < document_count(document, "images") && !document->failed; i++)
        take_image(container, files, i);
    document_set_subject(document, NULL, NULL);
    return !document->failed;
}
