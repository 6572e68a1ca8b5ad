#include "client/import/zip/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "client/folders.h"
#include "client/import/input.h"
#include "client/import/temporary.h"
#include "common/base/cancel_point.h"
#include "common/base/file.h"
#include "common/scene/limits.h"

enum { PIECE_BYTES = 1 << 16 };

/* What all the archives, one within another, have come to so far. */
typedef struct Unpacking {
    Archive *archive;
    uint64_t allowed_bytes, bytes, entries;
    Error *error;
} Unpacking;

bool is_archive(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot &&
           (strcasecmp(dot, ".zip") == 0 || strcasecmp(dot, ".kmz") == 0 || strcasecmp(dot, ".zae") == 0);
}

/* By what its directory states, so that a bomb is refused before any of it is unpacked. */
static bool check_limits(Unpacking *unpacking, zip_t *zip) {
    zip_int64_t count = zip_get_num_entries(zip, 0);
    if ((unpacking->entries += count) > LIMIT_ARCHIVE_ENTRIES)
        return error_set(unpacking->error, ERROR_INPUT, "it has over %d members, which is the limit",
                         LIMIT_ARCHIVE_ENTRIES);
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t status;
        if (zip_stat_index(zip, i, 0, &status) != 0)
            return error_set(unpacking->error, ERROR_INPUT, "%s", zip_strerror(zip));
        if (status.size > unpacking->allowed_bytes - unpacking->bytes)
            return error_set(unpacking->error, ERROR_INPUT,
                             "%s: it takes the archive past %" PRIu64 " bytes; the limit is %" PRIu64
                             " MiB and %d times its size",
                             status.name, unpacking->allowed_bytes, LIMIT_EXPANSION_BASE >> 20,
                             LIMIT_ARCHIVE_EXPANSION);
        unpacking->bytes += status.size;
    }
    return true;
}

/* Windows' tools write backslashes. Gives the parts joined by single slashes, or NULL for a name that leads
 * outside. Dropbox begins its archives with a folder that is named "/". Free it. */
static char *tidy_name(const char *name) {
    char *copy = string_copy(name), *tidy = memory_new(strlen(name) + 1, 1), *end = tidy, *rest;
    bool leaves = (*name == '/' || *name == '\\') && name[1];
    for (char *part = strtok_r(copy, "/\\", &rest); part; part = strtok_r(NULL, "/\\", &rest)) {
        leaves |= strcmp(part, "..") == 0;
        if (strcmp(part, ".") != 0)
            end = stpcpy(stpcpy(end, end == tidy ? "" : "/"), part);
    }
    free(copy);
    if (leaves)
        free(tidy);
    return leaves ? NULL : tidy;
}

static bool is_folder_or_link(zip_t *zip, const zip_stat_t *status) {
    enum { DOS_FOLDER = 0x10 };
    zip_uint8_t system = ZIP_OPSYS_DOS;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(zip, status->index, 0, &system, &attributes);
    mode_t mode = system == ZIP_OPSYS_UNIX ? attributes >> 16 : 0;
    return strchr("/\\", status->name[strlen(status->name) - 1]) || S_ISLNK(mode) ||
           (!status->size && (S_ISDIR(mode) || attributes & DOS_FOLDER));
}

/* macOS adds these under the names of real files. */
static bool is_resource_fork(const char *name) {
    return strstr(name, "__MACOSX/") || strncmp(basename(name), "._", 2) == 0;
}

/* A member may hold more than its directory states, and then it is not believed. */
static bool copy_member(zip_file_t *member, uint64_t size, FILE *file, Error *error) {
    char piece[PIECE_BYTES];
    for (zip_int64_t count; (count = zip_fread(member, piece, sizeof piece)); size -= count) {
        if (count < 0 || (uint64_t)count > size)
            return error_set(error, ERROR_INPUT, "it is damaged: %s",
                             count < 0 ? zip_file_strerror(member) : "it is longer than the archive says");
        if (fwrite(piece, 1, count, file) != (size_t)count)
            return error_from_errno(error, ERROR_DISK, "cannot unpack it into TMPDIR");
        if (!cancel_point(error))
            return false;
    }
    return fflush(file) == 0 || error_from_errno(error, ERROR_DISK, "cannot unpack it into TMPDIR");
}

/* Names may clash, or be too long, which is the archive's fault. */
static FILE *create_file(const char *path, Error *error) {
    char *parent = string_format("%.*s", (int)(basename(path) - path - 1), path);
    FILE *file = folder_make(parent, 0700, error) ? fopen(path, "wbe") : NULL;
    if (!file)
        error_from_errno(error, errno == ENOSPC || errno == EDQUOT ? ERROR_DISK : ERROR_INPUT,
                         "cannot unpack it");
    free(parent);
    return file;
}

static bool write_member(zip_t *zip, const zip_stat_t *status, const char *path, Error *error) {
    if (status->encryption_method != ZIP_EM_NONE)
        return error_set(error, ERROR_INPUT, "it has a password; unpack the archive yourself");
    zip_file_t *member = zip_fopen_index(zip, status->index, 0);
    if (!member)
        return error_set(error, ERROR_INPUT, "%s; unpack the archive yourself", zip_strerror(zip));
    FILE *file = create_file(path, error);
    bool written = file && copy_member(member, status->size, file, error);
    if (file)
        fclose(file);
    zip_fclose(member);
    return written;
}

static bool unpack(Unpacking *unpacking, int descriptor, const char *folder, int depth);

/* Its file gives way to its folder. */
static bool unpack_inner(Unpacking *unpacking, const char *path, int depth) {
    if (depth > LIMIT_ARCHIVE_DEPTH)
        return error_set(unpacking->error, ERROR_INPUT, "archives are nested past the limit of %d",
                         LIMIT_ARCHIVE_DEPTH);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    return unpack(unpacking, descriptor, path, depth);
}

static bool unpack_member(Unpacking *unpacking, zip_t *zip, zip_uint64_t index, const char *folder,
                          int depth) {
    Archive *archive = unpacking->archive;
    zip_stat_t status;
    zip_stat_index(zip, index, 0, &status);
    char *name = tidy_name(status.name), *path = name ? string_format("%s/%s", folder, name) : NULL;
    bool done = name || error_set(unpacking->error, ERROR_INPUT, "its name leads outside the archive");
    if (done && *name && !is_folder_or_link(zip, &status) && !is_resource_fork(name)) {
        /* A tool that appends to an archive leaves the older member of that name in it. */
        bool is_new = !input_exists(path);
        done = write_member(zip, &status, path, unpacking->error);
        if (done && is_archive(name))
            done = unpack_inner(unpacking, path, depth + 1);
        else if (done && is_new)
            ARRAY_PUSH(&archive->members, string_copy(path + strlen(archive->folder) + 1));
    }
    free(path);
    free(name);
    return done || error_prefix(unpacking->error, "%.200s", status.name);
}

/* It closes the descriptor. */
static bool unpack(Unpacking *unpacking, int descriptor, const char *folder, int depth) {
    int cause;
    zip_t *zip = zip_fdopen(descriptor, 0, &cause);
    if (!zip) {
        close(descriptor);
        return error_set(unpacking->error, ERROR_INPUT,
                         cause == ZIP_ER_NOZIP ? "it is no ZIP archive, or is cut off"
                                               : "the archive is damaged, or in several parts");
    }
    bool done = check_limits(unpacking, zip);
    for (zip_int64_t i = 0; done && i < zip_get_num_entries(zip, 0); i++)
        done = unpack_member(unpacking, zip, i, folder, depth);
    zip_discard(zip);
    return done;
}

bool archive_unpack(Archive *archive, const char *path, Error *error) {
    char *made = temporary_template();
    archive->folder = mkdtemp(made) ? realpath(made, NULL) : NULL;
    if (!archive->folder)
        error_from_errno(error, ERROR_DISK, "%s", made);
    free(made);
    InputFile *file = archive->folder ? input_open(path, error) : NULL;
    if (!file)
        return false;
    Unpacking unpacking = {archive,
                           LIMIT_EXPANSION_BASE + LIMIT_ARCHIVE_EXPANSION * (uint64_t)file->status.st_size,
                           .error = error};
    bool done = unpack(&unpacking, fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0), archive->folder, 1);
    input_close(file);
    return done;
}

void archive_remove(Archive *archive) {
    if (archive->folder)
        folder_remove(archive->folder);
    for (size_t i = 0; i < archive->members.count; i++)
        free(archive->members.items[i]);
    free((void *)archive->members.items);
    free(archive->folder);
}

void archive_name_members(const Archive *archive, char *text) {
    for (char *at = text; archive->folder && (at = strstr(at, archive->folder));) {
        const char *rest = at + strlen(archive->folder);
        rest += *rest == '/';
        memmove(at, rest, strlen(rest) + 1);
    }
}
