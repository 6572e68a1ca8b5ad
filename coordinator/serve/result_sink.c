#include "coordinator/serve/result_sink.h"

#include <string.h>

void gather_piece(ResultSink *sink, Lease *lease, const ResultMessage *piece) {
    if (!piece->offset) {
        lease_begin_gathering(sink->scheduler, lease);
        lease->gathered->camera_size = piece->camera.size;
        memcpy(lease->gathered->camera, piece->camera.data, piece->camera.size);
    }
    memcpy((uint8_t *)lease->gathered->pixels + piece->offset, piece->pixels.data, piece->pixels.size);
}

Attachment attachment_of_lease(const Lease *lease) {
    const ChunkRange *range = &lease->chunk.range;
    return (Attachment){
        lease->job->record.id,
        lease->chunk.frame,
        {lease->id, range->first_block, range->block_count, lease->attachment_size,
         lease->attachment_checksum},
    };
}
