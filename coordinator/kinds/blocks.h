/* Rules for any kind of lease whose result is blocks of the film. They go to their frame's spool piece by
 * piece, and the first result for a block stands. */
#pragma once

#include "coordinator/schedule/lease_rules.h"

uint64_t blocks_result_size(const FilmLayout *layout, Chunk chunk);
size_t blocks_piece_unit(const Lease *lease);
void blocks_take_piece(ResultSink *sink, Lease *lease, const ResultMessage *piece);
void blocks_take_whole(ResultSink *sink, Lease *lease);
