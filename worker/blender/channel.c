#include "worker/blender/channel.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/host_memory.h"
#include "common/base/units.h"

enum {
    MAX_LINE_SIZE = 8 << 20,   /* lists the most files that an attachment may have, with the longest names */
    UNCHECKED_SIZE = 64 << 20, /* files of less are read without asking how much memory is free */
};

bool channel_send(Channel *channel, json_t *request, const AttachedFile *files, size_t count, Error *error) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list, json_pack("{s:s s:I}", "name", files[i].name, "size", (json_int_t)files[i].bytes.size));
    json_object_set_new(request, "files", list);
    char *line = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    if (!line)
        return error_set(error, ERROR_INPUT, "the job holds text that is not UTF-8");
    size_t length = strlen(line);
    line[length] = '\n';
    bool sent = process_send(channel->process, (Bytes){(const uint8_t *)line, length + 1}, error);
    for (size_t i = 0; sent && i < count; i++)
        sent = process_send(channel->process, files[i].bytes, error);
    free(line);
    return sent;
}

bool answer_reject(const char *fault, Error *error) {
    return error_set(error, ERROR_FAILED, "Blender gave an answer that %s", fault);
}

static void discard(Channel *self, size_t size) {
    self->size -= size;
    memmove(self->buffer, self->buffer + size, self->size);
}

static bool receive_header(Channel *self, Answer *answer, Error *error) {
    if (!self->buffer)
        self->buffer = memory_resize(NULL, MAX_LINE_SIZE, 1);
    const uint8_t *end = memchr(self->buffer, '\n', self->size);
    while (!end) {
        if (self->size == MAX_LINE_SIZE)
            return answer_reject("is too long", error);
        uint8_t *fresh = self->buffer + self->size;
        size_t size = process_receive(self->process, fresh, MAX_LINE_SIZE - self->size, error);
        if (!size)
            return false;
        self->size += size;
        end = memchr(fresh, '\n', size);
    }
    answer->header = json_loadb((const char *)self->buffer, end - self->buffer, 0, NULL);
    discard(self, end + 1 - self->buffer);
    return json_is_object(answer->header) || answer_reject("is not JSON", error);
}

/* The files are held twice for a moment, when they are packed. */
static bool list_files(Answer *answer, uint64_t max_size, Error *error) {
    const json_t *list = json_object_get(answer->header, "files");
    if (json_array_size(list) > 1 + ATTACHMENT_MAX_FILES)
        return answer_reject("has too many files", error);
    uint64_t total = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name;
        json_int_t size;
        if (json_unpack(json_array_get(list, i), "{s:s s:I}", "name", &name, "size", &size) != 0 || size < 0)
            return answer_reject("lists a file with no name or size", error);
        if ((uint64_t)size > max_size - total)
            return answer_reject("is too large", error);
        total += size;
        ARRAY_PUSH(&answer->files, (AttachedFile){name, {NULL, size}});
    }
    return total < UNCHECKED_SIZE || 2 * total < host_memory().available.bytes ||
           error_set(error, ERROR_HOST_TOO_SMALL, "Blender's result of %s does not fit in memory beside it",
                     figure_bytes(total).text);
}

static bool receive_file(Channel *self, AttachedFile *file, Error *error) {
    size_t size = file->bytes.size, done = MIN(size, self->size);
    uint8_t *bytes = memory_resize(NULL, size + 1, 1);
    file->bytes.data = bytes;
    memcpy(bytes, self->buffer, done);
    discard(self, done);
    for (size_t received; done < size; done += received)
        if (!(received = process_receive(self->process, bytes + done, size - done, error)))
            return false;
    return true;
}

bool channel_receive(Channel *channel, uint64_t max_size, Answer *answer, Error *error) {
    bool received = receive_header(channel, answer, error) && list_files(answer, max_size, error);
    for (size_t i = 0; received && i < answer->files.count; i++)
        received = receive_file(channel, &answer->files.items[i], error);
    return received;
}

void answer_clear(Answer *answer) {
    for (size_t i = 0; i < answer->files.count; i++)
        free((void *)answer->files.items[i].bytes.data);
    free(answer->files.items);
    json_decref(answer->header);
    *answer = (Answer){0};
}

const char *answer_text(const Answer *answer, const char *key) {
    const char *text = json_string_value(json_object_get(answer->header, key));
    return text ? text : "";
}
