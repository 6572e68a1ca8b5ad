/* Shows on standard error how a job is getting on: on a terminal as a live screen, and elsewhere as a line
 * now and then. It serves every command that sends or follows a job. */
#pragma once

#include "client/sheaf.h"
#include "common/base/error.h"

typedef struct Progress {
    SheafObserver observer; /* for the library's call */
    bool interactive;
    bool shows_result; /* a job that is done leaves its picture or its line on the screen */

    /* Where there is no terminal: the last line's time and share of the job, and the last note. */
    double line_time, line_progress;
    Error note;
} Progress;

/* It must stay where it is until it is ended. */
void progress_begin(Progress *progress);

/* Takes the live screen away. Call it when the library's call returns, before printing anything. */
void progress_end(Progress *progress);
