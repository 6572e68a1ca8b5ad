#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kernels/launch.h"
#include "worker/render/pool_size.h"

#define GIB (1ULL << 30)

enum { BATCHES_AHEAD = 4 };

static const DeviceShape GPU = {.group_size = 128};

static PoolSize gpu_with(uint32_t compute_units, uint64_t memory, bool shares_host_memory) {
    return pool_size_initial(&(DeviceInfo){.compute_units = compute_units,
                                           .memory = memory,
                                           .largest_buffer = memory / 4,
                                           .shares_host_memory = shares_host_memory},
                             GPU);
}

/* Runs full batches, some ahead as the renderer does. Returns the seconds of the longest. */
static double run(PoolSize *size, double seconds_per_path, int batches) {
    uint32_t limits[BATCHES_AHEAD];
    double sent[BATCHES_AHEAD] = {0}, now = 0, longest = 0;
    for (int i = 0; i < BATCHES_AHEAD; i++)
        limits[i] = size->limit;
    for (int batch = 0; batch < batches; batch++) {
        int i = batch % BATCHES_AHEAD;
        double seconds = 1e-4 + limits[i] * seconds_per_path;
        now += seconds;
        longest = seconds > longest ? seconds : longest;
        pool_size_adapt(size, &(BatchTiming){limits[i], true, seconds, now - sent[i]});
        limits[i] = size->limit;
        sent[i] = now;
    }
    return longest;
}

static void compute_units_play_no_part(void **state) {
    (void)state;
    PoolSize cores = gpu_with(32, 16 * GIB, false), units = gpu_with(512, 16 * GIB, false);
    assert_memory_equal(&cores, &units, sizeof cores);
}

static void a_pool_leaves_most_of_the_memory_to_scenes(void **state) {
    (void)state;
    assert_in_range((uint64_t)gpu_with(8, 2 * GIB, false).max_paths * STATE_BYTES, GIB / 8, GIB / 4);
    assert_in_range((uint64_t)gpu_with(96, 16 * GIB, true).max_paths * STATE_BYTES, GIB / 4, GIB / 2);
}

static void a_fast_gpu_has_its_whole_pool_after_one_batch(void **state) {
    (void)state;
    PoolSize size = gpu_with(132, 80 * GIB, false);
    run(&size, 2e-9, 1);
    assert_int_equal(size.limit, 132 * 65536);
    assert_int_equal(pool_size_groups(&size, GPU), 132 * 16);
    run(&size, 1e-8, 100);
    assert_int_equal(size.limit, 132 * 65536);
}

static void a_slow_gpu_never_runs_a_long_batch(void **state) {
    (void)state;
    PoolSize size = gpu_with(512, 16 * GIB, false);
    assert_true(run(&size, 5e-7, 100) < 0.25);
    assert_true(size.limit > size.min_paths);
}

static void the_limit_follows_a_scene_that_turns_slower_and_back(void **state) {
    (void)state;
    PoolSize size = gpu_with(512, 16 * GIB, false);
    run(&size, 1e-8, 20);
    uint32_t before = size.limit;
    run(&size, 1e-6, 1);
    assert_true(run(&size, 1e-6, 20) < 0.25);
    run(&size, 1e-8, 20);
    assert_true(size.limit > before / 2);
}

static void a_busy_host_or_an_empty_pool_moves_nothing(void **state) {
    (void)state;
    PoolSize size = gpu_with(512, 16 * GIB, false);
    run(&size, 5e-7, 20);
    uint32_t before = size.limit;
    pool_size_adapt(&size, &(BatchTiming){before, .full = true, .waited = 0, .latency = 30});
    pool_size_adapt(&size, &(BatchTiming){before, .full = false, .waited = 1e-4, .latency = 1e-4});
    assert_int_equal(size.limit, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(compute_units_play_no_part),
                                       cmocka_unit_test(a_pool_leaves_most_of_the_memory_to_scenes),
                                       cmocka_unit_test(a_fast_gpu_has_its_whole_pool_after_one_batch),
                                       cmocka_unit_test(a_slow_gpu_never_runs_a_long_batch),
                                       cmocka_unit_test(the_limit_follows_a_scene_that_turns_slower_and_back),
                                       cmocka_unit_test(a_busy_host_or_an_empty_pool_moves_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
