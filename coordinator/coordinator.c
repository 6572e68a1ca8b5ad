/* Opening a farm, the loop, and closing it. */
#include "coordinator/coordinator.h"

#include <dirent.h>
#include <sodium.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "coordinator/disk.h"
#include "coordinator/serve/server.h"
#include "coordinator/store/inspection.h"

#define ADOPTION_SECONDS 1.0 /* after a restart, for workers to come back with what they hold */
#define HOUSEKEEPING_SECONDS 1.0
#define ASSET_SWEEP_SECONDS (24 * 3600.0)
#define BURST_SECONDS 0.005 /* of reading messages, before anything else gets a turn */
#define DISPATCH_SHARE 0.2  /* the most of the loop's time that goes on ticks out of turn */

static void read_clock(Coordinator *self) {
    self->scheduler.now = self->sessions.now = clock_seconds();
}

/* Whatever the database does not name was never committed, or is no longer needed. */
static void sweep_spools(const char *folder, Database *database) {
    char *path = string_format("%s/" SPOOL_FOLDER, folder);
    DIR *listing = opendir(path);
    free(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!rows_has_spool(database, strtoull(entry->d_name, NULL, 10)) && !database_has_failed(database))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* A closed farm's folder is made for it, and may have been left half deleted, so it is not inspected. */
static Database *open_folder(Coordinator *self, Error *error) {
    bool trusted = self->scheduler.closed;
    self->lock = trusted || inspect_folder(self->folder, error) ? disk_claim(self->folder, error) : -1;
    Database *database = self->lock >= 0 ? database_open(self->folder, error) : NULL;
    if (database && (trusted || inspect_store(self->folder, database, error)) &&
        database_upgrade(database, error))
        return database;
    database_close(database);
    return NULL;
}

static bool read_back(Coordinator *self, Database *database, Error *error) {
    sweep_spools(self->folder, database);
    self->last_spool = rows_last_spool(database);
    self->scheduler.drained = rows_drained(database);
    JobIds ids = rows_current_jobs(database, ENDED_JOBS_SHOWN);
    StoredJob *jobs = NEW_ARRAY(StoredJob, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        if (!rows_load_job(database, ids.items[i], &jobs[i], error) && !database_has_failed(database))
            log_warning("%s", error->message);
    bool read = database_end(database, error);
    self->lanes = lanes_new(self->folder, database, self->returns);
    for (size_t i = 0; i < ids.count; i++) {
        FarmJob *job = read && jobs[i].job ? jobs_enter(self, &jobs[i])->job : NULL;
        if (job)
            scheduler_settle(&self->scheduler, job);
        if (job && job->record.state == JOB_RUNNING && !self->scheduler.closed)
            self->scheduler.held_until = self->scheduler.now + ADOPTION_SECONDS;
        stored_job_free(&jobs[i]);
    }
    free(jobs);
    free(ids.items);
    return read;
}

static bool open_port(Coordinator *self, const CoordinatorOptions *options, Error *error) {
    if ((options->listen && !keys_load(&self->keys, self->folder, error)) ||
        !listener_open(&self->sessions.listener, options->listen, options->advertise, &self->keys, error))
        return false;
    for (Role role = ROLE_COORDINATOR; role <= ROLE_ADMIN && options->listen; role <<= 1)
        if (!key_save(keys_of_role(&self->keys, role), self->folder, error))
            return false;
    return true;
}

/* Far from any that an earlier coordinator reached. */
static uint64_t random_start(void) {
    uint64_t start;
    randombytes_buf(&start, sizeof start);
    return (start >> 2) + 1;
}

Coordinator *coordinator_new(const CoordinatorOptions *options, Error *error) {
    Coordinator *self = NEW(Coordinator);
    self->folder = string_copy(options->folder);
    self->asset_limit = options->asset_limit ? options->asset_limit : COORDINATOR_DEFAULT_ASSET_LIMIT;
    self->keys = keys_generate();
    self->last_revision = random_start();
    self->returns = mailbox_new();
    self->asks = mailbox_new();
    self->answers = mailbox_new();
    self->stop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&self->ask_lock, NULL);
    SchedulerHooks hooks = {self,           workers_grant,   workers_revoke, records_changed,
                            spools_discard, records_failure, records_note};
    scheduler_init(&self->scheduler, &hooks, random_start());
    self->scheduler.closed = !options->listen;
    read_clock(self);
    self->started = self->scheduler.last_tick = self->scheduler.now;

    Database *database = open_folder(self, error);
    if (database && read_back(self, database, error) && open_port(self, options, error))
        return self;
    coordinator_free(self);
    return NULL;
}

static void take_asks(Coordinator *self) {
    for (Message *ask; (ask = mailbox_take(self->asks, 0));) {
        Session *session = session_of_asker(self->answers);
        requests_take(self, session, ask);
        session_release(session);
    }
}

static void take_messages(Coordinator *self) {
    double until = self->scheduler.now + BURST_SECONDS;
    Session *session;
    Message *message;
    while (self->scheduler.now < until && sessions_receive(&self->sessions, &session, &message)) {
        if (message)
            requests_take(self, session, message);
        workers_reap(self);
        read_clock(self);
    }
}

static void keep_house(Coordinator *self) {
    double now = self->scheduler.now;
    sessions_beat(&self->sessions);
    workers_reap(self);
    tasks_tend(self);
    spools_tend(self);
    followers_tend(self);
    if (now >= self->next_housekeeping) {
        self->next_housekeeping = now + HOUSEKEEPING_SECONDS;
        jobs_evict_idle(self);
    }
    if (now >= self->next_asset_sweep) {
        self->next_asset_sweep = now + ASSET_SWEEP_SECONDS;
        assets_sweep_later(self);
    }
}

/* Gives the time at which the scheduler is next due. */
static double tend_scheduler(Coordinator *self) {
    Scheduler *scheduler = &self->scheduler;
    double due =
        scheduler->last_tick + fmax(self->tick_cost / DISPATCH_SHARE, scheduler->dirty ? 0 : TICK_SECONDS);
    if (scheduler->now < due)
        return due;
    scheduler_tick(scheduler);
    self->tick_cost = clock_seconds() - scheduler->now;
    return scheduler->now;
}

/* Says goodbye, and sees what has been received onto the disk. */
static void wind_down(Coordinator *self) {
    self->stopping = true;
    pthread_mutex_lock(&self->ask_lock);
    self->asks_closed = true;
    pthread_mutex_unlock(&self->ask_lock);
    take_asks(self);
    sessions_end_all(&self->sessions, ANY_CLIENT);
    workers_reap(self);
    if (self->lanes)
        lanes_give_up(self->lanes);
    while (self->lanes && (self->tasks_out || self->holding || self->followers)) {
        followers_tend(self);
        spools_tend(self);
        tasks_tend(self);
        tasks_take_back(self, self->tasks_out ? TICK_SECONDS : 0);
    }
}

void coordinator_run(Coordinator *coordinator) {
    enum { STOP, GUARD, ROUTER, RETURNS, ASKS, COUNT };
    Listener *listener = &coordinator->sessions.listener;
    zmq_pollitem_t items[COUNT] = {
        [STOP] = {NULL, coordinator->stop, ZMQ_POLLIN, 0},
        [GUARD] = {listener->guard, -1, ZMQ_POLLIN, 0},
        [ROUTER] = {listener->router, -1, ZMQ_POLLIN, 0},
        [RETURNS] = {NULL, mailbox_descriptor(coordinator->returns), ZMQ_POLLIN, 0},
        [ASKS] = {NULL, mailbox_descriptor(coordinator->asks), ZMQ_POLLIN, 0},
    };
    double due = 0;
    while (!items[STOP].revents) {
        zmq_poll(items, COUNT, (long)ceil(fmin(fmax(due - clock_seconds(), 0), TICK_SECONDS) * 1000));
        read_clock(coordinator);
        if (items[GUARD].revents)
            listener_guard(listener);
        tasks_take_back(coordinator, 0);
        take_asks(coordinator);
        take_messages(coordinator);
        keep_house(coordinator);
        due = tend_scheduler(coordinator);
    }
    wind_down(coordinator);
}

void coordinator_free(Coordinator *coordinator) {
    wind_down(coordinator);
    jobs_free_all(coordinator);
    if (coordinator->lanes)
        lanes_free(coordinator->lanes);
    listener_close(&coordinator->sessions.listener);
    scheduler_destroy(&coordinator->scheduler);
    mailbox_free(coordinator->returns);
    mailbox_free(coordinator->asks);
    mailbox_free(coordinator->answers);
    pthread_mutex_destroy(&coordinator->ask_lock);
    close(coordinator->stop);
    if (coordinator->lock >= 0)
        close(coordinator->lock);
    free(coordinator->dashboard);
    free(coordinator->folder);
    free(coordinator);
}

void coordinator_stop(Coordinator *coordinator) {
    eventfd_write(coordinator->stop, 1);
}

FarmKey coordinator_key(const Coordinator *coordinator, Role role) {
    return role == ROLE_ADMIN ? coordinator->keys.admin : coordinator->keys.worker;
}

void coordinator_set_dashboard(Coordinator *coordinator, const char *address) {
    free(coordinator->dashboard);
    coordinator->dashboard = string_copy(address);
}

Message *coordinator_ask(Coordinator *coordinator, const Message *request, MessageType expected,
                         Error *error) {
    pthread_mutex_lock(&coordinator->ask_lock);
    bool open = !coordinator->asks_closed;
    if (open)
        mailbox_post(coordinator->asks, message_copy(request));
    pthread_mutex_unlock(&coordinator->ask_lock);
    Message *answer = open ? mailbox_take(coordinator->answers, MAILBOX_FOREVER) : NULL;
    if (!open) {
        error_set(error, ERROR_UNREACHABLE, "the coordinator has stopped");
    } else if (!message_is_answer(answer, expected, error)) {
        message_free(answer);
        answer = NULL;
    }
    return answer;
}
