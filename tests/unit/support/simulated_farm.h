/* A farm on the virtual clock for each test of the scheduler, and what those tests assert. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <math.h>

#include "tests/bench/support/simulation.h"

/* Paths a second. */
#define GPU 500e6
#define CORE 0.5e6

#define ENDLESS 100000 /* frames */

#define assert_between(value, min, max)                                                      \
    do {                                                                                     \
        double seen = (value);                                                               \
        if (!(seen >= (min) && seen <= (max)))                                               \
            fail_msg("%s is %g, not from %g to %g", #value, seen, 1.0 * (min), 1.0 * (max)); \
    } while (0)

static Simulation *farm;

static inline int set_up(void **state) {
    (void)state;
    farm = simulation_new();
    return 0;
}

static inline int tear_down(void **state) {
    (void)state;
    simulation_free(farm);
    return 0;
}

static inline void start_afresh(void) {
    tear_down(NULL);
    set_up(NULL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline SimulatedWorker *join_workers(unsigned count, double rate) {
    SimulatedWorker *last = NULL;
    while (count--)
        last = simulation_join(farm, (WorkerPlan){.rate = rate});
    return last;
}

#define SUBMIT(...) simulation_submit(farm, (JobPlan){__VA_ARGS__})

static inline void control(FarmJob *job, Action action, uint32_t value) {
    assert_true(scheduler_control(&farm->scheduler, job, action, value, &(Error){0}));
}

static inline void assert_reason(const FarmJob *job, const char *part) {
    Reason reason = scheduler_job_reason(&farm->scheduler, job);
    if (!strstr(reason.text, part))
        fail_msg("the reason is '%s'", reason.text);
}
