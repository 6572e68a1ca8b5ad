/* One Blender, running a command of python/sheaf/blender, with a socket to it. It belongs to the thread that
 * started it, and dies with that thread.
 *
 * Calls that wait keep reading what Blender prints, and ask the supervisor several times a second whether to
 * go on. Where Blender ends or hangs meanwhile, they fail with ERROR_FAILED and its last words. After any
 * failure the process can only be freed. */
#pragma once

#include "worker/blender/sandbox.h"
#include "worker/blender/supervisor.h"
#include "worker/blender/workspace.h"

typedef struct BlenderProcess BlenderProcess;

typedef struct Launch {
    Sandbox sandbox; /* without `workspace`. Where there is none to be, only its installation counts */
    bool sandboxed;
    const Workspace *workspace; /* which must outlast the process */
    const char *const *command; /* and its arguments, up to a NULL */
    const char *mark;           /* as a Transcript has it */
    Supervisor supervisor;
} Launch;

BlenderProcess *process_start(const Launch *launch, Error *error);

/* Kills it, and returns once its memory and its devices are free. NULL is allowed. */
void process_free(BlenderProcess *process);

/* The folders of the job's files and for scratch, as Blender sees them. */
const char *process_project_folder(const BlenderProcess *process);
const char *process_scratch_folder(const BlenderProcess *process);

bool process_send(BlenderProcess *process, Bytes bytes, Error *error);

/* Waits for at least one byte. Gives their number, or 0 on failure. */
size_t process_receive(BlenderProcess *process, void *bytes, size_t capacity, Error *error);

/* Whether it has ended or spoken out of turn, while nothing was asked of it. This does not wait. */
bool process_is_lost(BlenderProcess *process);

/* For a command that ends by itself. Fails unless its exit status is 0. */
bool process_finish(BlenderProcess *process, Error *error);

/* What followed the mark; empty if it has printed none. */
const char *process_marked_line(const BlenderProcess *process);

/* Its last words are from now on only those that it is yet to print. */
void process_forget_words(BlenderProcess *process);
