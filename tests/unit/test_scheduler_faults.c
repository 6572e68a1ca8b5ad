/* The scheduler where devices are full, slow or broken, on the virtual clock. */
#include "tests/unit/support/simulated_farm.h"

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
    SimulatedWorker *workers[] = {join_workers(1, GPU), join_workers(1, GPU), join_workers(1, GPU)};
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
        join_workers(1, GPU)->fault = RELEASE_NO_ROOM;
    FarmJob *job = SUBMIT(0);
    assert_between(simulation_finish(farm, job, 100), 29, 32);
    assert_int_equal(job->record.state, JOB_FAILED);
    assert_reason(job, "the simulated fault");
}

static void a_hung_device_is_worked_around_and_then_set_aside(void **state) {
    (void)state;
    join_workers(1, GPU);
    SimulatedWorker *hung = join_workers(1, GPU);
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
    join_workers(200, CORE);
    SUBMIT(.frames = ENDLESS);
    simulation_run(farm, 5);
    for (size_t i = 0; i < farm->workers.count / 2; i++)
        farm->workers.items[i]->rate = 0;
    simulation_run(farm, 6);
    assert_between(farm->scheduler.duplicated, 1, 3 / TICK_SECONDS);
}

static void a_slow_load_is_not_a_hang(void **state) {
    (void)state;
    SimulatedWorker *slow = join_workers(1, GPU);
    slow->load_seconds = 600;
    FarmJob *job = SUBMIT(0);
    simulation_run(farm, 300);
    assert_reason(job, "is loading the scene");
    assert_between(simulation_finish(farm, job, 400), 300, 305);
    assert_null(slow->worker->devices->error);
}

static void a_job_that_keeps_stalling_the_only_device_fails(void **state) {
    (void)state;
    join_workers(1, 0);
    FarmJob *job = SUBMIT(0);
    assert_between(simulation_finish(farm, job, 1000), 90, 120);
    assert_reason(job, "stopped making progress");
}

static void a_slow_load_lets_other_jobs_have_the_device(void **state) {
    (void)state;
    SimulatedWorker *worker = join_workers(1, GPU);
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
    SimulatedWorker *workers[] = {join_workers(1, GPU), join_workers(1, GPU), join_workers(1, GPU)};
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
    SimulatedWorker *worker = join_workers(1, GPU);
    FarmJob *bad = SUBMIT(.priority = 90);
    worker->fault = RELEASE_DEVICE;
    worker->faulty_job = bad->record.id;
    assert_between(simulation_finish(farm, SUBMIT(.priority = 10), 100), 4, 12);
    assert_int_equal(bad->record.state, JOB_FAILED);
}

static void a_slow_disk_bounds_the_backlog_and_is_named(void **state) {
    (void)state;
    farm->commit_seconds = 10;
    join_workers(8, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 8);
    assert_between((double)farm->scheduler.backlog_bytes, BYTE_BUDGET / 2, BYTE_BUDGET * 1.1);
    assert_reason(job, "limited by the coordinator's disk");
}

static void a_slow_link_is_named(void **state) {
    (void)state;
    farm->link_rate = 10e6;
    join_workers(2, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 60);
    assert_reason(job, "network link");
}

/* A worker's word that it is idle waits behind its results. */
static void a_slow_link_stays_named_between_reports(void **state) {
    (void)state;
    farm->link_rate = 10e6;
    join_workers(1, GPU);
    FarmJob *job = SUBMIT(.samples = 16, .frames = ENDLESS);
    simulation_run(farm, 30);
    farm->next_report = INFINITY;
    simulation_run(farm, 15);
    assert_reason(job, "limited by the network link to worker");
}

static void a_slow_host_is_not_taken_for_a_slow_link(void **state) {
    (void)state;
    join_workers(1, GPU)->hidden_share = 0.7;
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
                join_workers(1, pow(10, 6 + 2.5 * erand48(seed)));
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

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_scene_waits_for_a_device_that_it_fits),
        TEST(a_scene_too_large_for_one_host_is_tried_on_others_with_the_same_device),
        TEST(a_full_device_is_tried_again_each_minute_and_fails_no_job),
        TEST(a_closed_farm_waits_half_a_minute_for_room),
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
