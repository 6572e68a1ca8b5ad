/* Hands a .blend to the user's Blender, with the export script from client/import/blender/. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/import/converted.h"
#include "common/base/embedded.h"
#include "common/base/file.h"

#define SCRIPTS "client/import/blender/"

static json_t *convert(const char *path, const SourceOptions *options) {
    Error error;
    for (const EmbeddedFile *file = embedded_files; file < embedded_files + embedded_file_count; file++) {
        if (strncmp(file->path, SCRIPTS, strlen(SCRIPTS)) == 0 &&
            !file_replace(file->path + strlen(SCRIPTS), file->bytes.data, file->bytes.size, 0600, &error))
            return report_error(&error);
    }
    /* Blender takes its folder from PWD, and leaves files in TMPDIR when it crashes. */
    char *here = get_current_dir_name();
    if (!here || setenv("PWD", here, true) != 0 || setenv("TMPDIR", here, true) != 0) {
        error_from_errno(&error, ERROR_FAILED, "cannot prepare Blender's folder");
        free(here);
        return report_error(&error);
    }
    free(here);
    const char *program = getenv("SHEAF_BLENDER");
    program = program && *program ? program : "blender";
    /* One command line serves Blender and a Python that has bpy. To Blender, -b is "no window" and -P "run
     * this script". To Python they are harmless switches before the script, which ignores the rest. */
    execlp(program, program, "-b", "-P", "sheaf_export.py", "--factory-startup", "--disable-autoexec",
           "-noaudio", "--", path, options->bake ? "--bake" : NULL, NULL);
    error_set(&error, ERROR_INPUT,
              "a .blend needs Blender (%s: %s); install it, or set SHEAF_BLENDER to its full path or to a "
              "Python that has bpy",
              program, strerror(errno));
    return report_error(&error);
}

bool import_blend(Source *source, const char *path, const SourceOptions *options, Error *error) {
    return import_converted(source, &(Converter){"Blender", .convert = convert}, path, options, error);
}
