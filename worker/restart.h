/* Starts the process afresh in place, after a crash or to be rid of a hung driver. It keeps its process id
 * and its arguments, so whatever supervises it sees nothing. The new run learns of the old one through its
 * environment. A crash while no thread works on a job ends the process as usual. */
#pragma once

#include <stdint.h>

/* The frame that a crash or a hang is put down to. Job 0 is none. */
typedef struct Suspect {
    uint64_t job;
    uint32_t frame;
} Suspect;

typedef struct PreviousRun {
    uint64_t run; /* 0 unless this process was restarted */
    int signal;   /* 0 where it hung */
    Suspect suspect;
} PreviousRun;

/* Call it once, before any driver is loaded. `command` must last as long as the process. */
PreviousRun restart_enable(char *const *command, uint64_t run);
void restart_disable(void);

/* Returns only where restarts are not enabled, or the program cannot be started. */
void restart_after_hang(Suspect suspect);

/* Names the frame that the calling thread works on from now on; job 0 is none, and each thread ends with
 * that. A crash is put down to the frame of its own thread or, on a library's thread, to that of any other.
 */
void restart_suspect(uint64_t job, uint32_t frame);
