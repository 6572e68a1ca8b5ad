/* A ticket is a lease's terms, signed for one run of one worker. Leases are never stored: a worker shows its
 * tickets when it comes back, to this coordinator or the next, and that is enough to adopt them. */
#pragma once

#include <sodium.h>

#include "coordinator/port/keys.h"
#include "coordinator/schedule/farm_state.h"

/* Its bytes are its wire form. */
typedef struct Ticket {
    uint64_t lease, job;
    Hash token; /* the job's, since a farm that is restored from a backup gives its id to another */
    uint32_t kind, device, job_samples;
    Chunk chunk;
    char blender[BLENDER_VERSION_SIZE]; /* the version that it is for; else empty */
    uint8_t signature[crypto_generichash_BYTES_MIN];
} Ticket;

Ticket ticket_of_lease(const FarmKeys *keys, const Lease *lease, const Hash *token);

/* False unless it was made for this run, under the worker key of today. */
bool ticket_read(const FarmKeys *keys, uint64_t run, Bytes bytes, Ticket *ticket);
