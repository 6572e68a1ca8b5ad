/* The scheduling of Blender's leases, on the virtual clock. */
#include "tests/unit/support/simulated_farm.h"

/* Paths a second, at which a frame of 1080p and 1,024 samples takes a minute. */
#define RATE (1920.0 * 1080 * 1024 / 60)

static SimulatedWorker *join_with(double rate, BlenderOffer blender) {
    SimulatedWorker *worker = simulation_join(farm, (WorkerPlan){rate, .blenders = {blender}});
    worker->load_seconds = 0.5;
    worker->call_seconds = 0.1;
    return worker;
}

static SimulatedWorker *join(unsigned count, double rate) {
    SimulatedWorker *last = NULL;
    while (count--)
        last = join_with(rate, (BlenderOffer){"5.2.1", .cycles = true});
    return last;
}

#define SUBMIT_BLEND(...) simulation_submit(farm, (JobPlan){.engine = ENGINE_CYCLES, __VA_ARGS__})

static uint64_t chunks_of(const SimulatedWorker *worker) {
    return worker->worker->devices->chunks;
}

/* Each of these costs 1 on average. */
static double sky_over_floor(double place) {
    return place < 0.4 ? 0.25 : 1.5;
}

static double floor_over_sky(double place) {
    return sky_over_floor(1 - place);
}

static double subject_in_the_middle(double place) {
    return 1 - 0.8 * cos(2 * M_PI * place);
}

/* Against one worker that loads the scene and renders it in one call. */
static double efficiency_of_still(double (*cost)(double), double minutes, double load, double call) {
    start_afresh();
    farm->cost = cost;
    for (int i = 0; i < 8; i++) {
        SimulatedWorker *worker = join(1, RATE);
        worker->load_seconds = load;
        worker->call_seconds = call;
    }
    FarmJob *job =
        SUBMIT_BLEND(.samples = (uint32_t)(1024 * minutes), .may_split = true, .needs_finishing = true);
    return (load + call + 60 * minutes) / (8 * simulation_finish(farm, job, 1000));
}

static void a_still_uses_eight_workers_well(void **state) {
    (void)state;
    double (*const costs[])(double) = {NULL, sky_over_floor, floor_over_sky, subject_in_the_middle};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        assert_between(efficiency_of_still(costs[i], 1, 0.3, 0.1), 0.85, 1);
        assert_between(efficiency_of_still(costs[i], 10, 3, 1), 0.85, 1);
        assert_between(efficiency_of_still(costs[i], 10, 0.3, 0.1), 0.9, 1);
    }
}

/* Each band then costs two rows of pixels more. */
static void an_adaptive_still_is_cut_into_few_bands(void **state) {
    (void)state;
    double (*const costs[])(double) = {NULL, sky_over_floor, floor_over_sky, subject_in_the_middle};
    uint64_t bands = 0;
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        start_afresh();
        farm->cost = costs[i];
        join(8, RATE);
        FarmJob *job = SUBMIT_BLEND(.samples = 8192, .may_split = true, .noise_threshold = 0.01);
        assert_between(60 / simulation_finish(farm, job, 1000), 0.88, 1);
        bands += farm->scheduler.chunks;
    }
    assert_in_range(bands / COUNT_OF(costs), 8, 36);
}

static void costly_calls_are_few(void **state) {
    (void)state;
    assert_between(efficiency_of_still(NULL, 1, 0, 3), 0.4, 1);
    assert_between((double)farm->scheduler.chunks, 8, 20);
}

static void unequal_devices_share_a_still(void **state) {
    (void)state;
    join(4, RATE / 10);
    join(2, RATE * 2);
    join(2, RATE * 6);
    FarmJob *job = SUBMIT_BLEND(.samples = 20480, .may_split = true);
    assert_between(1200 / 16.4 / simulation_finish(farm, job, 1000), 0.8, 1);
}

static void a_lone_worker_renders_whole_frames_without_a_pause(void **state) {
    (void)state;
    farm->latency = 0.02;
    const SimulatedWorker *worker = join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.samples = 4, .frames = 100, .may_split = true, .needs_finishing = true);
    assert_between(simulation_finish(farm, job, 100) / (0.5 + 100 * (0.1 + 60.0 / 256)), 1, 1.03);
    assert_int_equal(chunks_of(worker), 100);
    assert_int_equal(worker->scene_loads, 1);
}

static void only_the_tail_of_an_animation_is_cut_into_bands(void **state) {
    (void)state;
    join(8, RATE);
    FarmJob *even = SUBMIT_BLEND(.frames = 16, .may_split = true, .needs_finishing = true);
    assert_between(simulation_finish(farm, even, 1000), 120, 125);
    assert_int_equal(farm->scheduler.chunks, 16);

    FarmJob *odd = SUBMIT_BLEND(.frames = 17, .may_split = true, .needs_finishing = true);
    assert_between(simulation_finish(farm, odd, 1000), 127.5, 134);
    for (uint32_t frame = 0; frame < 17; frame++)
        assert_int_equal(stored_frames_find(&odd->pool.stored, frame)->finish,
                         frame < 16 ? FINISH_AS_RAW : FINISH_ON_HOST);
}

static void a_frame_that_may_not_be_split_is_not_and_goes_to_the_faster_device(void **state) {
    (void)state;
    join(1, RATE / 5);
    const SimulatedWorker *fast = join(1, RATE * 2);
    assert_between(simulation_finish(farm, SUBMIT_BLEND(.frames = 1), 1000), 30, 36);
    assert_int_equal(farm->scheduler.chunks, 1);
    assert_int_equal(chunks_of(fast), 1);
}

static void workers_that_come_late_get_a_part_of_a_still(void **state) {
    (void)state;
    join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.samples = 10240, .may_split = true);
    for (int i = 0; i < 7; i++) {
        simulation_run(farm, 2);
        join(1, RATE);
    }
    assert_between(simulation_finish(farm, job, 1000), 65, 100);
}

static void whole_frames_of_a_large_farm_do_not_wait_for_memory(void **state) {
    (void)state;
    join(40, RATE);
    SUBMIT_BLEND(.frames = 1000);
    simulation_run(farm, 1);
    assert_int_equal(farm->scheduler.lease_count, 40);
}

static void a_long_frame_shows_its_progress_and_is_no_hang(void **state) {
    (void)state;
    SimulatedWorker *worker = join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.samples = 5120, .frames = 2);
    simulation_run(farm, 60);
    assert_between(scheduler_job_progress(&farm->scheduler, job), 0.09, 0.11);
    assert_between(scheduler_time_left(&farm->scheduler, job), 520, 560);
    assert_int_equal(farm->scheduler.lease_count, 1);
    worker->rate = 0;
    simulation_run(farm, 100);
    worker->rate = RATE;
    assert_between(simulation_finish(farm, job, 1000), 535, 545);
    assert_int_equal(worker->worker->devices->strikes, 0);
}

static void a_job_gets_only_a_blender_that_fits(void **state) {
    (void)state;
    const SimulatedWorker *plain = simulation_join(farm, (WorkerPlan){.rate = RATE});
    FarmJob *job = simulation_submit(
        farm, (JobPlan){.samples = 16, .engine = ENGINE_EEVEE, .blender = {{5, 2}, .scripts = true}});
    const struct {
        BlenderOffer offer;
        const char *reason;
    } STEPS[] = {
        {{"4.5.3", true, true, true}, "needs Blender 5.2, and no worker offers Blender"},
        {{"5.2.0", true, false, true}, "needs Blender 5.2, and no worker offers it, only 4.5.3"},
        {{"5.2.0", true, true, false}, "needs EEVEE, which works on no worker that offers Blender 5.2"},
        {{"5.2.0", false, true, true}, "scripts, which no worker that offers Blender 5.2 allows"},
    };
    const SimulatedWorker *last = NULL;
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        simulation_run(farm, 1);
        assert_reason(job, STEPS[i].reason);
        assert_int_equal(job->record.state, JOB_QUEUED);
        last = join_with(RATE, STEPS[i].offer);
    }
    assert_between(simulation_finish(farm, job, 10), 0, 10);
    assert_int_equal(chunks_of(last), 1);
    assert_int_equal(chunks_of(plain), 0);
}

static void a_job_keeps_to_the_version_that_most_workers_have(void **state) {
    (void)state;
    const SimulatedWorker *odd = join_with(RATE, (BlenderOffer){"5.2.2", .cycles = true});
    SimulatedWorker *usual[] = {join(1, RATE), join(1, RATE)};
    FarmJob *job = SUBMIT_BLEND(.samples = 16, .frames = 20);
    simulation_run(farm, 5);
    assert_string_equal(job->record.renderer.text, "5.2.1");
    simulation_leave(farm, usual[0]);
    simulation_leave(farm, usual[1]);
    simulation_run(farm, 5);
    assert_int_equal(chunks_of(odd), 0);
    assert_reason(job, "began in Blender 5.2.1, which no worker has; `sheaf retry 1`");
    assert_true(scheduler_control(&farm->scheduler, job, ACTION_RETRY, 0, &(Error){0}));
    assert_between(simulation_finish(farm, job, 30), 0, 30);
    assert_in_range(chunks_of(odd), 1, 19);
}

static void sheafs_kernels_keep_off_a_device_that_only_blender_can_use(void **state) {
    (void)state;
    BlenderOffer blender = {"5.2.1", .cycles = true};
    simulation_join(farm, (WorkerPlan){RATE, .blenders = {blender}, .blender_only = true});
    SimulatedWorker *unfit = join(1, RATE);
    scheduler_report(&farm->scheduler, unfit->worker,
                     &(ReportMessage){.devices = {&(DeviceReport){.unfit = "a wrong answer"}, 1}});
    FarmJob *own = simulation_submit(farm, (JobPlan){.samples = 16});
    assert_between(simulation_finish(farm, SUBMIT_BLEND(.samples = 16, .frames = 4), 10), 0, 10);
    assert_int_equal(chunks_of(unfit), 2);
    assert_int_equal(own->record.state, JOB_QUEUED);
    assert_reason(own, "Sheaf's kernels");
}

static void a_job_that_crashes_blender_fails_and_sets_no_device_aside(void **state) {
    (void)state;
    const unsigned counts[] = {1, 2, 80};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        start_afresh();
        for (unsigned joined = 0; joined < counts[i]; joined++) {
            SimulatedWorker *worker = join(1, RATE);
            worker->fault = RELEASE_CRASH;
            worker->faulty_job = 1;
        }
        FarmJob *job = SUBMIT_BLEND(.frames = 500, .priority = 90);
        assert_between(simulation_finish(farm, job, 60), 0, 10);
        assert_int_equal(job->record.state, JOB_FAILED);
        assert_reason(job, "Blender keeps crashing");
        assert_reason(job, "the simulated fault");
        FARM_DEVICES_FOREACH(&farm->scheduler, device) {
            assert_true(!device->strikes && !device->refusals && device->aside_until == 0);
        }
    }
}

static void one_broken_blender_fails_no_job(void **state) {
    (void)state;
    join(1, RATE)->fault = RELEASE_CRASH;
    const SimulatedWorker *sound = join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.frames = 3);
    assert_between(simulation_finish(farm, job, 300), 180, 190);
    assert_int_equal(job->record.state, JOB_DONE);
    assert_int_equal(chunks_of(sound), 3);
}

static void long_frames_share_the_farm_and_yield_to_priority(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++)
        join(1, RATE)->call_seconds = 0;
    FarmJob *blender = SUBMIT_BLEND(.samples = 2048, .frames = 10000, .submitter = "a", .scene = "1");
    FarmJob *own = simulation_submit(farm, (JobPlan){.frames = 10000, .submitter = "b", .scene = "2"});
    simulation_run(farm, 1500);
    double paths = (double)(blender->record.totals.paths + own->record.totals.paths);
    assert_between(paths / (8 * RATE * 1500), 0.9, 1);
    assert_between((double)blender->record.totals.paths / paths, 0.4, 0.6);

    assert_true(scheduler_control(&farm->scheduler, own, ACTION_PRIORITY, 1, &(Error){0}));
    simulation_run(farm, 5);
    assert_null(blender->leases);
}

static void a_short_urgent_job_stops_only_the_frame_that_has_done_least(void **state) {
    (void)state;
    join(3, RATE);
    SUBMIT_BLEND(.samples = 65536, .frames = 4, .scene = "1");
    simulation_run(farm, 600);
    SimulatedWorker *late = join(1, RATE);
    simulation_run(farm, 100);
    FarmJob *urgent = SUBMIT_BLEND(.samples = 64, .frames = 4, .scene = "2");
    assert_true(scheduler_control(&farm->scheduler, urgent, ACTION_PRIORITY, 1, &(Error){0}));
    assert_between(simulation_finish(farm, urgent, 100), 15, 20);
    assert_int_equal(chunks_of(late), 4);
    FARM_DEVICES_FOREACH(&farm->scheduler, device) {
        assert_true(device->worker == late->worker || device->front_since < farm->scheduler.now - 700);
    }
}

static void a_long_still_forms_in_bands_on_a_lone_device(void **state) {
    (void)state;
    const SimulatedWorker *worker = join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.samples = 65536, .may_split = true, .needs_finishing = true);
    assert_between(simulation_finish(farm, job, 5000) / (64 * 60), 1, 1.01);
    assert_between((double)chunks_of(worker), 8, 9);
    uint64_t before = chunks_of(worker);
    simulation_finish(farm, SUBMIT_BLEND(.samples = 64, .may_split = true), 100);
    assert_int_equal(chunks_of(worker), before + 1);
}

static void a_lone_device_alternates_between_jobs_of_long_frames(void **state) {
    (void)state;
    join(1, RATE);
    FarmJob *jobs[] = {SUBMIT_BLEND(.samples = 4096, .frames = 100, .scene = "1"),
                       SUBMIT_BLEND(.samples = 4096, .frames = 100, .scene = "2")};
    simulation_run(farm, 1000);
    assert_int_equal(jobs[0]->pool.done.total, 2);
    assert_int_equal(jobs[1]->pool.done.total, 2);
}

static void devices_stay_with_the_scene_that_they_have_loaded(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++)
        join(1, RATE)->load_seconds = 5;
    FarmJob *jobs[] = {SUBMIT_BLEND(.samples = 32, .frames = 10000, .scene = "1"),
                       SUBMIT_BLEND(.samples = 32, .frames = 10000, .scene = "2")};
    simulation_run(farm, 400);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_between((double)jobs[i]->record.totals.paths / (4 * RATE * 400), 0.4, 0.55);
}

static void a_job_for_blender_cannot_be_refined(void **state) {
    (void)state;
    join(1, RATE);
    FarmJob *job = SUBMIT_BLEND(.samples = 16);
    simulation_finish(farm, job, 10);
    Error error;
    assert_false(scheduler_control(&farm->scheduler, job, ACTION_REFINE, 64, &error));
    assert_non_null(strstr(error.message, "submit it again with --samples 64"));
    assert_int_equal(job->record.state, JOB_DONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_still_uses_eight_workers_well),
        TEST(an_adaptive_still_is_cut_into_few_bands),
        TEST(costly_calls_are_few),
        TEST(unequal_devices_share_a_still),
        TEST(a_lone_worker_renders_whole_frames_without_a_pause),
        TEST(only_the_tail_of_an_animation_is_cut_into_bands),
        TEST(a_frame_that_may_not_be_split_is_not_and_goes_to_the_faster_device),
        TEST(workers_that_come_late_get_a_part_of_a_still),
        TEST(whole_frames_of_a_large_farm_do_not_wait_for_memory),
        TEST(a_long_frame_shows_its_progress_and_is_no_hang),
        TEST(a_job_gets_only_a_blender_that_fits),
        TEST(a_job_keeps_to_the_version_that_most_workers_have),
        TEST(sheafs_kernels_keep_off_a_device_that_only_blender_can_use),
        TEST(a_job_that_crashes_blender_fails_and_sets_no_device_aside),
        TEST(one_broken_blender_fails_no_job),
        TEST(long_frames_share_the_farm_and_yield_to_priority),
        TEST(a_short_urgent_job_stops_only_the_frame_that_has_done_least),
        TEST(a_long_still_forms_in_bands_on_a_lone_device),
        TEST(a_lone_device_alternates_between_jobs_of_long_frames),
        TEST(devices_stay_with_the_scene_that_they_have_loaded),
        TEST(a_job_for_blender_cannot_be_refined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
