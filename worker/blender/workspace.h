/* The folder and the process group of one run of Blender. Neither outlives this process, however that ends.
 *
 * A shell leads the group and waits on a pipe that only this process holds. When the pipe closes, it ends the
 * group and removes the folder. Should the shell be killed as well, as by a power cut, the folder is no
 * longer locked, and the next workspace_sweep removes it. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

/* The folders within it. */
#define WORKSPACE_PACKAGE "python"  /* Sheaf's package, which workspace_new writes */
#define WORKSPACE_PROJECT "job"     /* the job's files */
#define WORKSPACE_SCRATCH "scratch" /* what Blender writes to, where it has no sandbox */

/* The job's own OpenColorIO configuration, if it has one, as python/sheaf/blender/project/colours.py puts it.
 */
#define WORKSPACE_COLOURS WORKSPACE_PROJECT "/sheaf-ocio/config.ocio"

typedef struct Workspace {
    char *folder; /* absolute */
    pid_t group;
    int lock, lifeline;
} Workspace;

/* In `parent`, which is private, and on the asset cache's disk so that files can be linked. */
Workspace *workspace_new(const char *parent, Error *error);

/* Returns once the group is ended and the folder is gone. NULL is allowed. */
void workspace_free(Workspace *workspace);

/* Removes the workspaces in `parent` that no process has. */
void workspace_sweep(const char *parent);
