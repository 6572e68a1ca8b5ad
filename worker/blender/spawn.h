/* Starts a program that inherits nothing by accident: no descriptor, no blocked or ignored signal, and not
 * the process group that a terminal's Ctrl-C goes to. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

enum { SPAWN_SOCKET = 3 };

typedef struct Spawn {
    char *const *arguments, *const *environment; /* the first argument is sought on this process's PATH */
    const char *folder;
    pid_t group; /* to join, or 0 to lead a new one */
    /* Each is -1 for none. `output` takes standard error too, and `socket` becomes SPAWN_SOCKET. */
    int input, output, socket;
} Spawn;

bool spawn(const Spawn *what, pid_t *child, Error *error);

/* Waits for it to end, and gives its status as waitpid does. */
int spawn_reap(pid_t child);
