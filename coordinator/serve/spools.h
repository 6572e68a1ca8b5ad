/* Takes rendered blocks to the disk, and makes a frame's file once they are all there. Each unfinished frame
 * has a spool, which spool.h describes. */
#pragma once

#include "coordinator/pixels/assembly.h"
#include "coordinator/serve/records.h"

typedef struct Spools Spools;

typedef struct SpoolCounters {
    uint64_t commits, frames;
} SpoolCounters;

/* `last_id` is the highest that any spool in the store has. */
Spools *spools_new(const char *folder, Scheduler *scheduler, Sessions *sessions, JobTable *jobs, Tasks *tasks,
                   Records *records, uint64_t last_id);

/* Every job must have been forgotten. */
void spools_free(Spools *self);

/* For a job that is being read back. It takes the extents. */
void spools_restore(Spools *self, JobEntry *entry, StoredSpool *stored);

/* Takes blocks that the work pool has marked as received, and their frame's camera. */
void spools_add(Spools *self, JobEntry *entry, Chunk chunk, const uint8_t *pixels, Bytes camera);

/* Acknowledges the lease once all that has been added to its frame is on disk. */
void spools_acknowledge(Spools *self, JobEntry *entry, uint32_t frame, Session *session, uint64_t lease);

/* Both of those for a lease's gathered result, which is committed with its attachment, or not at all. */
void spools_add_whole(Spools *self, const Lease *lease, const Attachment *attachment);

/* Writes what has been held for long enough, and all of it once tasks are stopping. */
void spools_tend(Spools *self);

bool spools_exist_for(const Spools *self, const JobEntry *entry);

/* Deletes what is stored of these frames' unfinished passes. */
void spools_discard(Spools *self, JobEntry *entry, Run frames);

/* Frees those of a job that leaves memory, and leaves the disk alone. */
void spools_forget(Spools *self, JobEntry *entry);

/* What is on disk of a frame. The extents are borrowed, and later ones only ever follow them, for as long as
 * `*edition` stays the same. `edition` may be NULL. */
FrameParts spools_parts(const Spools *self, const JobEntry *entry, uint32_t frame, uint64_t *edition);

SpoolCounters spools_counters(const Spools *self);
