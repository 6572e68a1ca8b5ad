#include "common/job/attachment.h"

#include <limits.h>
#include <string.h>

#include "common/base/text.h"

#define MAGIC "SHEAFAT1"

enum { MAGIC_SIZE = sizeof MAGIC - 1 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sizes are copied as they are");

static bool stays_in_its_folder(const char *path) {
    do {
        size_t length = strcspn(path, "/");
        if (length > NAME_MAX || (length <= 2 && strspn(path, ".") == length))
            return false;
        path += length;
    } while (*path++);
    return true;
}

static bool is_allowed_name(const char *name) {
    char printable[ATTACHED_NAME_MAX_LENGTH + 1];
    if (strlen(name) >= sizeof printable || strchr(name, '\\'))
        return false;
    memcpy(printable, name, strlen(name) + 1);
    return strcmp(name, ATTACHED_LAYERS) == 0 ||
           (strncmp(name, ATTACHED_OUTPUTS, strlen(ATTACHED_OUTPUTS)) == 0 && stays_in_its_folder(name) &&
            strcmp(text_make_printable(printable), name) == 0);
}

static bool check_files(const AttachedFile *files, size_t count, Error *error) {
    if (count > ATTACHMENT_MAX_FILES)
        return error_set(error, ERROR_INPUT, "a frame has at most %d files", ATTACHMENT_MAX_FILES);
    for (size_t i = 0; i < count; i++) {
        if (!is_allowed_name(files[i].name))
            return error_set(error, ERROR_INPUT, "a frame's file may not be named '%.200s'", files[i].name);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(files[earlier].name, files[i].name) == 0)
                return error_set(error, ERROR_INPUT, "a frame has two files named '%.200s'", files[i].name);
    }
    return true;
}

uint8_t *attachment_pack(const AttachedFile *files, size_t count, size_t *size, Error *error) {
    if (!check_files(files, count, error))
        return NULL;
    *size = MAGIC_SIZE;
    for (size_t i = 0; i < count; i++)
        *size += strlen(files[i].name) + 1 + sizeof(uint64_t) + files[i].bytes.size;
    if (*size > ATTACHMENT_MAX_SIZE) {
        error_set(error, ERROR_INPUT, "a frame's layers and files come to more than %d GiB",
                  (int)(ATTACHMENT_MAX_SIZE >> 30));
        return NULL;
    }
    uint8_t *packed = memory_resize(NULL, *size, 1), *at = mempcpy(packed, MAGIC, MAGIC_SIZE);
    for (const AttachedFile *file = files; file < files + count; file++) {
        at = mempcpy(at, file->name, strlen(file->name) + 1);
        at = mempcpy(at, &(uint64_t){file->bytes.size}, sizeof(uint64_t));
        if (file->bytes.size)
            at = mempcpy(at, file->bytes.data, file->bytes.size);
    }
    return packed;
}

/* Takes one file off the front of `rest`. */
static bool take_file(Bytes *rest, AttachedFile *file) {
    size_t name_size = strnlen((const char *)rest->data, rest->size) + 1;
    uint64_t size, header_size = name_size + sizeof size;
    if (header_size > rest->size)
        return false;
    memcpy(&size, rest->data + name_size, sizeof size);
    if (size > rest->size - header_size)
        return false;
    *file = (AttachedFile){(const char *)rest->data, {rest->data + header_size, size}};
    *rest = (Bytes){file->bytes.data + size, rest->size - header_size - size};
    return true;
}

bool attachment_unpack(Bytes attachment, AttachedFiles *files, Error *error) {
    *files = (AttachedFiles){0};
    bool sound = attachment.size >= MAGIC_SIZE && memcmp(attachment.data, MAGIC, MAGIC_SIZE) == 0;
    Bytes rest = sound ? (Bytes){attachment.data + MAGIC_SIZE, attachment.size - MAGIC_SIZE} : (Bytes){0};
    while (sound && rest.size && files->count <= ATTACHMENT_MAX_FILES) {
        AttachedFile file = {0};
        sound = take_file(&rest, &file);
        ARRAY_PUSH(files, file);
    }
    if (sound ? check_files(files->items, files->count, error)
              : error_set(error, ERROR_INPUT, "a frame's attachment is malformed"))
        return true;
    free(files->items);
    *files = (AttachedFiles){0};
    return false;
}

const AttachedFile *attachment_find(const AttachedFiles *files, const char *name) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].name, name) == 0)
            return &files->items[i];
    return NULL;
}
