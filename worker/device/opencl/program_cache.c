/* A file in the folder is named by the hash of (device, driver, options, source), and holds the hash of a
 * program's binary and then the binary. Drivers crash on a damaged one, so they never see it. A pass is an
 * empty file, named likewise. */
#include "worker/device/program_cache.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/log.h"
#include "worker/device/opencl/status.h"
#include "worker/device/opencl/target.h"

/* A context, where `path` is empty, or a program. Its own lock is held while it is made, so that a second
 * thread waits for the first one's, and threads that want others do not. */
typedef struct Entry {
    const DeviceInfo *info;
    char *path, *options;
    pthread_mutex_t lock;
    cl_context context;
    cl_program program;
} Entry;

static struct {
    pthread_mutex_t lock;
    ARRAY(Entry *) entries;
    char *folder;
    CacheCounters counters;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

void program_cache_set_folder(const char *folder) {
    pthread_mutex_lock(&cache.lock);
    free(cache.folder);
    cache.folder = string_copy(folder);
    pthread_mutex_unlock(&cache.lock);
}

CacheCounters program_cache_counters(void) {
    pthread_mutex_lock(&cache.lock);
    CacheCounters counters = cache.counters;
    pthread_mutex_unlock(&cache.lock);
    return counters;
}

static void count(uint32_t *counter) {
    pthread_mutex_lock(&cache.lock);
    ++*counter;
    pthread_mutex_unlock(&cache.lock);
}

static Entry *lock_entry(const DeviceInfo *info, const char *path, const char *options) {
    Entry *entry = NULL;
    pthread_mutex_lock(&cache.lock);
    for (size_t i = 0; i < cache.entries.count && !entry; i++) {
        Entry *other = cache.entries.items[i];
        if (other->info == info && strcmp(other->path, path) == 0 && strcmp(other->options, options) == 0)
            entry = other;
    }
    if (!entry) {
        entry = NEW(Entry);
        *entry = (Entry){info, string_copy(path), string_copy(options), .lock = PTHREAD_MUTEX_INITIALIZER};
        ARRAY_PUSH(&cache.entries, entry);
    }
    pthread_mutex_unlock(&cache.lock);
    pthread_mutex_lock(&entry->lock);
    return entry;
}

static Entry *entry_at(size_t index) {
    pthread_mutex_lock(&cache.lock);
    Entry *entry = index < cache.entries.count ? cache.entries.items[index] : NULL;
    pthread_mutex_unlock(&cache.lock);
    return entry;
}

void program_cache_release(const DeviceInfo *info) {
    Entry *entry;
    for (size_t i = 0; (entry = entry_at(i)); i++) {
        if (entry->info != info)
            continue;
        pthread_mutex_lock(&entry->lock);
        if (entry->program)
            clReleaseProgram(entry->program);
        if (entry->context)
            clReleaseContext(entry->context);
        entry->program = NULL;
        entry->context = NULL;
        pthread_mutex_unlock(&entry->lock);
    }
}

cl_context program_cache_context(const DeviceInfo *info, Error *error) {
    Entry *entry = lock_entry(info, "", "");
    if (!entry->context) {
        cl_device_id id = opencl_device_id(info);
        cl_int status;
        entry->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
        if (entry->context)
            count(&cache.counters.contexts);
        else
            opencl_fail_to_allocate(error, info, "making a context", status);
    }
    cl_context context = entry->context;
    if (context)
        clRetainContext(context);
    pthread_mutex_unlock(&entry->lock);
    return context;
}

/* NULL where no folder is set. */
static char *file_path(const DeviceInfo *info, const char *options, const char *text, const char *suffix) {
    char *key = string_format("%s\n%s\n%s\n%s\n%s", info->platform, info->name, info->driver, options, text);
    Hash hash = hash_of(key, strlen(key));
    free(key);
    pthread_mutex_lock(&cache.lock);
    char *path = cache.folder ? string_format("%s/%s%s", cache.folder, hash_text(&hash).text, suffix) : NULL;
    pthread_mutex_unlock(&cache.lock);
    return path;
}

/* Failing only costs the next process the same work again. */
static void keep_file(const char *path, const void *data, size_t size) {
    Error error;
    char *folder = string_copy(path);
    *strrchr(folder, '/') = '\0';
    if (!folder_make(folder, 0700, &error) || !file_replace(path, data, size, 0600, &error))
        log_warning("cannot write to the cache of kernels: %s", error.message);
    free(folder);
}

static char *pass_path(const DeviceInfo *info, const char *check) {
    char *options = target_build_options(target_of(info), false, &(Source){0}, info->uuid);
    char *path = file_path(info, options, check, ".pass");
    free(options);
    return path;
}

bool program_cache_has_pass(const DeviceInfo *info, const char *check) {
    char *path = pass_path(info, check);
    bool passed = path && access(path, F_OK) == 0;
    free(path);
    return passed;
}

void program_cache_set_pass(const DeviceInfo *info, const char *check, bool passed) {
    char *path = pass_path(info, check);
    if (path && passed)
        keep_file(path, "", 0);
    else if (path)
        unlink(path);
    free(path);
}

static cl_program load_binary(const Entry *entry, cl_context context, const char *path) {
    Bytes file;
    Error ignored;
    if (!file_map(path, &file, &ignored))
        return NULL;
    cl_device_id id = opencl_device_id(entry->info);
    cl_program program = NULL;
    if (file.size > HASH_SIZE) {
        const uint8_t *binary = file.data + HASH_SIZE;
        size_t size = file.size - HASH_SIZE;
        if (memcmp(hash_of(binary, size).bytes, file.data, HASH_SIZE) == 0)
            program = clCreateProgramWithBinary(context, 1, &id, &size, &binary, NULL, NULL);
    }
    file_unmap(file);
    if (program && clBuildProgram(program, 1, &id, entry->options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        program = NULL;
    }
    return program;
}

static void save_binary(cl_program program, const char *path) {
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || !size)
        return;
    uint8_t *file = NEW_ARRAY(uint8_t, HASH_SIZE + size), *binary = file + HASH_SIZE;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS) {
        memcpy(file, hash_of(binary, size).bytes, HASH_SIZE);
        keep_file(path, file, HASH_SIZE + size);
    }
    free(file);
}

static char *build_log(cl_program program, cl_device_id id) {
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = NEW_ARRAY(char, size + 1);
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static cl_program compile(const Entry *entry, cl_context context, const char *source, Error *error) {
    cl_device_id id = opencl_device_id(entry->info);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (!program) {
        opencl_fail(error, entry->info, "reading the kernels", status);
        return NULL;
    }
    status = clBuildProgram(program, 1, &id, entry->options, NULL, NULL);
    if (status != CL_SUCCESS) {
        char *log = build_log(program, id);
        const char *cause = strstr(log, "error");
        cause = cause ? cause : log;
        error_set(error, ERROR_DEVICE, "%s cannot build %s (OpenCL error %d): %.*s", entry->info->name,
                  entry->path, status, (int)strcspn(cause, "\n"), cause);
        clReleaseProgram(program);
        program = NULL;
        free(log);
    }
    return program;
}

static cl_program make_program(const Entry *entry, Error *error) {
    char *source = kernel_source(entry->path, error);
    cl_context context = source ? program_cache_context(entry->info, error) : NULL;
    if (!context) {
        free(source);
        return NULL;
    }
    char *path = file_path(entry->info, entry->options, source, ".bin");
    cl_program program = path ? load_binary(entry, context, path) : NULL;
    if (program) {
        count(&cache.counters.from_disk);
    } else if ((program = compile(entry, context, source, error))) {
        count(&cache.counters.compiled);
        if (path)
            save_binary(program, path);
    }
    clReleaseContext(context);
    free(path);
    free(source);
    return program;
}

cl_program program_cache_program(const DeviceInfo *info, const char *path, const char *options,
                                 Error *error) {
    Entry *entry = lock_entry(info, path, options);
    if (!entry->program)
        entry->program = make_program(entry, error);
    cl_program program = entry->program;
    if (program)
        clRetainProgram(program);
    pthread_mutex_unlock(&entry->lock);
    return program;
}
