/* Keeps a job's rows in step with what happens to it in memory. Nobody waits for these writes. */
#pragma once

#include "coordinator/serve/tasks.h"
#include "coordinator/store/job_rows.h"

typedef struct Records Records;

Records *records_new(Scheduler *scheduler, JobTable *jobs, Tasks *tasks);
void records_free(Records *self);

/* For the scheduler's hooks of the same names. */
void records_changed(Records *self, FarmJob *job);
void records_failure(Records *self, FarmJob *job, const SceneFailure *failure);
void records_note(Records *self, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *text);

/* Unlike a note, it is not written to the coordinator's own log. */
void records_add_event(Records *self, JobEntry *entry, Event event);

/* The frame's file is damaged. */
void records_lose_frame(Records *self, JobEntry *entry, uint32_t frame);

/* The frames prove to have so many samples. */
void records_restore_frames(Records *self, JobEntry *entry, Run frames, uint32_t samples, Finish finish);
