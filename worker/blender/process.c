#include "worker/blender/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/blender/launch.h"
#include "worker/blender/spawn.h"
#include "worker/blender/transcript.h"

enum {
    LOOK_MILLISECONDS = 100,
    /* Seconds without a word and without using a processor. Even a wait for a GPU uses some. */
    HUNG_AFTER = 10 * 60,
    /* For a command that sends nothing, whose processor time is not known. OptiX compiles for minutes. */
    MUTE_HUNG_AFTER = 30 * 60,
    /* Seconds for it to be gone, once it has closed its socket or been killed. Drivers free memory slowly. */
    EXIT_PATIENCE = 30,
    /* Bubblewrap, like a shell, exits with this plus the signal that ended its command. */
    SIGNAL_STATUS = 128,
};

/* When memory runs out the kernel is to take Blender, and not the worker. A core file would hold the scene.
 */
static const char PROLOGUE[] = "echo 1000 2>/dev/null >/proc/self/oom_score_adj; ulimit -c 0; exec \"$@\"";

struct BlenderProcess {
    pid_t child;   /* 0 once it is reaped */
    pid_t speaker; /* Blender itself, which in a sandbox is not the child; 0 until it has sent something */
    int socket, output, status;
    bool sandboxed;
    char *project_folder, *scratch_folder;
    Supervisor supervisor;
    double processor_seconds, silence, looked;
    Transcript transcript;
};

static bool sets(const char *variable, const char *name) {
    return strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
}

/* With no sandbox Blender may be any wrapper, and keeps the environment that such a thing needs. The colours
 * are the job's, and never this machine's. */
static void inherit_environment(const BlenderProcess *self, Paths *environment) {
    ARRAY_PUSH(environment, string_format("TMPDIR=%s", self->scratch_folder));
    for (char **variable = environ; *variable; variable++)
        if (!sets(*variable, "TMPDIR") && !sets(*variable, "OCIO") && !sets(*variable, "BLENDER_OCIO"))
            ARRAY_PUSH(environment, string_copy(*variable));
}

static bool make_command(BlenderProcess *self, const Launch *launch, Paths *arguments, Paths *environment,
                         Error *error) {
    Sandbox sandbox = launch->sandbox;
    sandbox.workspace = launch->workspace->folder;
    const char *root = self->sandboxed ? SANDBOX_WORKSPACE : sandbox.workspace;
    self->project_folder = string_format("%s/" WORKSPACE_PROJECT, root);
    self->scratch_folder =
        self->sandboxed ? string_copy(SANDBOX_SCRATCH) : string_format("%s/" WORKSPACE_SCRATCH, root);
    if (!self->sandboxed)
        inherit_environment(self, environment);
    else if (!sandbox_prepare(&sandbox, arguments, environment, error))
        return false;
    if (faccessat(launch->workspace->lock, WORKSPACE_COLOURS, F_OK, 0) == 0)
        ARRAY_PUSH(environment, string_format("OCIO=%s/" WORKSPACE_COLOURS, root));
    char *script = string_format("%s/" WORKSPACE_PACKAGE "/" BLENDER_MAIN_SCRIPT, root);
    const char *program = self->sandboxed ? sandbox.installation->entry : sandbox.installation->program;
    const char *words[] = {"/bin/sh", "-c", PROLOGUE, "sh", program, BLENDER_ARGUMENTS(script)};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ARRAY_PUSH(arguments, string_copy(words[i]));
    for (const char *const *word = launch->command; *word; word++)
        ARRAY_PUSH(arguments, string_copy(*word));
    ARRAY_PUSH(arguments, NULL);
    ARRAY_PUSH(environment, NULL);
    free(script);
    return true;
}

static bool start_child(BlenderProcess *self, Spawn what, Error *error) {
    int sockets[2], pipes[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_from_errno(error, ERROR_DEVICE, "cannot make a socket");
    self->socket = sockets[0];
    what.socket = sockets[1];
    setsockopt(self->socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    bool started =
        pipe2(pipes, O_CLOEXEC) == 0 || error_from_errno(error, ERROR_DEVICE, "cannot make a pipe");
    if (started) {
        self->output = pipes[0];
        what.output = pipes[1];
        started = spawn(&what, &self->child, error);
        close(what.output);
    }
    close(what.socket);
    return started;
}

BlenderProcess *process_start(const Launch *launch, Error *error) {
    BlenderProcess *self = NEW(BlenderProcess);
    self->socket = self->output = -1;
    self->sandboxed = launch->sandboxed;
    self->supervisor = launch->supervisor;
    self->transcript.mark = launch->mark;
    Paths arguments = {0}, environment = {0};
    bool started = make_command(self, launch, &arguments, &environment, error) &&
                   start_child(self,
                               (Spawn){arguments.items, environment.items, launch->workspace->folder,
                                       launch->workspace->group, .input = -1},
                               error);
    paths_clear(&arguments);
    paths_clear(&environment);
    if (started)
        return self;
    process_free(self);
    return NULL;
}

static void read_output(BlenderProcess *self) {
    uint8_t printed[64 << 10]; /* all that a pipe holds */
    ssize_t size = read(self->output, printed, sizeof printed);
    if (size > 0) {
        transcript_add(&self->transcript, (Bytes){printed, size});
    } else if (size == 0 || errno != EINTR) {
        close(self->output);
        self->output = -1;
    }
}

/* Gives whether the socket has any of `events`, or has closed. With none it watches the output alone. */
static bool poll_once(BlenderProcess *self, short events, int milliseconds) {
    struct pollfd watched[] = {{self->output, POLLIN, 0}, {events ? self->socket : -1, events, 0}};
    poll(watched, COUNT_OF(watched), milliseconds);
    if (watched[0].revents)
        read_output(self);
    return watched[1].revents;
}

static bool has_exited(BlenderProcess *self) {
    if (self->child && waitpid(self->child, &self->status, WNOHANG) != 0)
        self->child = 0;
    return !self->child;
}

/* Killing bubblewrap ends what it ran a moment later, and the output closes with the last of that. */
static void kill_and_reap(BlenderProcess *self) {
    if (!has_exited(self)) {
        kill(self->child, SIGKILL);
        self->status = spawn_reap(self->child);
        self->child = 0;
    }
    poll_once(self, 0, 0);
    double deadline = clock_seconds() + EXIT_PATIENCE;
    while (self->sandboxed && self->output >= 0 && clock_seconds() < deadline)
        poll_once(self, 0, LOOK_MILLISECONDS);
}

void process_free(BlenderProcess *process) {
    if (!process)
        return;
    if (process->socket >= 0)
        close(process->socket);
    kill_and_reap(process);
    if (process->output >= 0)
        close(process->output);
    free(process->project_folder);
    free(process->scratch_folder);
    free(process);
}

static bool fail_with_last_words(BlenderProcess *self, const char *what, Error *error) {
    LastWords words = transcript_last_words(&self->transcript);
    return error_set(error, ERROR_FAILED, "Blender %s%s%s", what, *words.text ? ": " : "", words.text);
}

static bool fail_for_exit(BlenderProcess *self, Error *error) {
    kill_and_reap(self);
    int code = WEXITSTATUS(self->status);
    int number = WIFSIGNALED(self->status) ? WTERMSIG(self->status) : code - SIGNAL_STATUS;
    const char *name = number > 0 ? sigdescr_np(number) : NULL;
    char *what = number == SIGKILL ? string_copy("was killed, as when memory runs out")
                 : name            ? string_format("crashed (%s)", name)
                                   : string_format("ended with status %d", code);
    fail_with_last_words(self, what, error);
    free(what);
    return false;
}

/* Only time that passes between close looks counts as silence, so a machine that slept finds no hang. */
static bool supervise(BlenderProcess *self, Error *error) {
    double now = clock_seconds();
    clockid_t clock;
    struct timespec used;
    self->silence += fmin(now - self->looked, 1);
    self->looked = now;
    if (self->speaker && clock_getcpuclockid(self->speaker, &clock) == 0 &&
        clock_gettime(clock, &used) == 0) {
        double seconds = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
        if (seconds != self->processor_seconds)
            self->silence = 0;
        self->processor_seconds = seconds;
    }
    if (self->silence > (self->speaker ? HUNG_AFTER : MUTE_HUNG_AFTER))
        return fail_with_last_words(self, "has hung", error);
    return self->supervisor.may_go_on(self->supervisor.context, error);
}

/* Its output closes just before it can be reaped, so from then on this looks more often. */
static bool wait_for_exit(BlenderProcess *self, double deadline, Error *error) {
    while (!has_exited(self) && clock_seconds() < deadline) {
        poll_once(self, 0, self->output >= 0 ? LOOK_MILLISECONDS : 1);
        if (!supervise(self, error))
            return false;
    }
    return true;
}

static bool fail_for_closed_socket(BlenderProcess *self, Error *error) {
    return wait_for_exit(self, clock_seconds() + EXIT_PATIENCE, error) && fail_for_exit(self, error);
}

/* With no sandbox, a process that Blender started may keep the socket open after it. */
static bool wait_for_socket(BlenderProcess *self, short events, Error *error) {
    while (supervise(self, error)) {
        bool exited = has_exited(self);
        if (poll_once(self, events, exited ? 0 : LOOK_MILLISECONDS))
            return true;
        if (exited)
            return fail_for_exit(self, error);
    }
    return false;
}

bool process_send(BlenderProcess *process, Bytes bytes, Error *error) {
    while (bytes.size) {
        ssize_t sent = send(process->socket, bytes.data, bytes.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0)
            bytes = (Bytes){bytes.data + sent, bytes.size - sent};
        else if (errno != EAGAIN)
            return fail_for_closed_socket(process, error);
        else if (!wait_for_socket(process, POLLOUT, error))
            return false;
    }
    return true;
}

/* There is room for the sender's credentials alone, so the kernel drops any descriptor that is sent along. */
static ssize_t receive_with_sender(BlenderProcess *self, void *bytes, size_t capacity) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, capacity},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(self->socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = size > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_type == SCM_CREDENTIALS)
        self->speaker = ((const struct ucred *)CMSG_DATA(header))->pid;
    return size;
}

size_t process_receive(BlenderProcess *process, void *bytes, size_t capacity, Error *error) {
    while (wait_for_socket(process, POLLIN, error)) {
        ssize_t size = receive_with_sender(process, bytes, capacity);
        if (size > 0) {
            process->silence = 0;
            return size;
        }
        if (size == 0 || errno != EAGAIN)
            return fail_for_closed_socket(process, error);
    }
    return 0;
}

bool process_is_lost(BlenderProcess *process) {
    return poll_once(process, POLLIN, 0) || has_exited(process);
}

bool process_finish(BlenderProcess *process, Error *error) {
    if (!wait_for_exit(process, INFINITY, error))
        return false;
    kill_and_reap(process);
    return process->status == 0 || fail_for_exit(process, error);
}

const char *process_project_folder(const BlenderProcess *process) {
    return process->project_folder;
}

const char *process_scratch_folder(const BlenderProcess *process) {
    return process->scratch_folder;
}

const char *process_marked_line(const BlenderProcess *process) {
    return process->transcript.marked;
}

void process_forget_words(BlenderProcess *process) {
    transcript_restart(&process->transcript);
}
