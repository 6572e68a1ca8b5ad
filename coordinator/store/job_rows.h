/* Jobs, their frames and their events, as rows. Failures stick to the database. */
#pragma once

#include "coordinator/pixels/spool_file.h"
#include "coordinator/schedule/scheduler.h"
#include "coordinator/store/database.h"

/* For each job, so that one which keeps warning cannot fill the store, and its log fits one message. */
enum { EVENTS_KEPT = 1000 };

/* These give a job's id, or 0. */
uint64_t rows_find_token(Database *database, const Hash *token);
uint64_t rows_last_id(Database *database); /* that was ever given out */
uint64_t rows_find_last(Database *database, const char *submitter);
uint64_t rows_add_job(Database *database, const Hash *token, const char *submitter, Bytes description);

void rows_add_extension(Database *database, uint64_t job, const Extension *extension);
void rows_save_job(Database *database, const JobRecord *record);
void rows_remove_job(Database *database, uint64_t job);

void rows_add_failure(Database *database, uint64_t job, Run frames, const char *reason);
void rows_clear_failures(Database *database, uint64_t job);

void rows_save_frame(Database *database, uint64_t job, uint32_t frame, uint32_t samples, Finish finish);
void rows_remove_frame(Database *database, uint64_t job, uint32_t frame);

/* A camera is a worker's bytes. What is read is borrowed until the next query, and empty if there is none. */
void rows_save_camera(Database *database, uint64_t job, uint32_t frame, Bytes camera);
Bytes rows_camera(Database *database, uint64_t job, uint32_t frame);

void rows_add_extents(Database *database, uint64_t spool, uint64_t job, uint32_t frame,
                      const Extents *extents);
void rows_remove_extents(Database *database, uint64_t spool, const Extents *extents);
void rows_remove_spool(Database *database, uint64_t spool);
bool rows_has_spool(Database *database, uint64_t spool);
uint64_t rows_last_spool(Database *database);

typedef struct Event {
    double time;
    LogLevel level;
    const char *worker, *text;
    bool once; /* it is left out if the job has one with the same text */
} Event;

void rows_add_event(Database *database, uint64_t job, const Event *event);
void rows_each_event(Database *database, uint64_t job, void (*take)(void *, const Event *), void *context);

void rows_set_drained(Database *database, const char *worker, bool drained);
Names rows_drained(Database *database);

typedef struct StoredSpool {
    uint64_t id;
    uint32_t frame;
    Extents extents; /* none, if its frame has no more use for it */
} StoredSpool;

typedef struct StoredJob {
    FarmJob *job; /* its work pool knows all that is on disk */
    Hash token;
    ARRAY(StoredSpool) spools;
} StoredJob;

/* An unknown job is ERROR_INPUT. Free `stored` whatever comes of it. */
bool rows_load_job(Database *database, uint64_t id, StoredJob *stored, Error *error);
void stored_job_free(StoredJob *stored);

typedef ARRAY(uint64_t) JobIds;

/* Those that have not ended, and then the last `ended` that have, in the order that they did. */
JobIds rows_current_jobs(Database *database, uint32_t ended);
