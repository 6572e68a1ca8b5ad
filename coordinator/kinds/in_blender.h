/* The members of a LeaseRules that all kinds share whose work is one call of Blender, and whose result is
 * blocks with an attachment. */
#pragma once

#include "coordinator/kinds/blocks.h"
#include "coordinator/schedule/blenders.h"

#define IN_BLENDER_RULES                                                                      \
    .is_long = true, .fit = blenders_fit, .bind = blenders_bind, .explain = blenders_explain, \
    .blender = blenders_version, .piece_unit = blocks_piece_unit, .may_be_packed = true
