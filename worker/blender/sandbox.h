/* The command line that runs Blender under bubblewrap. A .blend may hold scripts, and Blender's readers were
 * not written for hostile files, so what runs there is taken to be the submitter's own program.
 *
 * It has its own user, process, network and IPC namespaces, its own session, no capability, and an
 * environment made afresh. It sees these, all read-only: the system's programs and libraries, a few files of
 * /etc that find libraries and drivers, its own installation, and its workspace. It writes only to memory,
 * under /tmp and /dev, and all that goes when it ends. */
#pragma once

#include "worker/blender/installation.h"

/* Where things are, as Blender sees them. */
#define SANDBOX_WORKSPACE "/sheaf"
#define SANDBOX_SCRATCH "/tmp/scratch"

typedef struct Sandbox {
    const Installation *installation;
    const char *workspace;
    bool gpus;            /* it may use them */
    const char *only_gpu; /* as gpu_device_files takes it */
    /* A folder in which the GPU's drivers find the kernels that they have compiled, or NULL. Blender gets a
     * copy unless it `fills_kernels`, which a run that opens a job's files never may. */
    const char *kernels;
    bool fills_kernels;
} Sandbox;

/* Appends the words that come before a command, and the variables to start them with. Fails where the sandbox
 * would show what it is there to hide. */
bool sandbox_prepare(const Sandbox *sandbox, Paths *arguments, Paths *environment, Error *error);
