#include "coordinator/kinds/blocks.h"

#include "coordinator/serve/result_sink.h"

uint64_t blocks_result_size(const FilmLayout *layout, Chunk chunk) {
    return chunk.range.block_count * block_size(layout->channels);
}

size_t blocks_piece_unit(const Lease *lease) {
    return lease->size / lease->chunk.range.block_count;
}

void blocks_take_piece(ResultSink *sink, Lease *lease, const ResultMessage *piece) {
    size_t unit = blocks_piece_unit(lease);
    Chunk chunk = lease->chunk;
    chunk.range.first_block += piece->offset / unit;
    chunk.range.block_count = piece->pixels.size / unit;
    for (Chunk fresh; (fresh = work_pool_receive(&lease->job->pool, chunk)).range.block_count;)
        spools_add(sink->spools, lease->job->context, fresh,
                   piece->pixels.data + (fresh.range.first_block - chunk.range.first_block) * unit,
                   piece->camera);
}

void blocks_take_whole(ResultSink *sink, Lease *lease) {
    spools_acknowledge(sink->spools, lease->job->context, lease->chunk.frame, lease->worker->context,
                       lease->id);
}
