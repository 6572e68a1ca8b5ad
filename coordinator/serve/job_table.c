#include "coordinator/serve/job_table.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>
#include <utlist.h>

struct JobTable {
    const Scheduler *scheduler;
    JobEntry *entries, *ended, *removed;
    uint64_t last_revision, last_end_order;
};

double unix_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + floor((double)now.tv_nsec / 1e6) / 1000;
}

JobTable *job_table_new(const Scheduler *scheduler, uint64_t first_revision) {
    JobTable *self = NEW(JobTable);
    *self = (JobTable){scheduler, .last_revision = first_revision};
    return self;
}

void job_table_free(JobTable *self) {
    free(self);
}

static void list_as_ended(JobTable *self, JobEntry *entry) {
    JobEntry *later = self->ended;
    while (later && later->job->record.end_order < entry->job->record.end_order)
        later = later->ended_next;
    DL_PREPEND_ELEM2(self->ended, later, entry, ended_prev, ended_next);
}

static void unlist_as_ended(JobTable *self, JobEntry *entry) {
    if (entry->ended_prev)
        DL_DELETE2(self->ended, entry, ended_prev, ended_next);
    entry->ended_prev = NULL;
}

JobEntry *job_table_add(JobTable *self, FarmJob *job, const Hash *token) {
    JobEntry *entry = NEW(JobEntry);
    *entry = (JobEntry){job->record.id, job, *token, job_table_next_revision(self),
                        .last_used = self->scheduler->now};
    job->context = entry;
    HASH_ADD(hh, self->entries, id, sizeof entry->id, entry);
    self->last_end_order = MAX(self->last_end_order, job->record.end_order);
    if (job->record.end_order)
        list_as_ended(self, entry);
    return entry;
}

void job_table_delete(JobTable *self, JobEntry *entry) {
    HASH_DEL(self->entries, entry);
    unlist_as_ended(self, entry);
    if (entry->removed)
        LL_DELETE2(self->removed, entry, next_removed);
    farm_job_free(entry->job);
    free(entry);
}

JobEntry *job_table_peek(const JobTable *self, uint64_t id) {
    JobEntry *entry;
    HASH_FIND(hh, self->entries, &id, sizeof id, entry);
    return entry;
}

JobEntry *job_table_find(JobTable *self, uint64_t id) {
    JobEntry *entry = job_table_peek(self, id);
    if (!entry || entry->removed)
        return NULL;
    entry->last_used = self->scheduler->now;
    return entry;
}

JobEntry *job_table_first(const JobTable *self) {
    return self->entries;
}

JobEntry *job_table_first_ended(const JobTable *self) {
    return self->ended;
}

static void note_ending(JobTable *self, JobEntry *entry) {
    JobRecord *record = &entry->job->record;
    bool has_ended = job_state_is_final(record->state);
    if (has_ended == (record->end_order != 0))
        return;
    record->end_order = has_ended ? ++self->last_end_order : 0;
    record->ended = has_ended ? unix_time() : 0;
    if (has_ended)
        DL_APPEND2(self->ended, entry, ended_prev, ended_next);
    else
        unlist_as_ended(self, entry);
}

void job_table_note_change(JobTable *self, JobEntry *entry) {
    note_ending(self, entry);
    entry->revision = job_table_next_revision(self);
    entry->last_used = self->scheduler->now;
}

uint64_t job_table_next_revision(JobTable *self) {
    return ++self->last_revision;
}

void job_table_mark_removed(JobTable *self, JobEntry *entry) {
    entry->removed = true;
    unlist_as_ended(self, entry);
    LL_PREPEND2(self->removed, entry, next_removed);
}

JobEntry *job_table_find_garbage(const JobTable *self) {
    JobEntry *entry = self->removed;
    while (entry && entry->references)
        entry = entry->next_removed;
    return entry;
}
