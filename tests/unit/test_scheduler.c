/* Who gets which work, on the virtual clock. */
#include <sys/param.h>

#include "coordinator/kinds/table.h"
#include "tests/unit/support/simulated_farm.h"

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
        total += join_workers(1, speed * 0.05e6)->rate;
    FarmJob *job = SUBMIT(.samples = 4096);
    assert_between(job_paths(job) / total / simulation_finish(farm, job, 100), 0.93, 1);
    assert_between((double)job->record.totals.paths / job_paths(job), 1, 1.02);
}

static double seconds_beside_cores(unsigned cores, JobPlan plan) {
    start_afresh();
    for (unsigned i = 0; i < cores; i++)
        join_workers(1, CORE)->load_seconds = i % 2 ? 5 : 0;
    join_workers(1, GPU);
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
    const SimulatedWorker *core = join_workers(4, CORE);
    join_workers(1, GPU);
    simulation_finish(farm, SUBMIT(.frames = 10), 100);
    uint64_t chunks = core->worker->devices->chunks;
    assert_between(chunks, 5, 100);
    simulation_finish(farm, SUBMIT(.samples = 256), 100);
    assert_int_equal(core->worker->devices->chunks, chunks);
}

static void short_frames_keep_a_distant_device_busy(void **state) {
    (void)state;
    farm->latency = 0.02;
    const SimulatedWorker *worker = join_workers(1, 800e6);
    double seconds = simulation_finish(farm, SUBMIT(512, 512, 64, .frames = 500), 100);
    assert_between(worker->busy_seconds / seconds, 0.95, 1);
}

static void a_brief_job_is_not_cut_into_scraps(void **state) {
    (void)state;
    const SimulatedWorker *worker = join_workers(1, GPU);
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
    const FarmDevice *device = join_workers(1, GPU)->worker->devices;
    simulation_run(farm, 100);
    assert_between(scheduler_busy_share(&farm->scheduler, device), 0, 0);
    SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 1);
    assert_between(scheduler_busy_share(&farm->scheduler, device), 0.9, 1);
}

static void a_higher_priority_takes_over_within_a_chunk(void **state) {
    (void)state;
    join_workers(4, GPU);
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
    join_workers(3, GPU);
    join_workers(3, GPU / 10);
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
        join_workers(1, GPU)->load_seconds = 2;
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
    join_workers(1, GPU)->load_seconds = 3;
    FarmJob *jobs[] = {SUBMIT(.frames = ENDLESS, .scene = "a"), SUBMIT(.frames = ENDLESS, .scene = "b")};
    simulation_run(farm, 600);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_between((double)jobs[i]->record.totals.paths / (600 * GPU), 0.4, 0.5);
}

static void a_long_queue_ends_job_by_job_and_holds_up_nobody_else(void **state) {
    (void)state;
    join_workers(4, GPU);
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
    join_workers(12, GPU);
    assert_between(simulation_finish(farm, SUBMIT(.priority = 10), 10), 0, 1);
    assert_reason(job, "needs tag a100; none of 12 workers has it");
    const SimulatedWorker *tagged = simulation_join(farm, (WorkerPlan){GPU, .tag = "a100"});
    assert_between(simulation_finish(farm, job, 10), 4, 5);
    assert_int_equal(tagged->worker->devices->paths, job_paths(job));
}

static void a_job_keeps_to_one_renderer_until_it_is_retried(void **state) {
    (void)state;
    SimulatedWorker *old = join_workers(1, GPU);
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
    SimulatedWorker *hung = join_workers(1, 0);
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 2);
    simulation_leave(farm, hung);
    simulation_join(farm, (WorkerPlan){GPU, .renderer = "2"});
    assert_between(simulation_finish(farm, job, 10), 0, 5);
}

static void a_small_frame_is_one_chunk(void **state) {
    (void)state;
    join_workers(1, GPU);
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
    join_workers(1, GPU);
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
        join_workers(1, GPU / i / i);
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
        join_workers(1, 4e6 * i)->load_seconds = 3;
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

static void a_job_waits_for_a_worker_that_offers_its_kind(void **state) {
    (void)state;
    FarmWorker *worker = join_workers(1, GPU)->worker;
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
    join_workers(2, GPU)->rate = 0;
    FarmJob *job = SUBMIT(.samples = 256);
    assert_true(isinf(simulation_finish(farm, job, 10)));
    assert_int_equal(farm->scheduler.duplicated, 0);
    render.may_duplicate = true;
    assert_between(simulation_finish(farm, job, 5), 0, 5);
}

static void leases_on_a_host_are_limited_and_go_back_when_it_leaves(void **state) {
    (void)state;
    join_workers(1, GPU);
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
        TEST(a_lone_worker_does_not_spend_its_time_changing_scenes),
        TEST(a_long_queue_ends_job_by_job_and_holds_up_nobody_else),
        TEST(tags_decide_where_a_job_runs),
        TEST(a_job_keeps_to_one_renderer_until_it_is_retried),
        TEST(a_renderer_that_gave_nothing_does_not_bind_the_job),
        TEST(a_small_frame_is_one_chunk),
        TEST(pausing_and_draining_lose_nothing_that_is_stored),
        TEST(refining_renders_only_the_new_samples),
        TEST(frames_finish_roughly_in_order),
        TEST(the_time_left_is_within_a_fifth_from_a_fifth_of_the_way),
        TEST(a_job_waits_for_a_worker_that_offers_its_kind),
        TEST(a_kind_can_forbid_duplicates),
        TEST(leases_on_a_host_are_limited_and_go_back_when_it_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
