#include "tests/bench/support/simulation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <utlist.h>

#include "coordinator/kinds/table.h"
#include "coordinator/schedule/bands.h"
#include "tests/support/jobs.h"

#define STEP_SECONDS 0.001
#define MIN_GPU_RATE 50e6 /* slower devices say that they are processors */
#define CORE_RATE 0.5e6

struct SimulatedEvent {
    double time;
    SimulatedWorker *worker;
    SimulatedLease lease;
    bool ends_lease; /* a revocation on the way out, a release on the way in */
    FarmJob *job;
    SimulatedEvent *prev, *next;
};

/* Events of one list fall due in the order that they were added. */
static void add_event(SimulatedEvent **list, SimulatedEvent event) {
    SimulatedEvent *copy = memory_copy(&event, sizeof event);
    DL_APPEND(*list, copy);
}

static bool take_event(SimulatedEvent **list, double now, SimulatedEvent *event) {
    SimulatedEvent *first = *list;
    if (!first || first->time > now)
        return false;
    *event = *first;
    DL_DELETE(*list, first);
    free(first);
    return true;
}

static double bytes_of(Chunk chunk) {
    return (double)chunk.range.block_count * (double)block_size(4);
}

static double paths_of(const Simulation *self, const Lease *lease) {
    FilmLayout layout = frame_layout(lease->job->description, lease->chunk.frame);
    const ChunkRange *range = &lease->chunk.range;
    if (!lease->rules->on_device)
        return 0;
    double blocks = self->cost ? 0 : range->block_count;
    for (uint32_t i = 0; self->cost && i < range->block_count; i++)
        blocks += self->cost((range->first_block + i + 0.5) / (layout.columns * layout.rows));
    if (lease->rules->is_long && !chunk_is_whole_frame(lease->job->description, lease->chunk))
        blocks *= 1 + bands_margin_blocks(lease->job->description, lease->chunk.frame) / range->block_count;
    return blocks * BLOCK_PIXELS * range->sample_count;
}

static void grant(void *context, const Lease *lease) {
    Simulation *self = context;
    SimulatedLease terms = {lease->id, lease->job->record.id, lease->job->description->series.items[0].scene,
                            lease->chunk, .paths = paths_of(self, lease)};
    terms.paths_left = terms.paths;
    add_event(&self->outward,
              (SimulatedEvent){self->scheduler.now + self->latency, lease->worker->context, .lease = terms});
}

static void revoke(void *context, const Lease *lease) {
    Simulation *self = context;
    add_event(&self->outward, (SimulatedEvent){self->scheduler.now + self->latency, lease->worker->context,
                                               .lease.id = lease->id, .ends_lease = true});
}

static void forget_events(Simulation *self, SimulatedEvent **list, const FarmJob *job, Run frames) {
    SimulatedEvent *event, *next;
    DL_FOREACH_SAFE(*list, event, next) {
        if (event->job != job || !run_overlap(frames, (Run){event->lease.chunk.frame, 1}).count)
            continue;
        self->scheduler.backlog_bytes -= (uint64_t)bytes_of(event->lease.chunk);
        DL_DELETE(*list, event);
        free(event);
    }
}

static void discard(void *context, FarmJob *job, Run frames) {
    Simulation *self = context;
    forget_events(self, &self->storing, job, frames);
    forget_events(self, &self->assembling, job, frames);
}

static void ignore_change(void *context, FarmJob *job) {
    (void)context, (void)job;
}

static void ignore_failure(void *context, FarmJob *job, const SceneFailure *failure) {
    (void)context, (void)job, (void)failure;
}

static void ignore_note(void *context, FarmJob *job, LogLevel level, const FarmWorker *worker,
                        const char *text) {
    (void)context, (void)job, (void)level, (void)worker, (void)text;
}

Simulation *simulation_new(void) {
    Simulation *self = NEW(Simulation);
    *self =
        (Simulation){.latency = 0.001, .link_rate = 10e9 / 8, .commit_seconds = 0.01, .assembly_rate = 10e9};
    scheduler_init(
        &self->scheduler,
        &(SchedulerHooks){self, grant, revoke, ignore_change, discard, ignore_failure, ignore_note},
        LEASE_RULES, 1);
    return self;
}

void simulation_free(Simulation *simulation) {
    for (size_t i = 0; i < simulation->workers.count; i++) {
        simulation_leave(simulation, simulation->workers.items[i]);
        free(simulation->workers.items[i]->queue.items);
        free(simulation->workers.items[i]);
    }
    for (size_t i = 0; i < simulation->jobs.count; i++) {
        scheduler_withdraw_job(&simulation->scheduler, simulation->jobs.items[i]);
        farm_job_free(simulation->jobs.items[i]);
    }
    SimulatedEvent *lists[] = {simulation->outward, simulation->inward, simulation->storing,
                               simulation->assembling};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        while (take_event(&lists[i], INFINITY, &(SimulatedEvent){0}))
            continue;
    scheduler_destroy(&simulation->scheduler);
    free(simulation->workers.items);
    free(simulation->jobs.items);
    free(simulation);
}

SimulatedWorker *simulation_join(Simulation *simulation, WorkerPlan plan) {
    SimulatedWorker *worker = NEW(SimulatedWorker);
    ARRAY_PUSH(&simulation->workers, worker);
    size_t blenders = !!plan.blenders[0].version + !!plan.blenders[1].version;
    Word kinds[] = {{lease_kind_name(LEASE_RENDER)},
                    {lease_kind_name(LEASE_BLENDER)},
                    {lease_kind_name(LEASE_COMPOSITE)}};
    DeviceOffer device = {"device",    plan.rate >= MIN_GPU_RATE, (uint32_t)(plan.rate / CORE_RATE),
                          plan.memory, {plan.blenders, blenders}, plan.blender_only};
    JoinMessage offer = {simulation->workers.count,
                         plan.name ? plan.name : "worker",
                         plan.renderer ? plan.renderer : "1",
                         .tags = {&(Word){plan.tag}, plan.tag != NULL},
                         .devices = {&device, 1},
                         .kinds = {kinds, blenders ? COUNT_OF(kinds) : 1}};
    worker->rate = plan.rate;
    worker->worker = scheduler_join(&simulation->scheduler, &offer, worker);
    return worker;
}

void simulation_leave(Simulation *simulation, SimulatedWorker *worker) {
    if (worker->worker)
        scheduler_leave(&simulation->scheduler, worker->worker);
    worker->worker = NULL;
    worker->queue.count = 0;
}

FarmJob *simulation_submit(Simulation *simulation, JobPlan plan) {
    Settings settings = settings_default();
    settings.width = plan.width ? plan.width : 1920;
    settings.height = plan.height ? plan.height : 1080;
    settings.samples = plan.samples ? plan.samples : 1024;
    settings.engine = engine_is_blender(plan.engine) ? plan.engine : ENGINE_SHEAF;
    settings.blender = plan.blender;
    settings.noise_threshold = plan.noise_threshold;
    char frames[32];
    snprintf(frames, sizeof frames, "1-%u", plan.frames ? plan.frames : 1);
    Hash scene = hash_of(plan.scene, plan.scene ? strlen(plan.scene) : 0);
    Error error;
    Job *description = job_of_scene(&scene, &settings, frames, &error);
    description->series.items[0].may_split = plan.may_split;
    description->series.items[0].needs_finishing = plan.needs_finishing;
    name_set(&description->submitter, plan.submitter ? plan.submitter : "", "", &error);
    if (plan.tag) {
        ARRAY_PUSH(&description->tags, (Name){0});
        name_set(description->tags.items, plan.tag, "", &error);
    }
    JobRecord record = {simulation->jobs.count + 1, .priority = plan.priority, .samples = settings.samples};
    FarmJob *job = farm_job_new(&record, description);
    ARRAY_PUSH(&simulation->jobs, job);
    scheduler_add_job(&simulation->scheduler, job);
    return job;
}

static void drop_lease(SimulatedWorker *worker, size_t index) {
    memmove(worker->queue.items + index, worker->queue.items + index + 1,
            (--worker->queue.count - index) * sizeof(SimulatedLease));
}

static void reach_worker(const SimulatedEvent *event) {
    SimulatedWorker *worker = event->worker;
    if (!event->ends_lease && worker->worker)
        ARRAY_PUSH(&worker->queue, event->lease);
    for (size_t i = 0; event->ends_lease && i < worker->queue.count; i++)
        if (worker->queue.items[i].id == event->lease.id)
            drop_lease(worker, i);
}

static void send_back(Simulation *self, SimulatedWorker *worker, bool released) {
    SimulatedLease lease = worker->queue.items[0];
    double bytes = released ? 0 : bytes_of(lease.chunk);
    self->result_bytes += bytes;
    self->link_free = fmax(self->link_free, self->scheduler.now) + bytes / self->link_rate;
    add_event(&self->inward,
              (SimulatedEvent){self->link_free + self->latency, worker, lease, .ends_lease = released});
    drop_lease(worker, 0);
}

static void work(Simulation *self, SimulatedWorker *worker) {
    for (double left = STEP_SECONDS; left > 0 && worker->queue.count && worker->rate > 0;) {
        SimulatedLease *lease = worker->queue.items;
        if (!lease->seconds && !hash_equal(&lease->scene, &worker->scene)) {
            worker->scene = lease->scene;
            worker->loading_left = worker->load_seconds;
            worker->scene_loads++;
        }
        double loading = fmin(left, worker->loading_left), needed = lease->paths_left / worker->rate;
        double calling = fmin(left - loading, worker->call_seconds - lease->call_seconds);
        left -= calling;
        lease->call_seconds += calling;
        double rendering = fmin(left - loading, needed);
        worker->loading_left -= loading;
        lease->load_seconds += loading;
        lease->seconds += calling + rendering * (1 - worker->hidden_share);
        lease->paths_left -= rendering * worker->rate;
        worker->busy_seconds += rendering;
        worker->steps++;
        left = rendering < needed ? 0 : left - loading - rendering;
        bool fails = worker->fault && (!worker->faulty_job || worker->faulty_job == lease->job);
        bool is_done = rendering >= needed && (needed > 0 || left > 0);
        if (is_done || fails)
            send_back(self, worker, fails);
    }
}

static void reach_coordinator(Simulation *self, const SimulatedEvent *event) {
    Scheduler *scheduler = &self->scheduler;
    Lease *lease = event->worker->worker ? farm_worker_lease(event->worker->worker, event->lease.id) : NULL;
    if (lease && event->ends_lease)
        scheduler_release(scheduler, lease, event->worker->fault, "the simulated fault");
    if (!lease || event->ends_lease)
        return;
    ResultMessage result = {lease->id,
                            .paths = chunk_work(lease->chunk) * BLOCK_PIXELS,
                            .seconds = event->lease.seconds,
                            .age = event->lease.seconds,
                            .load_seconds = event->lease.load_seconds,
                            .call_seconds = event->lease.call_seconds};
    scheduler_result_begins(scheduler, lease, &result);
    FarmJob *job = lease->job;
    Chunk chunk = lease->chunk;
    if (!lease->rules->on_device) {
        scheduler_result_ends(scheduler, lease);
        scheduler_finished(scheduler, job, chunk.frame);
        return;
    }
    if (lease->rules->is_long && !work_pool_is_missing(&job->pool, chunk)) {
        lease_revoke(scheduler, lease);
        return;
    }
    for (Chunk fresh; (fresh = work_pool_receive(&job->pool, chunk)).range.block_count;) {
        scheduler->backlog_bytes += (uint64_t)bytes_of(fresh);
        add_event(&self->storing,
                  (SimulatedEvent){scheduler->now + self->commit_seconds, .lease.chunk = fresh, .job = job});
    }
    scheduler_result_ends(scheduler, lease);
}

static void store(Simulation *self, const SimulatedEvent *event) {
    Chunk chunk = event->lease.chunk;
    OpenFrame *frame = work_pool_frame(&event->job->pool, chunk.frame);
    self->scheduler.backlog_bytes -= (uint64_t)bytes_of(chunk);
    scheduler_stored(&self->scheduler, event->job, frame, chunk);
    if (frame->unstored_work)
        return;
    double bytes = (double)frame->block_count * (double)block_size(frame->layout.channels) *
                   pass_count(0, event->job->record.samples);
    add_event(&self->assembling, (SimulatedEvent){self->scheduler.now + bytes / self->assembly_rate,
                                                  .lease.chunk.frame = chunk.frame, .job = event->job});
}

static void report(Simulation *self, const SimulatedWorker *worker) {
    DeviceReport device = {.activity = !worker->queue.count       ? ACTIVITY_IDLE
                                       : worker->loading_left > 0 ? ACTIVITY_LOADING
                                                                  : ACTIVITY_RENDERING,
                           .steps = worker->steps};
    const SimulatedLease *front = worker->queue.items;
    if (worker->queue.count && front->paths > 0) {
        device.lease = front->id;
        device.progress = 1 - front->paths_left / front->paths;
    }
    scheduler_report(&self->scheduler, worker->worker, &(ReportMessage){.devices = {&device, 1}});
}

static void step(Simulation *self) {
    Scheduler *scheduler = &self->scheduler;
    double now = scheduler->now += STEP_SECONDS;
    bool reporting = now >= self->next_report;
    self->next_report += reporting;
    SimulatedEvent event;
    while (take_event(&self->outward, now, &event))
        reach_worker(&event);
    for (size_t i = 0; i < self->workers.count; i++) {
        work(self, self->workers.items[i]);
        if (reporting && self->workers.items[i]->worker)
            report(self, self->workers.items[i]);
    }
    while (take_event(&self->inward, now, &event))
        reach_coordinator(self, &event);
    while (take_event(&self->storing, now, &event))
        store(self, &event);
    while (take_event(&self->assembling, now, &event))
        scheduler_assembled(scheduler, event.job, work_pool_frame(&event.job->pool, event.lease.chunk.frame));
    if (scheduler->dirty || now - scheduler->last_tick >= TICK_SECONDS)
        scheduler_tick(scheduler);
}

void simulation_run(Simulation *simulation, double seconds) {
    for (double end = simulation->scheduler.now + seconds; simulation->scheduler.now < end;)
        step(simulation);
}

double simulation_finish(Simulation *simulation, const FarmJob *job, double limit) {
    double start = simulation->scheduler.now;
    while (!job_state_is_final(job->record.state) && simulation->scheduler.now - start < limit)
        step(simulation);
    return job_state_is_final(job->record.state) ? simulation->scheduler.now - start : INFINITY;
}

double job_paths(const FarmJob *job) {
    return (double)job->pool.total_work * BLOCK_PIXELS;
}
