/* Which files may be replaced. One that is read-only never is. One that lies beside an image, under a name
 * that the user did not give, is only if Sheaf wrote it. A refusal is ERROR_INPUT. */
#pragma once

#include "common/job/job.h"

typedef enum OutputRole {
    OUTPUT_NAMED,    /* by -o */
    OUTPUT_RAW,      /* NAME.raw.EXT */
    OUTPUT_METADATA, /* NAME.json */
    OUTPUT_OF_NODE,  /* of a File Output node: node_outputs.h knows which of these Sheaf wrote */
} OutputRole;

/* Fails where the file is one of the job's inputs, under any name. */
bool overwrite_check_input(const Job *job, const char *path, Error *error);

/* Succeeds too where there is no such file. */
bool overwrite_check(const char *path, OutputRole role, Error *error);

/* Checks again, since the file may have come meanwhile, and keeps its mode. Makes the folder if need be.
 * After an ERROR_DISK, errno has the cause. */
bool overwrite_file(const char *path, OutputRole role, Bytes contents, Error *error);

bool file_holds(const char *path, Bytes contents);
