#include "client/import/python.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/folders.h"
#include "client/import/converted.h"
#include "client/import/python_requests.h"
#include "client/import/sheaf/sheaf_file.h"
#include "client/import/temporary.h"
#include "common/base/python_package.h"

#define MAIN_SCRIPT "sheaf/importers/main.py"

/* The system's Python ignores the user's modules and variables, which are meant for other programs. */
static Strings start_of_command(const char *script, const char *command) {
    const char *chosen = getenv("SHEAF_PYTHON");
    Strings words = {0};
    ARRAY_PUSH(&words, chosen && *chosen ? chosen : "/usr/bin/python3");
    ARRAY_PUSH(&words, chosen && *chosen ? "-B" : "-BEs");
    ARRAY_PUSH(&words, script);
    ARRAY_PUSH(&words, command);
    return words;
}

static bool lacks_python(const char *program, int cause, Error *error) {
    return error_set(
        error, ERROR_FAILED,
        "the importer needs Python (%s: %s); install python3 and its pip, or set SHEAF_PYTHON to a full "
        "path, and then run: sheaf setup",
        program, strerror(cause));
}

/* Nothing here is freed, since the process is about to be replaced. */
static json_t *start_importer(const char *module, const char *path, const SourceOptions *options) {
    Error error;
    if (!python_package_write(".", &error))
        return report_error(&error);
    Strings words = start_of_command(MAIN_SCRIPT, "import");
    ARRAY_PUSH(&words, module);
    ARRAY_PUSH(&words, path);
    if (options->z_up)
        ARRAY_PUSH(&words, "--z-up");
    if (options->scene)
        ARRAY_PUSH(&words, string_format("--scene=%s", options->scene));
    if (options->frames)
        ARRAY_PUSH(&words, string_format("--frames=%s", options->frames));
    for (size_t i = 0; i < options->variants.count; i++)
        ARRAY_PUSH(&words, string_format("--variant=%s", options->variants.items[i]));
    if (options->fps > 0)
        ARRAY_PUSH(&words, string_format("--fps=%.17g", options->fps));
    if (options->allow_missing)
        ARRAY_PUSH(&words, "--allow-missing");
    ARRAY_PUSH(&words, NULL);
    /* NumPy would start a thread for each processor, and a batch has as many importers. */
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    execvp(words.items[0], (char *const *)words.items);
    lacks_python(words.items[0], errno, &error);
    return report_error(&error);
}

static bool finish(Source *source, const Conversion *conversion, Error *error) {
    double fps = json_number_value(json_object_get(conversion->report, "fps"));
    source->fps = fps >= FPS_MIN && fps <= FPS_MAX ? fps : 0;
    source->holds_one_variant = json_is_true(json_object_get(conversion->report, "holds_one_variant"));
    char *path = string_format("%s/scene.sheaf", conversion->folder);
    bool read = sheaf_file_import_temporary(source, path, error);
    free(path);
    return read;
}

#define PYTHON_IMPORTER(function, module)                                                         \
    static json_t *start_##function(const char *path, const SourceOptions *options) {             \
        return start_importer(module, path, options);                                             \
    }                                                                                             \
    bool function(Source *source, const char *path, const SourceOptions *options, Error *error) { \
        static const Converter converter = {"the importer", start_##function,                     \
                                            .serve = python_requests_serve, .finish = finish};    \
        return import_converted(source, &converter, path, options, error);                        \
    }

PYTHON_IMPORTER(import_3mf, "three_mf")
PYTHON_IMPORTER(import_collada, "collada")
PYTHON_IMPORTER(import_fbx, "fbx")
PYTHON_IMPORTER(import_usd, "usd")

static bool run_installer(const char *folder, Error *error) {
    char *script = string_format("%s/" MAIN_SCRIPT, folder);
    Strings words = start_of_command(script, "install");
    ARRAY_PUSH(&words, NULL);
    pid_t child;
    int status = 0,
        cause = posix_spawnp(&child, words.items[0], NULL, NULL, (char *const *)words.items, environ);
    while (!cause && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    bool installed = cause ? lacks_python(words.items[0], cause, error)
                           : !status || error_set(error, ERROR_FAILED, "the libraries were not installed");
    free((void *)words.items);
    free(script);
    return installed;
}

bool python_install_libraries(Error *error) {
    char *folder = temporary_template();
    bool made = mkdtemp(folder) || error_from_errno(error, ERROR_DISK, "%s", folder);
    bool installed = made && python_package_write(folder, error) && run_installer(folder, error);
    if (made)
        folder_remove(folder);
    free(folder);
    return installed;
}
