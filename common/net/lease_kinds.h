/* The kinds of lease. A row gives a kind's number on the wire, which is its place here, the name by which a
 * worker offers it, and its two halves, each of which is one file:
 *
 *   coordinator/kinds/NAME.c  its LeaseRules: who fits, what it costs, and how a result is accepted
 *   worker/kinds/NAME.c       its LeaseRunner: how a worker does it */
#pragma once

/* K(kind, name, rules, runner) */
#define LEASE_KINDS(K)                                         \
    K(LEASE_RENDER, "render", RENDER_RULES, RENDER_RUNNER)     \
    K(LEASE_DENOISE, "denoise", DENOISE_RULES, DENOISE_RUNNER) \
    K(LEASE_BLENDER, "blender", BLENDER_RULES, BLENDER_RUNNER) \
    K(LEASE_COMPOSITE, "composite", COMPOSITE_RULES, COMPOSITE_RUNNER)

#define LEASE_KIND_NUMBER(kind, name, rules, runner) kind,
#define LEASE_KIND_NAME(kind, name, rules, runner) name,

typedef enum LeaseKind { LEASE_KINDS(LEASE_KIND_NUMBER) LEASE_KIND_COUNT } LeaseKind;

static inline const char *lease_kind_name(LeaseKind kind) {
    static const char *const NAMES[] = {LEASE_KINDS(LEASE_KIND_NAME)};
    return NAMES[kind];
}
