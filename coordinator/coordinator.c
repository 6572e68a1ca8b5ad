/* Opening a farm, the loop, and closing it. */
#include "coordinator/coordinator.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "coordinator/disk.h"
#include "coordinator/serve/server.h"
#include "coordinator/store/inspection.h"
#include "coordinator/store/job_rows.h"
#include "coordinator/store/migration.h"

/* Messages are read for so long before anything else gets a turn: a small part of the scheduler's tick. */
#define BURST_SECONDS 0.005

struct Coordinator {
    char *folder, *dashboard;
    int lock;
    FarmKeys keys;
    Sessions sessions;
    Server *server;

    /* Other threads use these. */
    int stop; /* an eventfd */
    Mailbox *asks, *answers;
    pthread_mutex_t ask_lock;
    bool asks_closed;
};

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
static Database *open_folder(Coordinator *self, bool trusted, Error *error) {
    self->lock = trusted || inspect_folder(self->folder, error) ? disk_claim(self->folder, error) : -1;
    Database *database = self->lock >= 0 ? database_open(self->folder, error) : NULL;
    if (database && (trusted || inspect_store(self->folder, database, error)) &&
        database_upgrade(database, error))
        return database;
    database_close(database);
    return NULL;
}

static bool start_server(Coordinator *self, const CoordinatorOptions *options, Error *error) {
    bool closed = !options->listen;
    Database *database = open_folder(self, closed, error);
    if (!database)
        return false;
    if (options->convert && !migrate_scenes(database, self->folder, options->convert, error)) {
        database_close(database);
        return false;
    }
    sweep_spools(self->folder, database);
    uint64_t asset_limit = options->asset_limit ? options->asset_limit : COORDINATOR_DEFAULT_ASSET_LIMIT;
    self->server = server_new(
        &(ServerOptions){self->folder, &self->sessions, &self->keys, asset_limit, closed}, database, error);
    return self->server;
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

Coordinator *coordinator_new(const CoordinatorOptions *options, Error *error) {
    Coordinator *self = NEW(Coordinator);
    self->folder = string_copy(options->folder);
    self->keys = keys_generate();
    self->asks = mailbox_new();
    self->answers = mailbox_new();
    self->stop = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&self->ask_lock, NULL);
    if (start_server(self, options, error) && open_port(self, options, error))
        return self;
    coordinator_free(self);
    return NULL;
}

static void take_asks(Coordinator *self) {
    for (Message *ask; (ask = mailbox_take(self->asks, 0));) {
        Session *session = session_of_asker(self->answers);
        server_take(self->server, session, ask);
        session_release(session);
    }
}

static void take_messages(Coordinator *self) {
    double now = server_read_clock(self->server), until = now + BURST_SECONDS;
    Session *session;
    Message *message;
    while (now < until && sessions_receive(&self->sessions, &session, &message)) {
        server_take(self->server, session, message);
        now = server_read_clock(self->server);
    }
}

static void wind_down(Coordinator *self) {
    server_stop(self->server);
    pthread_mutex_lock(&self->ask_lock);
    self->asks_closed = true;
    pthread_mutex_unlock(&self->ask_lock);
    take_asks(self);
    server_finish(self->server);
}

void coordinator_run(Coordinator *coordinator) {
    enum { STOP, GUARD, ROUTER, RETURNS, ASKS, COUNT };
    Listener *listener = &coordinator->sessions.listener;
    zmq_pollitem_t items[COUNT] = {
        [STOP] = {NULL, coordinator->stop, ZMQ_POLLIN, 0},
        [GUARD] = {listener->guard, -1, ZMQ_POLLIN, 0},
        [ROUTER] = {listener->router, -1, ZMQ_POLLIN, 0},
        [RETURNS] = {NULL, server_descriptor(coordinator->server), ZMQ_POLLIN, 0},
        [ASKS] = {NULL, mailbox_descriptor(coordinator->asks), ZMQ_POLLIN, 0},
    };
    double due = 0;
    while (!items[STOP].revents) {
        zmq_poll(items, COUNT, (long)ceil(fmax(due - clock_seconds(), 0) * 1000));
        server_read_clock(coordinator->server);
        if (items[GUARD].revents)
            listener_guard(listener);
        server_take_back_tasks(coordinator->server);
        take_asks(coordinator);
        take_messages(coordinator);
        due = server_tend(coordinator->server);
    }
    wind_down(coordinator);
}

void coordinator_free(Coordinator *coordinator) {
    if (coordinator->server) {
        wind_down(coordinator);
        server_free(coordinator->server);
    }
    listener_close(&coordinator->sessions.listener);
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
    server_set_dashboard(coordinator->server, coordinator->dashboard);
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
