#include "coordinator/kinds/table.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_RULES(kind, name, rules, runner) extern const LeaseRules rules;
#define POINT_TO_RULES(kind, name, rules, runner) &rules,
/* NOLINTEND(bugprone-macro-parentheses) */

LEASE_KINDS(DECLARE_RULES)

const LeaseRules *const LEASE_RULES[LEASE_KIND_COUNT] = {LEASE_KINDS(POINT_TO_RULES)};
