#include "worker/blender/installation.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *escape_for_glob(const char *text) {
    char *escaped = memory_new(2 * strlen(text) + 1, 1), *end = escaped;
    for (; *text; *end++ = *text++)
        if (strchr("*?[]{}\\", *text))
            *end++ = '\\';
    return escaped;
}

void paths_add_matches(Paths *paths, const char *folder, const char *pattern) {
    char *escaped = escape_for_glob(strcmp(folder, "/") == 0 ? "" : folder);
    char *whole = string_format("%s/%s", escaped, pattern);
    glob_t found = {0};
    glob(whole, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (access(found.gl_pathv[i], F_OK) == 0)
            ARRAY_PUSH(paths, string_copy(found.gl_pathv[i]));
    globfree(&found);
    free(whole);
    free(escaped);
}

void paths_clear(Paths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
    *paths = (Paths){0};
}

static char *parent_of(const char *path) {
    char *copy = string_copy(path), *parent = string_copy(dirname(copy));
    free(copy);
    return parent;
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *search_path(const char *name) {
    const char *variable = getenv("PATH");
    char *folders = string_copy(variable ? variable : "/usr/bin"), *rest = folders, *found = NULL;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = string_format("%s/%s", *folder ? folder : ".", name);
        if (is_program(path))
            found = path;
        else
            free(path);
    }
    free(folders);
    return found;
}

/* The last link is kept, because Python finds a virtual environment by it and a snap its program. */
static char *make_absolute(const char *path) {
    char *parent = parent_of(path), *real = realpath(parent, NULL);
    char *absolute =
        real ? string_format("%s%s", strcmp(real, "/") == 0 ? "" : real, strrchr(path, '/')) : NULL;
    free(real);
    free(parent);
    return absolute;
}

/* `folder` holds a program: it is Blender's own, or the bin/ of a prefix. */
static void add_parts_around(Paths *parts, const char *folder) {
    const char *name = strrchr(folder, '/');
    if (!name || strcmp(name, "/bin") != 0) {
        paths_add_matches(parts, folder, "{blender,lib,[0-9].[0-9],[0-9].[0-9][0-9]}");
        return;
    }
    char *prefix = parent_of(folder);
    paths_add_matches(parts, prefix, "{lib,lib64,share/blender,pyvenv.cfg}");
    free(prefix);
}

/* A virtual environment names the Python that it was made from in a file above its bin/ (PEP 405). */
static bool add_virtual_environment(Paths *parts, const char *folder) {
    char *path = string_format("%s/../pyvenv.cfg", folder), line[4096], home[sizeof line];
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    add_parts_around(parts, folder);
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "home = %4095[^\r\n]", home) == 1 && *home == '/')
            add_parts_around(parts, home);
    fclose(file);
    return true;
}

bool installation_find(const char *program, Installation *self, Error *error) {
    *self = (Installation){0};
    char *path = strchr(program, '/') ? string_copy(program) : search_path(program);
    if (path && is_program(path)) {
        self->program = make_absolute(path);
        self->executable = realpath(path, NULL);
    }
    free(path);
    if (!self->program || !self->executable)
        return error_set(error, ERROR_INPUT, "there is no program '%s'", program);
    char *named_folder = parent_of(self->program), *folder = parent_of(self->executable);
    ARRAY_PUSH(&self->parts, string_copy(self->executable));
    add_parts_around(&self->parts, folder);
    bool is_virtual = add_virtual_environment(&self->parts, named_folder);
    self->entry = string_copy(is_virtual ? self->program : self->executable);
    free(folder);
    free(named_folder);
    return true;
}

bool installation_is_wrapper(const Installation *self) {
    FILE *file = fopen(self->executable, "re");
    bool is_script = file && fgetc(file) == '#' && fgetc(file) == '!';
    if (file)
        fclose(file);
    return is_script || strcmp(strrchr(self->executable, '/'), "/snap") == 0;
}

void installation_clear(Installation *installation) {
    free(installation->program);
    free(installation->executable);
    free(installation->entry);
    paths_clear(&installation->parts);
    *installation = (Installation){0};
}
