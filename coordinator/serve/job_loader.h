/* Brings jobs into memory when they are submitted or asked for, and lets ended and removed ones go. Freeing
 * it lets all go. */
#pragma once

#include "coordinator/serve/spools.h"

typedef struct JobLoader JobLoader;

JobLoader *job_loader_new(Scheduler *scheduler, JobTable *jobs, Tasks *tasks, Spools *spools);
void job_loader_free(JobLoader *self);

/* rows_load_job, which also finds out how far the job's upload has come. For the database's thread. */
bool job_loader_read(Database *database, uint64_t id, StoredJob *stored, Error *error);

/* Gives the job to the table, the spools and the scheduler. It empties `stored`. */
JobEntry *job_loader_enter(JobLoader *self, StoredJob *stored);

/* Calls the handler with `request->job` set, once that job is in memory, or else fails the request. */
void job_loader_with(JobLoader *self, Request *request, uint64_t id, Handler *handler, void *service);

/* Deletes the job with its frames and rows, and answers the request once that is on disk. The assets that
 * no other job uses go too, unless `keep_assets` leaves them for a while, as uploads that no job uses. */
void job_loader_remove(JobLoader *self, Request *request, bool keep_assets);

/* Frees the removed jobs that nothing refers to any more, and the ended ones that nobody has asked for. */
void job_loader_tend(JobLoader *self);
