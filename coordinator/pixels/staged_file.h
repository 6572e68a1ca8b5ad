/* A file on its way into a job's folder of frames. It is written in spool/, synced and renamed, so whatever
 * stands under its final name is whole.
 *
 * After a failure, calls do nothing until staged_file_check has told of it. The step may then be tried again.
 */
#pragma once

#include "common/base/error.h"
#include "common/base/memory.h"
#include "common/net/checksum.h"

typedef struct StagedFile {
    char *temporary;
    int descriptor;
    uint64_t size;
    XXH3_state_t *checksum; /* of what has been appended */
    Error failure;
} StagedFile;

/* How far up from a file its syncs reach. */
typedef enum Syncs { SYNC_NOTHING, SYNC_JOB_FOLDER, SYNC_ALL } Syncs;

/* `kind` begins its temporary name. What is appended comes after `header_size` bytes. */
StagedFile staged_file_open(const char *folder, const char *kind, size_t header_size);

/* Takes the room for a file of that size at once. */
void staged_file_reserve(StagedFile *file, uint64_t size);

void staged_file_append(StagedFile *file, Bytes bytes);
void staged_file_write_header(StagedFile *file, Bytes header);

/* Syncs it, and renames it to `path`, whose folder is made if need be. */
void staged_file_place(StagedFile *file, const char *path, Syncs syncs);

/* Whether nothing has failed since the last check. */
bool staged_file_check(StagedFile *file, Error *error);

/* Deletes one that has not been placed. */
void staged_file_close(StagedFile *file);
