/* All that the coordinator does between a message and the disk. It makes the scheduler and the services of
 * this folder, and drives them. It belongs to the loop's thread, and only server_finish waits.
 *
 * Each module keeps its own state, and calls only those in the rows below its own. What must go back up is a
 * return value, a task's `done`, a route's handler or one of the scheduler's hooks.
 *
 *   status
 *   workers  previews
 *   submissions  job_requests  assets  results  frames  reclaimer  rekeying
 *   job_uploads
 *   router
 *   job_loader
 *   spools
 *   records
 *   tasks
 *   request  grants  task_threads
 *   job_table */
#pragma once

#include "coordinator/port/sessions.h"
#include "coordinator/store/database.h"

typedef struct Server Server;

/* All of it is borrowed. */
typedef struct ServerOptions {
    const char *folder;
    Sessions *sessions;
    FarmKeys *keys;
    uint64_t asset_limit;
    bool closed; /* only this process can connect */
} ServerOptions;

/* Takes the database, even if it fails, and reads back the jobs that have not ended. */
Server *server_new(const ServerOptions *options, Database *database, Error *error);

/* Call server_finish first. */
void server_free(Server *self);

/* The address is borrowed. */
void server_set_dashboard(Server *self, const char *address);

/* Reads the clock, for the scheduler and the sessions, and gives its time. */
double server_read_clock(Server *self);

/* Readable when server_take_back_tasks has something to do. */
int server_descriptor(const Server *self);
void server_take_back_tasks(Server *self);

/* Takes what sessions_receive gives, so the message may be NULL. */
void server_take(Server *self, Session *session, Message *message);

/* Does all that falls due with time. It gives the time by which it must be called again. */
double server_tend(Server *self);

/* From now on, requests are dropped and failed writes are not tried again. */
void server_stop(Server *self);

/* After that: says goodbye, and sees what has been received onto the disk. */
void server_finish(Server *self);
