/* The rules of each kind of lease, gathered from the rows of common/net/lease_kinds.h. */
#pragma once

#include "coordinator/schedule/lease_rules.h"

extern const LeaseRules *const LEASE_RULES[LEASE_KIND_COUNT];
