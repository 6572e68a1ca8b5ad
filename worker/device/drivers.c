#include "worker/device/drivers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"

/* Tells a process that it has been started afresh, and what the user's own LD_PRELOAD was. */
#define USERS_PRELOAD "SHEAF_USERS_PRELOAD"

static const char *variable_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static const char *vendors_folder(void) {
    return variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
}

const char *drivers_place(void) {
    return variable_or("OCL_ICD_VENDORS", vendors_folder());
}

static void add_icd_files(Drivers *drivers, const char *pattern) {
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Driver driver = {0};
        snprintf(driver.file, sizeof driver.file, "%s", found.gl_pathv[i]);
        FILE *file = fopen(driver.file, "re");
        if (file && fgets(driver.library, sizeof driver.library, file))
            driver.library[strcspn(driver.library, "\r\n")] = '\0';
        if (file)
            fclose(file);
        ARRAY_PUSH(drivers, driver);
    }
    globfree(&found);
}

Drivers drivers_registered(void) {
    const char *place = drivers_place(), *suffix = strrchr(place, '.');
    Drivers drivers = {0};
    struct stat status;
    char *pattern = NULL;
    if (stat(place, &status) == 0 && S_ISDIR(status.st_mode)) {
        pattern = string_format("%s/*.icd", place);
    } else if (suffix && strcmp(suffix, ".icd") == 0) {
        pattern = strchr(place, '/') ? string_copy(place) : string_format("%s/%s", vendors_folder(), place);
    } else if (strstr(place, ".so")) {
        ARRAY_PUSH(&drivers, (Driver){.file = "OCL_ICD_VENDORS"});
        snprintf(drivers.items[0].library, sizeof drivers.items[0].library, "%s", place);
    }
    if (pattern)
        add_icd_files(&drivers, pattern);
    free(pattern);
    return drivers;
}

bool driver_load(const Driver *driver, Error *error) {
    if (!*driver->library)
        return error_set(error, ERROR_DEVICE, "%s cannot be read or names no library; reinstall its package",
                         driver->file);
    return dlopen(driver->library, RTLD_LAZY) ||
           error_set(
               error, ERROR_DEVICE,
               "%s names a library that does not load (%.250s); reinstall the driver, or remove the file",
               driver->file, dlerror());
}

/* What a program prints; NULL unless it succeeds. Free it. */
static char *output_of(char *const *command) {
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    bool started = posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    char *output = NULL;
    bool printed = getdelim(&output, &(size_t){0}, '\0', stream) > 0;
    fclose(stream);
    if (started)
        waitpid(child, &status, 0);
    if (printed && status == 0)
        return output;
    free(output);
    return NULL;
}

static bool is_loaded(const char *name_or_path) {
    void *library = dlopen(name_or_path, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library;
}

/* Adds to a list of paths each library that the driver would load on its own, in place of which it would get
 * another of the same name here. Returns false if there is none. */
static bool add_displaced_libraries(char **list, const Driver *driver) {
    char *listing = output_of((char *[]){"ldd", (char *)driver->library, NULL}), *rest = listing;
    bool any = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        char name[256], path[1024];
        if (sscanf(line, " %255s => %1023s (", name, path) != 2 || *path != '/' || !is_loaded(name) ||
            is_loaded(path))
            continue;
        char *longer = string_format("%s %s", *list, path);
        free(*list);
        *list = longer;
        any = true;
    }
    free(listing);
    return any;
}

/* Whether this program and the driver both load behind these libraries, which might be older than ours. */
static bool serve_both(const char *libraries, const char *program, const Driver *driver) {
    char *preload = string_format(PRELOAD "=%s %s", libraries, driver->library);
    char *output = output_of((char *[]){"env", preload, (char *)program, "--version", NULL});
    bool served = output;
    free(output);
    free(preload);
    return served;
}

/* Programs that this one runs, such as Blender, must not inherit the driver's libraries. */
static void restore_preload(const char *users) {
    if (*users)
        setenv(PRELOAD, users, true);
    else
        unsetenv(PRELOAD);
    unsetenv(USERS_PRELOAD);
}

/* The user's LD_PRELOAD and the libraries that drivers need beyond it, or NULL if they need none. A driver
 * that is found by its name is among the system's libraries, and uses the system's. */
static char *needed_preload(const char *program) {
    Drivers drivers = drivers_registered();
    char *needed = NULL;
    for (const Driver *driver = drivers.items; driver < drivers.items + drivers.count; driver++) {
        if (*driver->library != '/' || driver_load(driver, &(Error){0}))
            continue;
        char *tried = string_copy(needed ? needed : variable_or(PRELOAD, ""));
        if (add_displaced_libraries(&tried, driver) && serve_both(tried, program, driver)) {
            free(needed);
            needed = tried;
        } else {
            free(tried);
        }
    }
    free(drivers.items);
    return needed;
}

void drivers_make_loadable(char *const *command) {
    char program[PATH_MAX] = "", *preload;
    if (!getenv(USERS_PRELOAD) && readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        (preload = needed_preload(program))) {
        setenv(USERS_PRELOAD, variable_or(PRELOAD, ""), true);
        setenv(PRELOAD, preload, true);
        free(preload);
        execv(program, command);
    }
    if (getenv(USERS_PRELOAD))
        restore_preload(getenv(USERS_PRELOAD));
}
