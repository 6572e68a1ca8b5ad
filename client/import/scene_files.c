#include "client/import/scene_files.h"

#include <ctype.h>
#include <libgen.h>
#include <search.h>
#include <string.h>

struct SceneFiles {
    ARRAY(char *) folders; /* the scene's own and the roots, each as real_folder gives it */
    char *name, *scratch;
    const char *archive; /* the first of the folders, or NULL */
    ARRAY(SceneFile *) taken;
    void *by_path, *by_address; /* trees of search.h, as a scene may name any number of files */
};

/* Through no link, and ending in a slash, so that it is a prefix of just the paths within it. */
static char *real_folder(const char *folder, Error *error) {
    char *within = string_format("%s/", folder), *real = realpath(within, NULL);
    if (!real)
        error_from_errno(error, ERROR_INPUT, "%s", folder);
    char *prefix = real ? string_format("%s%s", real, real[1] ? "/" : "") : NULL;
    free(real);
    free(within);
    return prefix;
}

static bool is_within(const char *path, const char *folder) {
    return folder && strncmp(path, folder, strlen(folder)) == 0;
}

static bool add_folder(SceneFiles *files, const char *folder, Error *error) {
    char *real = real_folder(folder, error);
    if (real)
        ARRAY_PUSH(&files->folders, real);
    return real;
}

bool asset_roots_check(const char *const *roots, size_t root_count, Error *error) {
    for (size_t i = 0; i < root_count; i++) {
        char *real = real_folder(roots[i], error);
        if (!real)
            return error_prefix(error, "--asset-root");
        free(real);
    }
    return true;
}

bool scene_files_add_scratch(SceneFiles *files, const char *folder, Error *error) {
    files->scratch = real_folder(folder, error);
    return files->scratch;
}

void scene_files_confine(SceneFiles *files, const char *folder) {
    free(files->folders.items[0]);
    files->archive = files->folders.items[0] = string_format("%s/", folder);
}

const char *scene_files_archive(const SceneFiles *files) {
    return files->archive;
}

const char *scene_files_name(const SceneFiles *files) {
    return files->name;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const SceneFile *)a)->path, ((const SceneFile *)b)->path);
}

/* Bytes that overlap count as equal. */
static int compare_addresses(const void *a, const void *b) {
    Bytes first = ((const SceneFile *)a)->bytes, second = ((const SceneFile *)b)->bytes;
    if ((uintptr_t)first.data + first.size <= (uintptr_t)second.data)
        return -1;
    return (uintptr_t)second.data + second.size <= (uintptr_t)first.data;
}

static void tree_add(void **tree, SceneFile *file, comparison_fn_t compare) {
    if (!tsearch(file, tree, compare))
        abort();
}

static SceneFile *tree_find(void *const *tree, const SceneFile *key, comparison_fn_t compare) {
    SceneFile **found = tfind(key, tree, compare);
    return found ? *found : NULL;
}

static SceneFile *record(SceneFiles *files, const InputFile *input, FileKind kind, bool outside) {
    SceneFile *file = NEW(SceneFile);
    *file = (SceneFile){string_copy(input->path),
                        input->status,
                        kind,
                        outside,
                        is_within(input->path, files->scratch) || is_within(input->path, files->archive),
                        .fingerprint = input_fingerprint_file(input)};
    ARRAY_PUSH(&files->taken, file);
    tree_add(&files->by_path, file, compare_paths);
    return file;
}

SceneFiles *scene_files_new(const char *scene, const char *const *roots, size_t root_count, Error *error) {
    SceneFiles *files = NEW(SceneFiles);
    files->name = string_copy(scene);
    InputFile *input = input_open(scene, error);
    char *copy = string_copy(scene);
    bool valid = input && input_check_download(input, error) && add_folder(files, dirname(copy), error);
    for (size_t i = 0; i < root_count && valid; i++)
        valid = add_folder(files, roots[i], error) || error_prefix(error, "--asset-root");
    if (valid)
        record(files, input, FILE_OTHER, false);
    free(copy);
    input_close(input);
    if (valid)
        return files;
    scene_files_free(files);
    return NULL;
}

static void free_file(void *item) {
    SceneFile *file = item;
    input_free(file->bytes);
    free(file->path);
    free(file);
}

static void keep_file(void *item) {
    (void)item;
}

void scene_files_free(SceneFiles *files) {
    if (!files)
        return;
    tdestroy(files->by_address, keep_file);
    tdestroy(files->by_path, free_file);
    for (size_t i = 0; i < files->folders.count; i++)
        free(files->folders.items[i]);
    free(files->folders.items);
    free(files->taken.items);
    free(files->scratch);
    free(files->name);
    free(files);
}

static bool is_outside(const SceneFiles *files, const char *path) {
    for (size_t i = 0; i < files->folders.count; i++)
        if (is_within(path, files->folders.items[i]))
            return false;
    return !is_within(path, files->scratch);
}

bool scene_files_is_out_of_reach(const SceneFiles *files, const char *path) {
    if (!files->archive)
        return false;
    char *real = realpath(path, NULL);
    bool outside = !real || is_outside(files, real);
    free(real);
    return outside;
}

/* The option is there to be pasted into a shell, and must not be cut short with the message. */
static char *folder_argument(const char *path) {
    enum { MAX_LENGTH = 128 };
    size_t length = strrchr(path, '/') - path;
    const char *quote = "";
    for (size_t i = 0; i < length; i++)
        quote = isalnum((unsigned char)path[i]) || strchr("+,-./:@_", path[i]) ? quote : "'";
    if (length > MAX_LENGTH || memchr(path, '\'', length))
        return string_copy("with its folder");
    return string_format("%s%.*s%s", quote, length ? (int)length : 1, path, quote);
}

static bool refuse(const char *path, FileKind kind, Error *error) {
    enum { MAX_SHOWN = 160 };
    size_t cut = strlen(path) > MAX_SHOWN ? strlen(path) - MAX_SHOWN : 0;
    const char *description = file_kind_description(kind);
    char *argument = folder_argument(path);
    error_set(error, ERROR_INPUT, "%s%s is outside the scene's folder%s%s; to allow it, add --asset-root %s",
              cut ? "..." : "", path + cut, description ? ", and is not " : "",
              description ? description : "", argument);
    free(argument);
    return false;
}

static SceneFile *judge(SceneFiles *files, const InputFile *input, FileKind kind, Error *error) {
    SceneFile *known = tree_find(&files->by_path, &(SceneFile){.path = input->path}, compare_paths);
    bool outside = known ? known->outside : is_outside(files, input->path);
    bool proven = known && known->kind == kind;
    if (known && !input_is_unchanged(&known->status, &input->status))
        input_changed(input->name, error);
    else if (outside && files->archive)
        error_set(error, ERROR_INPUT, "%s is outside the archive", input->path);
    else if (outside && !proven && !file_is_of_kind(input, kind))
        refuse(input->path, kind, error);
    else
        return known ? known : record(files, input, kind, outside);
    return NULL;
}

static bool load(SceneFiles *files, SceneFile *file, const InputFile *input, Error *error) {
    if (file->bytes.data)
        return true;
    if (!input_check_download(input, error) ||
        !input_read_range(input, 0, input->status.st_size, &file->bytes, error))
        return false;
    if (file->bytes.size)
        tree_add(&files->by_address, file, compare_addresses);
    return true;
}

static SceneFile *take(SceneFiles *files, const char *path, FileKind kind, bool read, Error *error) {
    char *found = input_find(path);
    InputFile *input = input_open(found ? found : path, error);
    SceneFile *file = input ? judge(files, input, kind, error) : NULL;
    if (file && read && !load(files, file, input, error))
        file = NULL;
    input_close(input);
    free(found);
    return file;
}

const SceneFile *scene_files_take(SceneFiles *files, const char *path, FileKind kind, Error *error) {
    return take(files, path, kind, false, error);
}

const SceneFile *scene_files_read(SceneFiles *files, const char *path, FileKind kind, Error *error) {
    return take(files, path, kind, true, error);
}

size_t scene_files_count(const SceneFiles *files) {
    return files->taken.count;
}

const SceneFile *scene_files_at(const SceneFiles *files, size_t index) {
    return files->taken.items[index];
}

const SceneFile *scene_files_holding(const SceneFiles *files, const uint8_t *address) {
    return tree_find(&files->by_address, &(SceneFile){.bytes = {address, 1}}, compare_addresses);
}

bool scene_file_check_unchanged(const SceneFile *file, Error *error) {
    struct stat now;
    return file->scratch || (stat(file->path, &now) == 0 && input_is_unchanged(&file->status, &now)) ||
           input_changed(file->path, error);
}

bool scene_files_check_unchanged(const SceneFiles *files, Error *error) {
    for (size_t i = 0; i < files->taken.count; i++)
        if (!scene_file_check_unchanged(files->taken.items[i], error))
            return false;
    return true;
}
