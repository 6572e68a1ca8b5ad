#include "client/deliver/node_outputs.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/deliver/overwrite.h"
#include "client/deliver/pattern.h"
#include "common/base/file.h"

#define LEDGER ".sheaf-outputs"

/* It is empty, or ends in a slash. */
static char *folder_of_frame(const DeliveryOrder *order, uint32_t index) {
    const Series *series = job_series(order->job, index);
    bool is_only_shot = series->frames.count == order->job->frame_count;
    uint32_t first_of_shot = index - (index - series->first_frame) % series->frames.count;
    char *image = pattern_path(order->output->pattern, order->job, is_only_shot ? index : first_of_shot);
    char *folder = is_only_shot ? string_format("%.*s", (int)(basename(image) - image), image)
                                : string_format("%.*s/", (int)(strrchr(image, '.') - image), image);
    free(image);
    return folder;
}

static bool is_link(const char *path, size_t length) {
    struct stat status;
    char *start = string_format("%.*s", (int)length, path);
    bool found = lstat(start, &status) == 0 && S_ISLNK(status.st_mode);
    free(start);
    return found;
}

/* The scene's part of the path begins at `name`. */
static bool check_name(const char *path, const char *name, Error *error) {
    if (*name == '.' || strstr(name, "/."))
        return error_set(error, ERROR_INPUT, "a File Output node names %s, which is hidden", path);
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        if (is_link(path, slash - path))
            return error_set(
                error, ERROR_INPUT,
                "a File Output node names %s, which leads through a link: give -o another folder", path);
    return true;
}

static bool check_is_no_image(const DeliveryOrder *order, uint32_t index, const char *path, Error *error) {
    char *image = pattern_path(order->output->pattern, order->job, index);
    bool same = strcmp(image, path) == 0;
    free(image);
    return !same ||
           error_set(error, ERROR_INPUT, "a File Output node writes %s too: give -o another name", path);
}

static bool ledger_has(const char *ledger, Bytes contents) {
    Bytes lines;
    if (!file_map(ledger, &lines, &(Error){0}))
        return false;
    Hash hash = hash_of(contents.data, contents.size);
    bool found = lines.size && memmem(lines.data, lines.size, hash_text(&hash).text, 2 * sizeof hash);
    file_unmap(lines);
    return found;
}

static bool check_is_sheafs(const char *ledger, const char *path, Error *error) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return access(path, F_OK) != 0 ||
               error_set(error, ERROR_INPUT, "%s is there already, and cannot be read", path);
    bool known = ledger_has(ledger, file);
    file_unmap(file);
    return known || error_set(error, ERROR_INPUT,
                              "a File Output node would replace %s, which Sheaf did not write: move that, or "
                              "give -o another folder",
                              path);
}

/* One short write in append mode, so that threads and processes may share the ledger. */
static bool ledger_add(const char *ledger, Bytes contents, Error *error) {
    if (!output_make_folder(ledger, error))
        return false;
    Hash hash = hash_of(contents.data, contents.size);
    int file = open(ledger, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool added = (file >= 0 && dprintf(file, "%s\n", hash_text(&hash).text) > 0) ||
                 error_from_errno(error, ERROR_DISK, "%s", ledger);
    if (file >= 0)
        close(file);
    return added;
}

char *node_output_claim(const DeliveryOrder *order, uint32_t index, const char *name, Bytes contents,
                        Error *error) {
    char *folder = folder_of_frame(order, index);
    char *path = string_format("%s%s", folder, name), *ledger = string_format("%s" LEDGER, folder);
    bool claimed = check_name(path, path + strlen(folder), error) &&
                   check_is_no_image(order, index, path, error) &&
                   (file_holds(path, contents) ||
                    (overwrite_check_input(order->job, path, error) && check_is_sheafs(ledger, path, error) &&
                     ledger_add(ledger, contents, error)));
    free(ledger);
    free(folder);
    if (!claimed)
        free(path);
    return claimed ? path : NULL;
}
