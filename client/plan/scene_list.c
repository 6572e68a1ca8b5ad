#include "client/plan/scene_list.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/import/input.h"
#include "common/job/frame_list.h"

/* Without a byte-order mark, outer spaces, and the quotes that "Copy as path" adds. */
static char *trimmed(char *line) {
    line = (char *)without_byte_order_mark((Bytes){(const uint8_t *)line, strlen(line)}).data;
    line += strspn(line, " \t");
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    bool quoted = length >= 2 && line[0] == '"' && line[length - 1] == '"';
    line[length - quoted] = '\0';
    return line + quoted;
}

static char *located(const char *path, const char *list_path) {
    const char *slash = strrchr(list_path, '/');
    if (path[0] == '/' || !slash)
        return string_copy(path);
    char *beside = string_format("%.*s/%s", (int)(slash - list_path), list_path, path);
    if (access(beside, F_OK) == 0)
        return beside;
    free(beside);
    return string_copy(path);
}

static bool read_lines(FILE *file, const char *list_path, SceneList *list, Error *error) {
    char line[PATH_MAX];
    size_t before = list->count;
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        bool is_utf16 = strncmp(line, "\xFF\xFE", 2) == 0 || strncmp(line, "\xFE\xFF", 2) == 0;
        if (is_utf16 || (!strchr(line, '\n') && !feof(file)))
            return error_set(error, ERROR_INPUT, "%s:%zu: not a path; save the list as UTF-8 text", list_path,
                             number);
        const char *path = trimmed(line);
        if (!*path || *path == '#')
            continue;
        if (list->count >= JOB_MAX_FRAMES)
            return error_set(error, ERROR_INPUT, "%s: a job has at most %d frames", list_path,
                             JOB_MAX_FRAMES);
        ARRAY_PUSH(list, located(path, list_path));
    }
    if (ferror(file))
        return error_from_errno(error, ERROR_INPUT, "%s", list_path);
    return list->count > before || error_set(error, ERROR_INPUT, "%s: lists no scenes", list_path);
}

/* As a stream, since a list may well come through a pipe. */
static bool read_list(const char *list_path, SceneList *list, Error *error) {
    FILE *file = fopen(list_path, "re");
    if (!file)
        return error_from_errno(error, ERROR_INPUT, "%s", list_path);
    struct stat before, after;
    bool regular = fstat(fileno(file), &before) == 0 && S_ISREG(before.st_mode);
    bool read = read_lines(file, list_path, list, error);
    if (regular && (fstat(fileno(file), &after) != 0 || !input_is_unchanged(&before, &after)))
        read = input_changed(list_path, error);
    fclose(file);
    return read;
}

bool scene_list_read(char *const *names, size_t count, SceneList *list, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (names[i][0] != '@')
            ARRAY_PUSH(list, string_copy(names[i]));
        else if (!read_list(names[i] + 1, list, error))
            return false;
    }
    return count || error_set(error, ERROR_INPUT, "there is no scene to render");
}

void scene_list_free(SceneList *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}
