/* A result's way to the disk. Each unfinished frame has a spool, which does one of these at a time:
 *
 *   append:    write what it holds to its file, sync, commit the extents, acknowledge
 *   assemble:  write the frame's file, sync, rename, commit the frame, acknowledge, delete the spool
 *   wait:      where the disk lacks room for the frame, give back what it holds, and look until there is
 *
 * Results are held for a moment, so that one sync serves many. A frame that arrives whole within that moment
 * is assembled from memory, and so is written once. spools.c decides which comes next, and spool_tasks.c does
 * it; the rest of the server uses server.h. */
#pragma once

#include "coordinator/serve/server.h"

typedef struct Receipt {
    Session *session;
    uint64_t lease;
} Receipt;

typedef struct Batch {
    Extents extents;
    size_t bytes;
    ARRAY(Receipt) receipts;
} Batch;

struct Spool {
    uint64_t id, edition, size;
    JobEntry *entry;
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

/* spools.c */

/* `verdict` is MESSAGE_ACK or MESSAGE_REVOKE; with any other the workers keep their results. */
void batch_end(Coordinator *self, Batch *batch, MessageType verdict);

/* Takes it out of its job. Whoever finds it discarded and not busy deletes it. */
void spool_detach(Coordinator *self, Spool *spool, MessageType verdict);
void spool_delete(Coordinator *self, Spool *spool);

/* Begins its next task, if it is not busy and one is due. */
void spool_advance(Coordinator *self, Spool *spool);

/* spool_tasks.c */

/* Takes what the spool holds. It is busy until the task ends. */
void spool_start_task(Coordinator *self, Spool *spool, bool assembling);
