#include "coordinator/serve/ticket.h"

#include <string.h>

#include "coordinator/schedule/lease_rules.h"

_Static_assert(sizeof(Ticket) == 96 + BLENDER_VERSION_SIZE, "a ticket has no padding");

static void sign(const FarmKeys *keys, uint64_t run, Ticket *ticket) {
    crypto_generichash_state state;
    crypto_generichash_init(&state, keys->coordinator.secret_key, CURVE_KEY_SIZE, sizeof ticket->signature);
    crypto_generichash_update(&state, keys->worker.secret_key, CURVE_KEY_SIZE);
    crypto_generichash_update(&state, (const uint8_t *)&run, sizeof run);
    crypto_generichash_update(&state, (const uint8_t *)ticket, offsetof(Ticket, signature));
    crypto_generichash_final(&state, ticket->signature, sizeof ticket->signature);
}

Ticket ticket_of_lease(const FarmKeys *keys, const Lease *lease, const Hash *token) {
    Ticket ticket = {
        .lease = lease->id,
        .job = lease->job->record.id,
        .token = *token,
        .kind = lease->kind,
        .device = lease->rules->on_device ? lease->device->index : 0,
        .job_samples = lease->job->record.samples,
        .chunk = lease->chunk,
    };
    const char *blender = lease->rules->blender ? lease->rules->blender(lease) : "";
    memcpy(ticket.blender, blender, strnlen(blender, sizeof ticket.blender - 1));
    sign(keys, lease->worker->run, &ticket);
    return ticket;
}

bool ticket_read(const FarmKeys *keys, uint64_t run, Bytes bytes, Ticket *ticket) {
    if (bytes.size != sizeof *ticket)
        return false;
    memcpy(ticket, bytes.data, sizeof *ticket);
    sign(keys, run, ticket);
    return sodium_memcmp(ticket, bytes.data, sizeof *ticket) == 0;
}
