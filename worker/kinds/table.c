#include "worker/kinds/table.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_RUNNER(kind, name, rules, runner) extern const LeaseRunner runner;
#define POINT_TO_RUNNER(kind, name, rules, runner) &runner,
/* NOLINTEND(bugprone-macro-parentheses) */

LEASE_KINDS(DECLARE_RUNNER)

const LeaseRunner *const LEASE_RUNNERS[LEASE_KIND_COUNT] = {LEASE_KINDS(POINT_TO_RUNNER)};

size_t lease_kinds_available(const RunnerContext *context, Word names[LEASE_KIND_COUNT]) {
    size_t count = 0;
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        if (LEASE_RUNNERS[kind]->is_available(context))
            names[count++].text = lease_kind_name(kind);
    return count;
}
