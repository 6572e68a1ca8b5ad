/* The face of the farm: drawings, for live.h, of the status objects of docs/protocol.md. */
#pragma once

#include <jansson.h>

#include "cli/screen/terminal.h"
#include "client/sheaf.h"

typedef struct StatusScreen {
    json_t *farm;                /* may be NULL on a job's screen, which then shows no devices */
    json_t *job;                 /* for a job's screen */
    const SheafPreview *preview; /* of that job; or NULL */
    const char *address;         /* of the farm; NULL for one within this process */
    const char *trouble;         /* such as a lost coordinator; or NULL */
} StatusScreen;

/* What a monitor has now. It lasts until the monitor is refreshed. Release it. */
StatusScreen status_screen_of(const SheafMonitor *monitor);
void status_screen_release(StatusScreen *screen);

/* Asks for a preview that suits the terminal, unless that would show none. */
bool preview_refresh(SheafMonitor *monitor, const Terminal *terminal, Error *error);

/* These take a StatusScreen. The last is the job's name and progress on one line. */
void farm_screen_draw(const Terminal *terminal, const void *screen);
void job_screen_draw(const Terminal *terminal, const void *screen);
void job_line_draw(const Terminal *terminal, const void *screen);

/* Why the job waits or has failed, or what is wrong with the farm; else empty. */
const char *job_note(const StatusScreen *screen);

/* What the two screens share. */

Style state_style(const json_t *object);

/* A sign to put before the state of a job, worker or device; empty in plain text. */
const char *state_mark(const Terminal *terminal, const json_t *object);

/* A table of devices, with those that hold leases of job `only`, or all of them for 0. It takes at most
 * `rows` lines. */
void devices_draw(const Terminal *terminal, const json_t *farm, uint64_t only, int rows);
int devices_count(const json_t *farm, uint64_t only);
