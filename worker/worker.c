#include "worker/worker.h"

#include <inttypes.h>
#include <malloc.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/service.h"
#include "worker/availability.h"
#include "worker/cache_folder.h"
#include "worker/cancellation.h"
#include "worker/crew.h"
#include "worker/denoiser.h"
#include "worker/device/program_cache.h"
#include "worker/device_report.h"
#include "worker/kinds/table.h"
#include "worker/leases.h"
#include "worker/outcome.h"
#include "worker/restart.h"

/* In seconds. */
static const double TICK = 0.2; /* between looks at the devices; messages and results wake it sooner */
static const double REPORT_INTERVAL = 1;        /* as often as a status screen is drawn */
static const double SCENES_KEPT_IDLE = 15 * 60; /* after which an idle worker gives its memory back */
static const double SHUTDOWN_PATIENCE = 2; /* for its threads, which outlasts any launch that has not hung */

/* Each release and each driver leaves programs of its own behind. */
enum { PROGRAM_BYTES_KEPT = 1 << 30 };

static const char HANG_CAUSE[] =
    "the device outlasted the watchdog; the scene is too slow to trace, as when thousands of triangles coincide, "
    "or the driver is at fault";

struct Worker {
    WorkerOptions options;
    uint64_t run;
    PreviousRun previous;
    DeviceSet devices;
    AssetCache *cache;
    Availability availability;
    Cancellation stop;

    /* For the length of worker_run. */
    Connection *connection;
    Mailbox *outcomes;
    int wake; /* an epoll descriptor: readable when the stop, the loader or `outcomes` is */
    Loader *loader;
    Leases *leases;
    Crew crew;
    RunnerContext runners;
    double reported, last_busy;
    bool resting;       /* it has given its memory back */
    bool told_absence;  /* of the coordinator, since the last session */
    bool threads_ended; /* else some may still use the cache and the devices */
};

static bool open_cache(Worker *self, Error *error) {
    const WorkerOptions *options = &self->options;
    char *assets = string_format("%s/assets", options->cache_folder);
    char *programs = string_format("%s/programs", options->cache_folder);
    uint64_t limit = options->cache_limit ? options->cache_limit : WORKER_DEFAULT_CACHE_LIMIT;
    if (cache_folder_make_private(programs, error)) {
        cache_folder_trim(programs, PROGRAM_BYTES_KEPT);
        program_cache_set_folder(programs);
        self->cache = asset_cache_new(assets, limit, error);
    }
    free(assets);
    free(programs);
    return self->cache || error_prefix(error, "cannot use the cache folder");
}

static bool choose_devices(Worker *self, Error *error) {
    const WorkerOptions *options = &self->options;
    bool only_blender = engine_is_blender(options->engine);
    Probe probe = probe_for(&options->blender, options->cache_folder, options->devices);
    probe.eevee = options->engine == ENGINE_AUTO || options->engine == ENGINE_EEVEE;
    for (size_t index = 0; index < options->blender.programs.count && !only_blender; index++)
        denoiser_borrow_from(options->blender.programs.items[index]);
    return device_set_add_blenders(&self->devices, &probe, options->engine != ENGINE_AUTO, error) &&
           device_set_select(&self->devices, options->devices, !only_blender, error) &&
           (self->devices.count <= WORKER_MAX_DEVICES ||
            error_set(error, ERROR_INPUT, "a worker drives at most %d devices: choose some with --device",
                      WORKER_MAX_DEVICES));
}

/* A fast GPU's results pass through the heap at hundreds of megabytes a second. Given back to the system
 * each time, their pages would cost more to map again than to fill. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

Worker *worker_new(const WorkerOptions *options, Error *error) {
    keep_freed_memory();
    Worker *self = NEW(Worker);
    self->options = *options;
    self->threads_ended = true;
    while (!self->run)
        randombytes_buf(&self->run, sizeof self->run);
    cancellation_open(&self->stop);
    if (options->command)
        self->previous = restart_enable(options->command, self->run);
    if (availability_init(&self->availability, options->hours, error) && open_cache(self, error) &&
        choose_devices(self, error))
        return self;
    worker_free(self);
    return NULL;
}

void worker_free(Worker *worker) {
    if (!worker)
        return;
    if (worker->threads_ended) {
        asset_cache_free(worker->cache);
        device_set_clear(&worker->devices);
    }
    cancellation_close(&worker->stop);
    free(worker);
}

void worker_stop(Worker *worker) {
    restart_disable();
    cancellation_request(&worker->stop);
}

static void wake_on(Worker *self, int descriptor) {
    epoll_ctl(self->wake, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN});
}

static void start_parts(Worker *self) {
    const WorkerOptions *options = &self->options;
    self->outcomes = mailbox_new();
    self->loader = loader_new(self->cache, self->options.key, &self->devices);
    BlenderThreadContext context = {options->key, self->cache, options->cache_folder, self->outcomes};
    crew_start(&self->crew, &self->devices, &options->renderer, &context, !self->availability.off_hours);
    self->runners = (RunnerContext){
        .key = options->key,
        .run = self->run,
        .loader = self->loader,
        .devices = &self->devices,
        .device_threads = self->crew.threads,
        .blender_threads = self->crew.blender_threads,
        .compositor = self->crew.compositor,
        .allow_scripts = options->blender.allow_scripts,
        .outcomes = self->outcomes,
    };
    self->connection = connection_new(self->options.key, NULL);
    self->leases = leases_new(self->connection, &self->runners);
    self->wake = epoll_create1(EPOLL_CLOEXEC);
    wake_on(self, self->stop.descriptor);
    wake_on(self, mailbox_descriptor(self->outcomes));
    wake_on(self, loader_descriptor(self->loader));
    connection_wake_on(self->connection, self->wake);
}

/* The goodbye comes first: it hands the work back, whatever the threads are stuck in. */
static void end_parts(Worker *self) {
    restart_disable();
    connection_free(self->connection);
    double deadline = clock_seconds() + SHUTDOWN_PATIENCE;
    bool ended = leases_free(self->leases, deadline);
    ended &= crew_end(&self->crew, deadline);
    ended &= loader_free(self->loader, deadline);
    close(self->wake);
    self->threads_ended = ended;
    if (!ended)
        return;
    for (Outcome *outcome; (outcome = mailbox_take(self->outcomes, 0));)
        outcome_free(outcome);
    mailbox_free(self->outcomes);
}

static void report(Worker *self) {
    size_t count = self->devices.count;
    DeviceReport reports[WORKER_MAX_DEVICES];
    CounterList *counters = NEW_ARRAY(CounterList, count);
    LoaderCounters loaded = loader_counters(self->loader);
    for (size_t index = 0; index < count; index++) {
        const DeviceState *state = &self->crew.states[index];
        reports[index] =
            device_report(state->activity, &state->status, &state->blender, &loaded, &counters[index]);
    }
    ReportMessage body = {.devices = {reports, count}, .unavailable = self->availability.reason};
    connection_send(self->connection, &(Message){MESSAGE_REPORT, .report = body});
    free(counters);
    self->reported = clock_seconds();
}

static void join(Worker *self) {
    const WorkerOptions *options = &self->options;
    DeviceOffer offers[WORKER_MAX_DEVICES];
    BlenderOffer blenders[WORKER_MAX_DEVICES][DEVICE_MAX_BLENDERS];
    for (size_t index = 0; index < self->devices.count; index++)
        offers[index] =
            device_offer(&self->devices.items[index], options->blender.allow_scripts, blenders[index]);
    Word *tags = NEW_ARRAY(Word, options->tag_count);
    for (size_t index = 0; index < options->tag_count; index++)
        tags[index].text = options->tags[index];
    size_t lease_count;
    HeldLease *leases = leases_list(self->leases, &lease_count);
    Word kinds[LEASE_KIND_COUNT];
    JoinMessage body = {
        .run = self->run,
        .name = options->name,
        .renderer = renderer_version(),
        .kinds = {kinds, lease_kinds_available(&self->runners, kinds)},
        .tags = {tags, options->tag_count},
        .devices = {offers, self->devices.count},
        .leases = {leases, lease_count},
        .unavailable = self->availability.reason,
        .previous_run = self->previous.run,
        .crashed_job = self->previous.suspect.job,
        .crashed_frame = self->previous.suspect.frame,
        .crash = self->previous.signal ? strsignal(self->previous.signal)
                 : self->previous.run  ? HANG_CAUSE
                                       : "",
        .hung = self->previous.run && !self->previous.signal,
    };
    connection_send(self->connection, &(Message){MESSAGE_JOIN, .join = body});
    self->previous = (PreviousRun){0}; /* one crash counts once */
    free(leases);
    free(tags);
    report(self);
    leases_send_results(self->leases);
}

/* False where the coordinator refuses this worker. */
static bool take_message(Worker *self, Message *message, Error *error) {
    bool refused = false;
    switch (message->type) {
    case MESSAGE_LEASE:
        leases_accept(self->leases, message);
        return true;
    case MESSAGE_PULL:
        leases_answer_pull(self->leases, &message->pull);
        break;
    case MESSAGE_ACK:
        leases_forget(self->leases, message->ack.lease);
        break;
    case MESSAGE_REVOKE:
        leases_forget(self->leases, message->revoke.lease);
        break;
    case MESSAGE_FAILURE:
        refused = message->failure.kind == ERROR_INPUT || message->failure.kind == ERROR_UNREACHABLE;
        error_set(error, message->failure.kind, "the coordinator says: %s", message->failure.text);
        if (!refused)
            log_warning("%s", error->message);
        break;
    default:
        break;
    }
    message_free(message);
    return !refused;
}

static bool listen_to_coordinator(Worker *self, Error *error) {
    const FarmKey *key = self->options.key;
    Message *message = NULL;
    switch (connection_wait(self->connection, TICK, &message, error)) {
    case CONNECTION_UP:
        if (!key->in_process)
            log_info("connected to %s", key->address);
        self->told_absence = false;
        join(self);
        return true;
    case CONNECTION_DOWN:
        if (!self->told_absence && !key->in_process)
            log_warning("%s; trying again", error->message);
        self->told_absence = true;
        return true;
    case CONNECTION_MESSAGE:
        return take_message(self, message, error);
    case CONNECTION_REFUSED:
        return false;
    default:
        return true;
    }
}

static bool restart_for_hang(const Worker *self, size_t device, Error *error) {
    const char *name = self->devices.items[device].info->name;
    if (self->options.command) {
        log_error("%s has hung; restarting", name);
        restart_after_hang(self->crew.states[device].suspect);
    }
    return error_set(error, ERROR_DEVICE, "%s has hung: %s", name, HANG_CAUSE);
}

static bool update_availability(Worker *self) {
    const char *reason = self->availability.reason;
    if (!availability_update(&self->availability, self->cache))
        return false;
    if (self->availability.off_hours)
        log_info("%s", reason);
    else if (*reason)
        log_warning("%s; trying again", reason);
    else
        log_info("taking work again");
    return true;
}

/* The scenes are cleared every time, since a load that was called off may end later. */
static void rest(Worker *self) {
    leases_return_unfinished(self->leases);
    loader_clear(self->loader);
    if (!self->resting)
        crew_free_idle_devices(&self->crew, self->leases);
}

static bool take_turn(Worker *self, Error *error) {
    if (!listen_to_coordinator(self, error))
        return false;
    bool was_busy = !leases_are_finished(self->leases);
    leases_update(self->leases, &self->availability.disk_error);
    if (loader_is_short_of_memory(self->loader))
        crew_free_idle_devices(&self->crew, self->leases);
    bool changed = update_availability(self);
    size_t hung;
    if (!crew_watch(&self->crew, self->leases, &changed, &hung))
        return restart_for_hang(self, hung, error);
    double now = clock_seconds();
    if (changed || now - self->reported >= REPORT_INTERVAL)
        report(self);
    if (was_busy)
        self->last_busy = now;
    bool resting = self->availability.off_hours || now - self->last_busy > SCENES_KEPT_IDLE;
    if (resting)
        rest(self);
    self->resting = resting;
    return true;
}

static bool has_idled_long_enough(const Worker *self) {
    double limit = self->options.idle_exit;
    bool idled = limit > 0 && leases_are_finished(self->leases) && clock_seconds() - self->last_busy >= limit;
    if (idled)
        log_info("leaving after %g s without work", limit);
    return idled;
}

bool worker_run(Worker *worker, Error *error) {
    if (worker->previous.signal)
        log_error("restarted after a crash (%s) in job %" PRIu64, strsignal(worker->previous.signal),
                  worker->previous.suspect.job);
    /* A restart in place inherits the last run's Blenders, which have ended with it. */
    while (worker->previous.run && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    update_availability(worker);
    start_parts(worker);
    if (worker->options.command)
        service_notify("READY=1");
    worker->last_busy = clock_seconds();
    bool well = true;
    while (well && !worker->stop.requested && !has_idled_long_enough(worker))
        well = take_turn(worker, error);
    if (worker->options.command)
        service_notify("STOPPING=1");
    end_parts(worker);
    return well;
}

size_t worker_device_count(const Worker *worker) {
    return worker->devices.count;
}

const DeviceInfo *worker_device(const Worker *worker, size_t index) {
    return worker->devices.items[index].info;
}

RendererCounters worker_device_counters(const Worker *worker, size_t index) {
    return worker->crew.states[index].status.counters;
}
