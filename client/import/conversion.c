#include "client/import/conversion.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define CONVERSION_LOG "log.txt"

json_t *report_text(const char *format, ...) {
    char text[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return json_string(text_make_printable(text));
}

json_t *report_error(const Error *error) {
    return json_pack("{s:o, s:b}", "error", report_text("%s", error->message), "bad_input",
                     error->kind == ERROR_INPUT);
}

/* The child keeps none of its parent's files or signal handlers, and does not outlive it. */
static bool detach(const char *folder, int socket) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (chdir(folder) != 0 || dup2(socket < 0 ? open("/dev/null", O_RDONLY) : socket, STDIN_FILENO) < 0 ||
        dup2(open(CONVERSION_LOG, O_WRONLY | O_CREAT, 0600), STDOUT_FILENO) < 0 ||
        dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        return false;
    closefrom(STDERR_FILENO + 1);
    return true;
}

/* The last lines that the converter printed, as one. */
static void last_words(const char *folder, char *words, size_t size) {
    enum { MOST_BYTES = 200 };
    char *path = string_format("%s/" CONVERSION_LOG, folder);
    Bytes log = {0};
    file_map(path, &log, &(Error){0});
    size_t start = log.size > MOST_BYTES ? log.size - MOST_BYTES : 0, length = 0;
    for (; start > 0 && log.data[start - 1] != '\n' && log.size - start < size / 2; start--)
        continue;
    for (size_t i = start; i < log.size && length + 1 < size; i++)
        if (log.data[i] > ' ' || (length && words[length - 1] != ' '))
            words[length++] = (char)(log.data[i] > ' ' ? log.data[i] : ' ');
    words[length] = '\0';
    file_unmap(log);
    free(path);
}

static json_t *read_report(const Converter *converter, const char *folder, int status, Error *error) {
    char *path = string_format("%s/" CONVERSION_REPORT, folder);
    json_t *report = json_load_file(path, 0, NULL);
    free(path);
    const char *cause = json_string_value(json_object_get(report, "error"));
    if (report && !cause)
        return report;
    char words[sizeof(Error)];
    last_words(folder, words, sizeof words);
    if (cause)
        error_set(error, json_is_true(json_object_get(report, "bad_input")) ? ERROR_INPUT : ERROR_FAILED,
                  "%s", cause);
    else if (WIFSIGNALED(status))
        error_set(error, WTERMSIG(status) == SIGINT ? ERROR_CANCELLED : ERROR_INPUT,
                  "%s stopped while reading it: %s", converter->name, strsignal(WTERMSIG(status)));
    else
        error_set(error, ERROR_INPUT, "%s could not read it: %s", converter->name, words);
    json_decref(report);
    return NULL;
}

/* A restarted child's arguments. The asset roots follow. */
enum { WORD_MARK, WORD_CONVERTER, WORD_PATH, WORD_UP, WORD_ARCHIVE, WORD_SCENE, WORD_FIRST_ROOT };
#define RESTART_MARK "sheaf: converting with"

/* Made before the fork, since an allocator too may be locked by a thread that the child lacks. Free it. */
static char **restart_words(const Converter *converter, const char *path, const SourceOptions *options) {
    const Strings *roots = &options->asset_roots;
    const char **words = NEW_ARRAY(const char *, WORD_FIRST_ROOT + roots->count + 1);
    words[WORD_MARK] = RESTART_MARK;
    words[WORD_CONVERTER] = converter->name;
    words[WORD_PATH] = path;
    words[WORD_UP] = options->z_up ? "z" : "y";
    words[WORD_ARCHIVE] = options->archive ? options->archive : "";
    words[WORD_SCENE] = options->scene ? options->scene : "";
    for (size_t i = 0; i < roots->count; i++)
        words[WORD_FIRST_ROOT + i] = roots->items[i];
    return (char **)words;
}

static _Noreturn void leave_report(const json_t *report) {
    _exit(json_dump_file(report, CONVERSION_REPORT, 0) != 0);
}

void conversion_resume(const Converter *converter, int count, char **words) {
    if (count < WORD_FIRST_ROOT || strcmp(words[WORD_MARK], RESTART_MARK) != 0 ||
        strcmp(words[WORD_CONVERTER], converter->name) != 0)
        return;
    SourceOptions options = {.z_up = *words[WORD_UP] == 'z',
                             .archive = *words[WORD_ARCHIVE] ? words[WORD_ARCHIVE] : NULL,
                             .scene = *words[WORD_SCENE] ? words[WORD_SCENE] : NULL};
    for (int i = WORD_FIRST_ROOT; i < count; i++)
        ARRAY_PUSH(&options.asset_roots, words[i]);
    leave_report(converter->convert(words[WORD_PATH], &options));
}

static _Noreturn void run_child(const Converter *converter, const char *path, const SourceOptions *options,
                                const char *folder, int socket, char **words) {
    if (!detach(folder, socket))
        _exit(1);
    if (!words)
        leave_report(converter->convert(path, options));
    execv("/proc/self/exe", words);
    Error error;
    error_from_errno(&error, ERROR_FAILED, "cannot start %s", converter->name);
    leave_report(report_error(&error));
}

pid_t conversion_start(const Converter *converter, const char *path, const SourceOptions *options,
                       const char *folder, int socket, Error *error) {
    char **words = converter->restarts ? restart_words(converter, path, options) : NULL;
    pid_t child = fork();
    if (child == 0)
        run_child(converter, path, options, folder, socket, words);
    free((void *)words);
    if (child > 0)
        return child;
    error_from_errno(error, ERROR_FAILED, "cannot start %s", converter->name);
    return 0;
}

json_t *conversion_end(const Converter *converter, pid_t child, const char *folder, Error *error) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return read_report(converter, folder, status, error);
}
