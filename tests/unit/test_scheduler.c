/* The scheduling rules, on the virtual clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include <cmocka.h>
#include <math.h>

#include "coordinator/kinds/table.h"
#include "tests/bench/support/simulation.h"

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

static int set_up(void **state) {
    (void)state;
    farm = simulation_new();
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    simulation_free(farm);
    return 0;
}

static SimulatedWorker *join(unsigned count, double rate) {
    SimulatedWorker *last = NULL;
    while (count--)
        last = simulation_join(farm, (WorkerPlan){.rate = rate});
    return last;
}

#define SUBMIT(...) simulation_submit(farm, (JobPlan){__VA_ARGS__})

static void control(FarmJob *job, Action action, uint32_t value) {
    assert_true(scheduler_control(&farm->scheduler, job, action, value, &(Error){0}));
}

static void assert_reason(const FarmJob *job, const char *part) {
    Reason reason = scheduler_job_reason(&farm->scheduler, job);
    if (!strstr(reason.text, part))
        fail_msg("the reason is '%s'", reason.text);
}

static double paths_in(FarmJob *job, double seconds) {
    uint64_t before = job->record.totals.paths;
    simulation_run(farm, seconds);
    return (double)(job->record.totals.paths - before);
}

static void unequal_devices_finish_a_frame_together(void **state) {
    (void)state;
    farm->latency = 0.02;
    double total = 0;
    for (int speed = 1; speed <= 100; speed++)
        total += join(1, speed * 0.05e6)->rate;
    FarmJob *job = SUBMIT(.samples = 4096);
    assert_between(job_paths(job) / total / simulation_finish(farm, job, 100), 0.93, 1);
    assert_between((double)job->record.totals.paths / job_paths(job), 1, 1.02);
}

static double seconds_beside_cores(unsigned cores, JobPlan plan) {
    tear_down(NULL);
    set_up(NULL);
    for (unsigned i = 0; i < cores; i++)
        join(1, CORE)->load_seconds = i % 2 ? 5 : 0;
    join(1, GPU);
    return simulation_finish(farm, simulation_submit(farm, plan), 1000);
}

static void slow_devices_never_hold_a_fast_one_back(void **state) {
    (void)state;
    const JobPlan plans[] = {{.samples = 256}, {.samples = 4096}, {512, 512, 64, .frames = 200}};
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        assert_between(seconds_beside_cores(14, plans[i]) / seconds_beside_cores(0, plans[i]), 0.9, 1.02);
}

static void a_few_cores_beside_a_gpu_help_only_with_long_jobs(void **state) {
    (void)state;
    const SimulatedWorker *core = join(4, CORE);
    join(1, GPU);
    simulation_finish(farm, SUBMIT(.frames = 10), 100);
    uint64_t chunks = core->worker->devices->chunks;
    assert_between(chunks, 5, 100);
    simulation_finish(farm, SUBMIT(.samples = 256), 100);
    assert_int_equal(core->worker->devices->chunks, chunks);
}

static void short_frames_keep_a_distant_device_busy(void **state) {
    (void)state;
    farm->latency = 0.02;
    const SimulatedWorker *worker = join(1, 800e6);
    double seconds = simulation_finish(farm, SUBMIT(512, 512, 64, .frames = 500), 100);
    assert_between(worker->busy_seconds / seconds, 0.95, 1);
}

static void a_brief_job_is_not_cut_into_scraps(void **state) {
    (void)state;
    const SimulatedWorker *worker = join(1, GPU);
    simulation_finish(farm, SUBMIT(0), 100);
    FarmJob *job = SUBMIT(1280, 720, .samples = 1024);
    uint32_t least = UINT32_MAX;
    for (; work_pool_progress(&job->pool) < 0.9; simulation_run(farm, 0.001))
        if (worker->queue.count && worker->queue.items[0].chunk.range.first_sample)
            least = MIN(least, worker->queue.items[0].chunk.range.block_count);
    assert_between(least * BLOCK_PIXELS * 1008 / GPU, 0.015, 0.1);
}

static void a_device_reads_as_busy_from_the_start_of_a_job(void **state) {
    (void)state;
    const FarmDevice *device = join(1, GPU)->worker->devices;
    simulation_run(farm, 100);
    assert_between(scheduler_busy_share(&farm->scheduler, device), 0, 0);
    SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 1);
    assert_between(scheduler_busy_share(&farm->scheduler, device), 0.9, 1);
}

static void a_higher_priority_takes_over_within_a_chunk(void **state) {
    (void)state;
    join(4, GPU);
    FarmJob *low = SUBMIT(.frames = ENDLESS, .priority = 50);
    simulation_run(farm, 10.3);
    FarmJob *high = SUBMIT(.frames = ENDLESS, .priority = 51);
    simulation_run(farm, 1.2);
    assert_between(paths_in(low, 20), 0, 0);
    assert_reason(low, "behind job 2, of priority 51");
    control(low, ACTION_PRIORITY, 52);
    simulation_run(farm, 1.2);
    assert_between(paths_in(high, 20), 0, 0);
}

static void time_is_shared_by_submitter_and_then_by_job(void **state) {
    (void)state;
    join(3, GPU);
    join(3, GPU / 10);
    FarmJob *jobs[] = {SUBMIT(.frames = ENDLESS, .submitter = "a", .scene = "1"),
                       SUBMIT(.frames = ENDLESS, .submitter = "a", .scene = "2"),
                       SUBMIT(.frames = ENDLESS, .submitter = "a", .scene = "3"), NULL};
    simulation_run(farm, 200);
    jobs[3] = SUBMIT(.frames = ENDLESS, .submitter = "b", .scene = "4");
    double before[4];
    for (int i = 0; i < 4; i++)
        before[i] = (double)jobs[i]->record.totals.paths;
    simulation_run(farm, 200);
    for (int i = 0; i < 4; i++) {
        double share = ((double)jobs[i]->record.totals.paths - before[i]) / (3.3 * GPU * 200);
        double fair = i == 3 ? 1 / 2.0 : 1 / 6.0;
        assert_between(share / fair, 0.85, 1.15);
    }
}

static void workers_keep_to_their_scene_and_starve_nobody(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++)
        join(1, GPU)->load_seconds = 2;
    FarmJob *first = SUBMIT(.frames = ENDLESS, .scene = "1");
    simulation_run(farm, 20);
    FarmJob *second = SUBMIT(.frames = ENDLESS, .scene = "2");
    assert_between(paths_in(second, 15), GPU, INFINITY);
    assert_between(paths_in(first, 200) / (8 * GPU * 200), 0.42, 0.55);
    unsigned loads = 0;
    for (size_t i = 0; i < farm->workers.count; i++)
        loads += farm->workers.items[i]->scene_loads;
    assert_between(loads, 8, 32); /* in some 1,700 chunks */
}

static void a_lone_worker_does_not_spend_its_time_changing_scenes(void **state) {
    (void)state;
    join(1, GPU)->load_seconds = 3;
    FarmJob *jobs[] = {SUBMIT(.frames = ENDLESS, .scene = "a"), SUBMIT(.frames = ENDLESS, .scene = "b")};
    simulation_run(farm, 600);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_between((double)jobs[i]->record.totals.paths / (600 * GPU), 0.4, 0.5);
}

static void a_long_queue_ends_job_by_job_and_holds_up_nobody_else(void **state) {
    (void)state;
    join(4, GPU);
    for (int i = 0; i < 40; i++)
        SUBMIT(.tag = "missing");
    FarmJob *first = SUBMIT(0), *last = NULL;
    for (int i = 0; i < 500; i++)
        last = SUBMIT(0);
    assert_between(simulation_finish(farm, SUBMIT(.submitter = "other"), 60), 0, 4);
    assert_between(simulation_finish(farm, first, 600), 0, 60);
    assert_reason(last, "waiting for its turn");
    assert_null(last->pool.open);
    control(last, ACTION_PRIORITY, 1);
    assert_between(simulation_finish(farm, last, 60), 0, 3);
}

static void tags_decide_where_a_job_runs(void **state) {
    (void)state;
    FarmJob *job = SUBMIT(.tag = "a100", .priority = 90);
    assert_reason(job, "no worker is connected");
    join(12, GPU);
    assert_between(simulation_finish(farm, SUBMIT(.priority = 10), 10), 0, 1);
    assert_reason(job, "needs tag a100; none of 12 workers has it");
    const SimulatedWorker *tagged = simulation_join(farm, (WorkerPlan){GPU, .tag = "a100"});
    assert_between(simulation_finish(farm, job, 10), 4, 5);
    assert_int_equal(tagged->worker->devices->paths, job_paths(job));
}

static void a_scene_waits_for_a_device_that_it_fits(void **state) {
    (void)state;
    simulation_join(farm, (WorkerPlan){GPU, .memory = 8})->fault = RELEASE_TOO_LARGE;
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 5);
    assert_reason(job, "fits no device: the simulated fault");
    const SimulatedWorker *as_small = simulation_join(farm, (WorkerPlan){GPU, .memory = 8});
    simulation_join(farm, (WorkerPlan){GPU, .memory = 16});
    assert_between(simulation_finish(farm, job, 10), 4, 5);
    assert_int_equal(as_small->steps, 0);
}

static void a_scene_too_large_for_one_host_is_tried_on_others_with_the_same_device(void **state) {
    (void)state;
    SimulatedWorker *small = simulation_join(farm, (WorkerPlan){GPU, .name = "small", .memory = 8});
    FarmJob *job = SUBMIT(.priority = 90);
    small->fault = RELEASE_HOST_TOO_SMALL;
    small->faulty_job = job->record.id;
    assert_between(simulation_finish(farm, SUBMIT(.priority = 10), 10), 4, 5);
    assert_reason(job, "fits no worker: small: the simulated fault");
    simulation_join(farm, (WorkerPlan){GPU, .memory = 8});
    assert_between(simulation_finish(farm, job, 10), 4, 5);
    assert_null(small->worker->devices->refusals);
}

static void a_full_device_is_tried_again_each_minute_and_fails_no_job(void **state) {
    (void)state;
    SimulatedWorker *workers[] = {join(1, GPU), join(1, GPU), join(1, GPU)};
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        workers[i]->fault = RELEASE_NO_ROOM;
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 610);
    assert_reason(job, "will be tried again: worker: the simulated fault");
    assert_between(workers[0]->worker->devices->refusals->tries, 10, 16);
    workers[0]->fault = RELEASE_RETURNED;
    assert_between(simulation_finish(farm, job, 100), 4, 65);
}

static void a_closed_farm_waits_half_a_minute_for_room(void **state) {
    (void)state;
    farm->scheduler.closed = true;
    for (int i = 0; i < 2; i++)
        join(1, GPU)->fault = RELEASE_NO_ROOM;
    FarmJob *job = SUBMIT(0);
    assert_between(simulation_finish(farm, job, 100), 29, 32);
    assert_int_equal(job->record.state, JOB_FAILED);
    assert_reason(job, "the simulated fault");
}

static void a_job_keeps_to_one_renderer_until_it_is_retried(void **state) {
    (void)state;
    SimulatedWorker *old = join(1, GPU);
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 2);
    simulation_leave(farm, old);
    simulation_join(farm, (WorkerPlan){GPU, .renderer = "2"});
    assert_between(paths_in(job, 10), 0, 0);
    assert_reason(job, "needs renderer 1");
    control(job, ACTION_RETRY, 0);
    assert_between(simulation_finish(farm, job, 10), job_paths(job) / GPU, 5);
}

static void a_renderer_that_gave_nothing_does_not_bind_the_job(void **state) {
    (void)state;
    SimulatedWorker *hung = join(1, 0);
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 2);
    simulation_leave(farm, hung);
    simulation_join(farm, (WorkerPlan){GPU, .renderer = "2"});
    assert_between(simulation_finish(farm, job, 10), 0, 5);
}

static void a_small_frame_is_one_chunk(void **state) {
    (void)state;
    join(1, GPU);
    simulation_finish(farm, SUBMIT(.width = 512, .height = 512, .samples = 64, .frames = 1000), 60);
    assert_between(farm->scheduler.chunks, 1000, 1020);
}

static void pausing_and_draining_lose_nothing_that_is_stored(void **state) {
    (void)state;
    const SimulatedWorker *worker = simulation_join(farm, (WorkerPlan){GPU, .name = "one"});
    FarmJob *job = SUBMIT(.frames = 4);
    simulation_run(farm, 5);
    control(job, ACTION_PAUSE, 0);
    assert_between(paths_in(job, 5), 0, 0);
    assert_int_equal(worker->queue.count, 0);
    control(job, ACTION_RESUME, 0);
    simulation_run(farm, 2);
    assert_true(scheduler_drain(&farm->scheduler, "one", true));
    assert_between(paths_in(job, 5), 1, 3 * GPU);
    assert_reason(job, "drained");
    assert_true(scheduler_drain(&farm->scheduler, "one", false));
    simulation_finish(farm, job, 30);
    assert_int_equal(job->record.totals.paths, job_paths(job));
}

static void refining_renders_only_the_new_samples(void **state) {
    (void)state;
    join(1, GPU);
    FarmJob *job = SUBMIT(.samples = 100, .frames = 3);
    assert_false(scheduler_control(&farm->scheduler, job, ACTION_REFINE, 1500, &(Error){0}));
    simulation_finish(farm, job, 30);
    control(job, ACTION_REFINE, 1500);
    assert_between(work_pool_progress(&job->pool), 0.066, 0.067);
    simulation_finish(farm, job, 30);
    assert_int_equal(job->record.totals.paths, 3ULL * 1920 * 1080 * 1500);
}

static void frames_finish_roughly_in_order(void **state) {
    (void)state;
    for (int i = 1; i <= 10; i++)
        join(1, GPU / i / i);
    FarmJob *job = SUBMIT(.frames = 60);
    while (job->record.state != JOB_DONE) {
        simulation_run(farm, 0.1);
        const RunSet *done = &job->pool.done;
        if (done->total)
            assert_between(run_end(done->runs.items[done->runs.count - 1]) - done->total, 0, 2);
    }
}

static double sky_and_floor(double place) {
    return place < 0.4 ? 0.1 : 1.6;
}

static void the_time_left_is_within_a_fifth_from_a_fifth_of_the_way(void **state) {
    (void)state;
    farm->cost = sky_and_floor;
    for (int i = 1; i <= 4; i++)
        join(1, 4e6 * i)->load_seconds = 3;
    FarmJob *job = SUBMIT(0);
    ARRAY(double) times = {0}, estimates = {0};
    for (; job->record.state != JOB_DONE; simulation_run(farm, 0.25)) {
        if (work_pool_progress(&job->pool) >= 0.2) {
            ARRAY_PUSH(&times, farm->scheduler.now);
            ARRAY_PUSH(&estimates, scheduler_time_left(&farm->scheduler, job));
        }
    }
    assert_between(times.count, 100, INFINITY);
    for (size_t i = 0; i < times.count && farm->scheduler.now - times.items[i] > 5; i++)
        assert_between(estimates.items[i] / (farm->scheduler.now - times.items[i]), 0.8, 1.2);
    free(times.items);
    free(estimates.items);
}

static void a_hung_device_is_worked_around_and_then_set_aside(void **state) {
    (void)state;
    join(1, GPU);
    SimulatedWorker *hung = join(1, GPU);
    FarmJob *job = SUBMIT(.frames = 2);
    simulation_run(farm, 1);
    hung->rate = 0;
    assert_between(simulation_finish(farm, job, 100), 6, 9);
    SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 60);
    assert_non_null(hung->worker->devices->error);
    assert_string_equal(hung->worker->devices->error, "it has stopped making progress");
}

static void many_stragglers_are_duplicated_one_a_tick(void **state) {
    (void)state;
    join(200, CORE);
    SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 5);
    for (size_t i = 0; i < farm->workers.count / 2; i++)
        farm->workers.items[i]->rate = 0;
    simulation_run(farm, 6);
    assert_between(farm->scheduler.duplicated, 1, 3 / TICK_SECONDS);
}

static void a_slow_load_is_not_a_hang(void **state) {
    (void)state;
    SimulatedWorker *slow = join(1, GPU);
    slow->load_seconds = 600;
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 300);
    assert_reason(job, "is loading the scene");
    assert_between(simulation_finish(farm, job, 400), 300, 305);
    assert_null(slow->worker->devices->error);
}

static void a_job_that_keeps_stalling_the_only_device_fails(void **state) {
    (void)state;
    join(1, 0);
    FarmJob *job = SUBMIT(0);
    assert_between(simulation_finish(farm, job, 1000), 90, 120);
    assert_reason(job, "stopped making progress");
}

static void a_slow_load_lets_other_jobs_have_the_device(void **state) {
    (void)state;
    SimulatedWorker *worker = join(1, GPU);
    worker->load_seconds = 600;
    SUBMIT(.priority = 90, .scene = "slow");
    const FarmJob *other = SUBMIT(.priority = 10);
    simulation_run(farm, 9);
    assert_null(other->leases);
    simulation_run(farm, 3);
    assert_non_null(other->leases);
    assert_int_equal(worker->queue.count, 4);
}

static void a_bad_worker_is_set_aside_and_a_bad_job_fails(void **state) {
    (void)state;
    SimulatedWorker *workers[] = {join(1, GPU), join(1, GPU), join(1, GPU)};
    workers[0]->fault = RELEASE_DEVICE;
    FarmJob *job = SUBMIT(.frames = 20);
    simulation_finish(farm, job, 100);
    assert_int_equal(job->record.state, JOB_DONE);
    assert_between(workers[0]->steps, 2, 12);

    workers[1]->fault = workers[2]->fault = RELEASE_DEVICE;
    job = SUBMIT(0);
    assert_between(simulation_finish(farm, job, 100), 0, 60);
    assert_reason(job, "the simulated fault");
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        workers[i]->fault = RELEASE_RETURNED;
    assert_between(simulation_finish(farm, SUBMIT(0), 100), 1.4, 2.3);
}

static void a_bad_job_does_not_block_the_only_worker(void **state) {
    (void)state;
    SimulatedWorker *worker = join(1, GPU);
    FarmJob *bad = SUBMIT(.priority = 90);
    worker->fault = RELEASE_DEVICE;
    worker->faulty_job = bad->record.id;
    assert_between(simulation_finish(farm, SUBMIT(.priority = 10), 100), 4, 12);
    assert_int_equal(bad->record.state, JOB_FAILED);
}

static void a_slow_disk_bounds_the_backlog_and_is_named(void **state) {
    (void)state;
    farm->commit_seconds = 10;
    join(8, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 8);
    assert_between((double)farm->scheduler.backlog_bytes, BYTE_BUDGET / 2, BYTE_BUDGET * 1.1);
    assert_reason(job, "limited by the coordinator's disk");
}

static void a_slow_link_is_named(void **state) {
    (void)state;
    farm->link_rate = 10e6;
    join(2, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 60);
    assert_reason(job, "network link");
}

/* A worker's word that it is idle waits behind its results. */
static void a_slow_link_stays_named_between_reports(void **state) {
    (void)state;
    farm->link_rate = 10e6;
    join(1, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 30);
    farm->next_report = INFINITY;
    simulation_run(farm, 15);
    assert_reason(job, "limited by the network link to worker");
}

static void a_slow_host_is_not_taken_for_a_slow_link(void **state) {
    (void)state;
    join(1, GPU)->hidden_share = 0.7;
    FarmJob *job = SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 60);
    assert_string_equal(scheduler_job_reason(&farm->scheduler, job).text, "");
}

/* Workers come and go, and the job is paused, at random. */
static void no_block_is_ever_lost(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 20; round++) {
        FarmJob *job = SUBMIT(333, 211, 1100, .frames = 10);
        for (int event = 0; event < 10000 && job->record.state != JOB_DONE; event++) {
            double choice = erand48(seed);
            if (choice < 0.3 && farm->scheduler.device_count < 6)
                join(1, pow(10, 6 + 2.5 * erand48(seed)));
            else if (choice < 0.9 && farm->scheduler.workers && erand48(seed) < 0.4)
                simulation_leave(farm, farm->scheduler.workers->context);
            else
                control(job, choice > 0.95 ? ACTION_PAUSE : ACTION_RESUME, 0);
            simulation_run(farm, erand48(seed) * 0.3);
        }
        assert_int_equal(job->record.state, JOB_DONE);
        assert_int_equal(job->pool.unstored_work + job->pool.unleased_work, 0);
        assert_int_equal(farm->scheduler.lease_count + farm->scheduler.leased_bytes, 0);
    }
}

static void a_job_waits_for_a_worker_that_offers_its_kind(void **state) {
    (void)state;
    FarmWorker *worker = join(1, GPU)->worker;
    worker->kinds[LEASE_RENDER].offered = false;
    FarmJob *job = SUBMIT(.samples = 16);
    simulation_run(farm, 1);
    assert_int_equal(job->record.state, JOB_QUEUED);
    assert_reason(job, "offers to render");
    worker->kinds[LEASE_RENDER].offered = true;
    assert_between(simulation_finish(farm, job, 5), 0, 5);
}

static void a_kind_can_forbid_duplicates(void **state) {
    (void)state;
    static LeaseRules render;
    static const LeaseRules *rules[LEASE_KIND_COUNT];
    memcpy(rules, LEASE_RULES, sizeof rules);
    render = *LEASE_RULES[LEASE_RENDER];
    render.may_duplicate = false;
    rules[LEASE_RENDER] = &render;
    farm->scheduler.rules = rules;
    join(2, GPU)->rate = 0;
    FarmJob *job = SUBMIT(.samples = 256);
    assert_true(isinf(simulation_finish(farm, job, 10)));
    assert_int_equal(farm->scheduler.duplicated, 0);
    render.may_duplicate = true;
    assert_between(simulation_finish(farm, job, 5), 0, 5);
}

static void leases_on_a_host_are_limited_and_go_back_when_it_leaves(void **state) {
    (void)state;
    join(1, GPU);
    FarmJob *job = SUBMIT(.width = 64, .height = 64, .samples = 16, .frames = 5);
    job->description->settings.denoise = true;
    simulation_run(farm, 1);
    assert_int_equal(job->record.state, JOB_QUEUED);
    assert_reason(job, "Open Image Denoise");

    SimulatedWorker *stalled = simulation_join(farm, (WorkerPlan){.renderer = "another"});
    stalled->worker->kinds[LEASE_DENOISE].offered = true;
    simulation_run(farm, 2);
    assert_int_equal(job->pool.raw.total, 5);
    assert_int_equal(job->host_leases, LEASE_RULES[LEASE_DENOISE]->max_per_worker);
    assert_int_equal(stalled->worker->devices->queue_length, 0);
    assert_reason(job, "worker is denoising");

    simulation_leave(farm, stalled);
    assert_int_equal(job->pool.to_finish.total, 5);
    assert_reason(job, "Open Image Denoise");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unequal_devices_finish_a_frame_together),
        TEST(slow_devices_never_hold_a_fast_one_back),
        TEST(a_few_cores_beside_a_gpu_help_only_with_long_jobs),
        TEST(short_frames_keep_a_distant_device_busy),
        TEST(a_brief_job_is_not_cut_into_scraps),
        TEST(a_device_reads_as_busy_from_the_start_of_a_job),
        TEST(a_higher_priority_takes_over_within_a_chunk),
        TEST(time_is_shared_by_submitter_and_then_by_job),
        TEST(workers_keep_to_their_scene_and_starve_nobody),
        TEST(a_long_queue_ends_job_by_job_and_holds_up_nobody_else),
        TEST(a_lone_worker_does_not_spend_its_time_changing_scenes),
        TEST(tags_decide_where_a_job_runs),
        TEST(a_scene_waits_for_a_device_that_it_fits),
        TEST(a_scene_too_large_for_one_host_is_tried_on_others_with_the_same_device),
        TEST(a_full_device_is_tried_again_each_minute_and_fails_no_job),
        TEST(a_closed_farm_waits_half_a_minute_for_room),
        TEST(a_job_keeps_to_one_renderer_until_it_is_retried),
        TEST(a_renderer_that_gave_nothing_does_not_bind_the_job),
        TEST(a_small_frame_is_one_chunk),
        TEST(pausing_and_draining_lose_nothing_that_is_stored),
        TEST(refining_renders_only_the_new_samples),
        TEST(frames_finish_roughly_in_order),
        TEST(the_time_left_is_within_a_fifth_from_a_fifth_of_the_way),
        TEST(a_hung_device_is_worked_around_and_then_set_aside),
        TEST(many_stragglers_are_duplicated_one_a_tick),
        TEST(a_slow_load_is_not_a_hang),
        TEST(a_job_that_keeps_stalling_the_only_device_fails),
        TEST(a_slow_load_lets_other_jobs_have_the_device),
        TEST(a_bad_worker_is_set_aside_and_a_bad_job_fails),
        TEST(a_bad_job_does_not_block_the_only_worker),
        TEST(a_slow_disk_bounds_the_backlog_and_is_named),
        TEST(a_slow_link_is_named),
        TEST(a_slow_link_stays_named_between_reports),
        TEST(a_slow_host_is_not_taken_for_a_slow_link),
        TEST(no_block_is_ever_lost),
        TEST(a_job_waits_for_a_worker_that_offers_its_kind),
        TEST(a_kind_can_forbid_duplicates),
        TEST(leases_on_a_host_are_limited_and_go_back_when_it_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
