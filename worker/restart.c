#include "worker/restart.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "common/job/frame_list.h"

/* Its value is the run, the signal and the suspect, each in hexadecimal with a space after it. */
#define VARIABLE "SHEAF_PREVIOUS_RUN"

enum { DIGITS = 16, MOST_BUSY_THREADS = 256 };

/* A handler may not allocate, so all that it needs is laid out beforehand. */
static atomic_bool enabled;
static char program[4096];
static char *const *saved_command;
static char **saved_environment;
static char record[sizeof VARIABLE "=" + (size_t)3 * (DIGITS + 1)] = VARIABLE "=";

/* Each is job * JOB_MAX_FRAMES + frame, or 0 for a free place. */
static _Atomic uint64_t suspects[MOST_BUSY_THREADS];
static _Thread_local _Atomic uint64_t *own_suspect;

void restart_suspect(uint64_t job, uint32_t frame) {
    uint64_t suspect = job ? job * JOB_MAX_FRAMES + frame : 0;
    if (own_suspect)
        *own_suspect = suspect;
    if (!suspect)
        own_suspect = NULL;
    for (size_t place = 0; suspect && !own_suspect && place < COUNT_OF(suspects); place++)
        if (atomic_compare_exchange_strong(&suspects[place], &(uint64_t){0}, suspect))
            own_suspect = &suspects[place];
}

static void append_to_record(uint64_t number) {
    char *end = record + strlen(record);
    for (int digit = 0; digit < DIGITS; digit++)
        end[digit] = "0123456789abcdef"[number >> 4 * (DIGITS - 1 - digit) & 15];
    end[DIGITS] = ' ';
}

static void restart(int number, uint64_t suspect) {
    if (!enabled)
        return;
    append_to_record(number);
    append_to_record(suspect);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    /* A driver's descriptors would keep its device memory. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execve(program, saved_command, saved_environment);
}

/* One thread writes the record, since a kernel tends to crash on all its threads at once. */
static void wait_unless_first(void) {
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken))
        pause();
}

void restart_after_hang(Suspect suspect) {
    wait_unless_first();
    restart(0, suspect.job * JOB_MAX_FRAMES + suspect.frame);
}

static void on_crash(int number) {
    wait_unless_first();
    uint64_t suspect = own_suspect ? *own_suspect : 0;
    for (size_t place = 0; !suspect && place < COUNT_OF(suspects); place++)
        suspect = suspects[place];
    signal(number, SIG_DFL);
    if (suspect)
        restart(number, suspect);
    raise(number);
}

static PreviousRun read_record(void) {
    char *text = getenv(VARIABLE);
    if (!text)
        return (PreviousRun){0};
    uint64_t run = strtoull(text, &text, 16);
    int number = (int)strtol(text, &text, 16);
    uint64_t suspect = strtoull(text, &text, 16);
    return (PreviousRun){run, number, {suspect / JOB_MAX_FRAMES, suspect % JOB_MAX_FRAMES}};
}

static void save_environment(void) {
    unsetenv(VARIABLE);
    size_t count = 0;
    while (environ[count])
        count++;
    saved_environment = NEW_ARRAY(char *, count + 2);
    memcpy(saved_environment, environ, count * sizeof *environ);
    saved_environment[count] = record;
}

PreviousRun restart_enable(char *const *command, uint64_t run) {
    static const int CRASH_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    PreviousRun previous = read_record();
    enabled = readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    saved_command = command;
    save_environment();
    append_to_record(run);
    for (size_t index = 0; index < COUNT_OF(CRASH_SIGNALS); index++)
        sigaction(CRASH_SIGNALS[index], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK},
                  NULL);
    return previous;
}

void restart_disable(void) {
    enabled = false;
}
