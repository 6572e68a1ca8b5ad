/* The jobs that are in memory: those that have not ended, the last that did, and those asked for lately.
 * It only lists them. job_loader.h decides which come and go. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* So many of the jobs that ended last stay in memory, for `status` to show: about a screenful. */
enum { ENDED_JOBS_SHOWN = 20 };

/* A FarmJob's `context` is its entry. */
typedef struct JobEntry {
    uint64_t id;
    FarmJob *job;
    Hash token;
    uint64_t revision;   /* moves whenever a follower should hear of the job */
    unsigned references; /* by tasks and requests, so it stays until its rows are on disk */
    double last_used;
    bool removed;

    struct JobEntry *ended_prev, *ended_next; /* by when they ended, the latest last */
    struct JobEntry *next_removed;
    UT_hash_handle hh;
} JobEntry;

typedef struct JobTable JobTable;

/* It reads the scheduler's clock. Revisions count up from `first_revision`. */
JobTable *job_table_new(const Scheduler *scheduler, uint64_t first_revision);

/* It must be empty. */
void job_table_free(JobTable *self);

/* The entry takes the job, and deleting it frees both. */
JobEntry *job_table_add(JobTable *self, FarmJob *job, const Hash *token);
void job_table_delete(JobTable *self, JobEntry *entry);

/* NULL unless the job is in memory and has not been removed. It counts as a use of the job. */
JobEntry *job_table_find(JobTable *self, uint64_t id);

/* This does not, and finds a removed job too. */
JobEntry *job_table_peek(const JobTable *self, uint64_t id);

/* The first of all entries, which go on by `hh.next`, and of the ended ones, which go on by `ended_next`. */
JobEntry *job_table_first(const JobTable *self);
JobEntry *job_table_first_ended(const JobTable *self);

/* Gives the job a new revision. If it has ended, or been taken up again, that goes into its record. */
void job_table_note_change(JobTable *self, JobEntry *entry);

/* A number that no revision has had. */
uint64_t job_table_next_revision(JobTable *self);

void job_table_mark_removed(JobTable *self, JobEntry *entry);

/* A removed job that nothing refers to any more, or NULL. */
JobEntry *job_table_find_garbage(const JobTable *self);

static inline JobEntry *job_entry_retain(JobEntry *entry) {
    entry->references++;
    return entry;
}

static inline void job_entry_release(JobEntry *entry) {
    entry->references--;
}

/* Seconds since 1970, to the millisecond, as records and events have them. */
double unix_time(void);
