#include "worker/blender/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static void pass_on(posix_spawn_file_actions_t *actions, int descriptor, int as) {
    if (descriptor >= 0)
        posix_spawn_file_actions_adddup2(actions, descriptor, as);
    else
        posix_spawn_file_actions_addopen(actions, as, "/dev/null", O_RDWR, 0);
}

bool spawn(const Spawn *what, pid_t *child, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pass_on(&actions, what->input, STDIN_FILENO);
    pass_on(&actions, what->output, STDOUT_FILENO);
    pass_on(&actions, what->output, STDERR_FILENO);
    pass_on(&actions, what->socket, SPAWN_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&actions, SPAWN_SOCKET + 1);
    posix_spawn_file_actions_addchdir_np(&actions, what->folder);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setpgroup(&attributes, what->group);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

    int failure =
        posix_spawnp(child, what->arguments[0], &actions, &attributes, what->arguments, what->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return !failure || error_from_errno(error, ERROR_DEVICE, "cannot run %s", what->arguments[0]);
}

int spawn_reap(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
