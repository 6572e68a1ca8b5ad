/* One unfinished frame's results on their way to the disk. A spool does one of these at a time:
 *
 *   append:    write what it holds to its file, sync, commit the extents, acknowledge
 *   assemble:  write the frame's file, sync, rename, commit the frame, acknowledge, delete the spool
 *   wait:      where the disk lacks room for the frame, give back what it holds, and look until there is
 *
 * Results are held for a moment, so that one sync serves many. A frame that arrives whole within that moment
 * is assembled from memory, and so is written once. spools.c decides which comes next, and spool_tasks.c does
 * it. The rest of the server uses only spools.h. */
#pragma once

#include "coordinator/pixels/assembly.h"
#include "coordinator/serve/records.h"

typedef struct Spool Spool;

/* What every spool works with. */
typedef struct SpoolContext {
    const char *folder;
    Scheduler *scheduler;
    Sessions *sessions;
    JobTable *jobs;
    Tasks *tasks;
    Records *records;
    void (*on_idle)(void *owner, Spool *spool); /* its task has ended, and it may begin another */
    void *owner;
    uint64_t commits, frames; /* so far */
} SpoolContext;

/* A lease whose worker is owed word of its result. */
typedef struct Receipt {
    Session *session;
    uint64_t lease;
} Receipt;

/* Results that are written together. */
typedef struct Batch {
    Extents extents;
    size_t bytes;
    Attachments attachments; /* whose files are in place, and whose rows are committed with the extents */
    ARRAY(Receipt) receipts;
} Batch;

/* The spools of one job. */
typedef struct JobSpools {
    JobEntry *entry;
    Spool *by_frame;
    bool folder_is_synced; /* see frame_writer_finish */
    UT_hash_handle hh;
} JobSpools;

struct Spool {
    uint64_t id;
    uint64_t edition; /* changes when `stored` does in any way but by growing */
    uint64_t size;    /* of its file, once the append at hand has ended */
    JobSpools *job;
    uint32_t frame;
    Extents stored;
    Batch held;
    double held_since;
    bool has_file, busy, discarded;
    uint8_t camera[CAMERA_MAX_SIZE]; /* from its first result; it never changes, so tasks may read it */
    size_t camera_size;              /* 0 once it is in the store */
    Spool *prev, *next;              /* while it holds extents and is not busy */
    UT_hash_handle hh;
};

/* `verdict` is MESSAGE_ACK or MESSAGE_REVOKE; with any other the workers keep their results. Those that
 * are revoked lose their attachments. */
void batch_end(SpoolContext *self, Batch *batch, MessageType verdict);

/* What is on disk of a frame. `spool` is NULL where it has none. */
FrameParts spool_parts(const JobEntry *entry, uint32_t frame, const Spool *spool);

/* Takes it out of its job. Whoever finds it discarded and not busy deletes it. */
void spool_detach(SpoolContext *self, Spool *spool, MessageType verdict);

void spool_delete_file(SpoolContext *self, const Spool *spool);

/* Deletes its file, and frees it. */
void spool_delete(SpoolContext *self, Spool *spool);
