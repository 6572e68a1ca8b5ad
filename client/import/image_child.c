/* The child's standard input is the file. Its standard output gets an Outcome, and then the pixels. */
#include "client/import/image_child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/image/decode.h"
#include "common/image/file_format.h"

#define CHILD_MARK "sheaf: decoding an image"

typedef struct Outcome {
    Error error; /* of kind ERROR_NONE on success */
    Image image;
} Outcome;

/* glibc gives a constructor the program's arguments. */
__attribute__((constructor)) static void decode_if_child(int count, char **words) {
    if (count != 1 || strcmp(words[0], CHILD_MARK) != 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    Outcome outcome = {0};
    Bytes file;
    bool decoded = file_map("/proc/self/fd/0", &file, &outcome.error) &&
                   image_decode_for_import(file, &outcome.image, &outcome.error);
    fwrite(&outcome, sizeof outcome, 1, stdout);
    if (decoded)
        fwrite(outcome.image.pixels, image_bytes(&outcome.image), 1, stdout);
    _exit(fflush(stdout) != 0);
}

/* A file in memory that holds these bytes, or NULL. */
static FILE *memory_file(Bytes bytes) {
    FILE *file = fdopen(memfd_create("image", MFD_CLOEXEC), "w+b");
    if (!file || (fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fflush(file) == 0))
        return file;
    fclose(file);
    return NULL;
}

static bool run_child(FILE *input, FILE *output, const FileFormat *format, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = 0,
        cause = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *[]){CHILD_MARK, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return error_set(error, ERROR_FAILED, "cannot start the %s reader: %s", format->name,
                         strerror(cause));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !WIFSIGNALED(status) ||
           error_set(error, WTERMSIG(status) == SIGINT ? ERROR_CANCELLED : ERROR_INPUT,
                     "the %s reader stopped while reading it: %s", format->name, strsignal(WTERMSIG(status)));
}

static bool read_outcome(FILE *output, Image *image, Error *error) {
    Outcome outcome;
    rewind(output);
    if (fread(&outcome, sizeof outcome, 1, output) != 1)
        return error_set(error, ERROR_FAILED, "the image's reader gave no answer");
    if (outcome.error.kind != ERROR_NONE) {
        *error = outcome.error;
        return false;
    }
    outcome.image.pixels = memory_new(image_bytes(&outcome.image), 1);
    if (fread(outcome.image.pixels, image_bytes(&outcome.image), 1, output) != 1) {
        free(outcome.image.pixels);
        return error_set(error, ERROR_FAILED, "there was no memory for the image's pixels");
    }
    *image = outcome.image;
    return true;
}

bool image_decode_apart(Bytes file, Image *image, Error *error) {
    const FileFormat *format = file_format_find(file, USE_IMPORT, error);
    if (!format || format->uses & USE_TEXTURE)
        return image_decode_for_import(file, image, error);
    *image = (Image){0};
    FILE *input = memory_file(file), *output = input ? memory_file((Bytes){file.data, 0}) : NULL;
    bool decoded = output ? run_child(input, output, format, error) && read_outcome(output, image, error)
                          : error_from_errno(error, ERROR_FAILED, "cannot hand the image to its reader");
    if (input)
        fclose(input);
    if (output)
        fclose(output);
    return decoded;
}
