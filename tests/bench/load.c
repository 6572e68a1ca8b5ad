/* The load generator: many workers that speak the real protocol, CURVE included, and render nothing. They
 * take whatever jobs the farm has, so give them a farm of their own. It prints what it measured as JSON.
 *
 *     load --dir FARM --workers 1000 --blocks 4 --seconds 10 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/job/film_layout.h"
#include "common/net/client.h"
#include "common/net/socket.h"
#include "tests/bench/support/options.h"

#define WARM_UP_SECONDS 2.0
#define PROBE_PAUSE_MICROSECONDS 50000

enum { MAX_UNACKNOWLEDGED = 16, RGBA_BLOCK_SIZE = BLOCK_PIXELS * 4 * sizeof(float) };

typedef struct Options {
    Name folder;
    uint32_t workers, blocks;
    double seconds, rate;
    bool probe;
} Options;

#define AT(member) offsetof(Options, member)

static const Field OPTIONS[] = {
    {"dir", "DIR", &VALUE_NAME, AT(folder), .help = "The coordinator's, for its key files"},
    {"workers", "N", &VALUE_COUNT, AT(workers), "1000", .help = "Each has its own connection", 1, 16000},
    {"blocks", "N", &VALUE_COUNT, AT(blocks), "4", .help = "They claim a speed that earns such chunks", 1,
     16384},
    {"seconds", "X", &VALUE_NUMBER, AT(seconds), "10", .help = "To measure for, once all have joined", 0.1,
     3600},
    {"rate", "X", &VALUE_NUMBER, AT(rate), "1e9", .help = "The most chunks a second, in all", 1, 1e9},
    {"probe", "true|false", &VALUE_FLAG, AT(probe), .help = "Also ask for the farm's status, and time that"},
    {0},
};

typedef struct FakeWorker {
    void *socket;
    bool joined;
    ARRAY(LeaseMessage) leases; /* without what they point to */
    unsigned unacknowledged;
    double last_report;
} FakeWorker;

typedef struct Load {
    Options options;
    FakeWorker *workers;
    uint32_t joined, turn;
    uint64_t sent, blocks_sent, acknowledged;
    ARRAY(double) status_seconds;
    atomic_bool ending;
} Load;

static _Noreturn void fail(const char *text) {
    fprintf(stderr, "load: %s\n", text);
    exit(1);
}

static FarmKey read_key(const Load *load, Role role) {
    char *path = string_format("%s/%s.key", load->options.folder.text, role_name(role));
    FarmKey key;
    Error error;
    if (!farm_key_read(path, &key, &error))
        fail(error.message);
    free(path);
    return key;
}

static void join(Load *load, FakeWorker *worker) {
    char name[32];
    snprintf(name, sizeof name, "load-%u", load->joined);
    JoinMessage offer = {(uint64_t)getpid() << 32 | ++load->joined, name, "load",
                         .devices = {&(DeviceOffer){"made-up device", false, 1, .memory = 1ULL << 34}, 1},
                         .kinds = {&(Word){lease_kind_name(LEASE_RENDER)}, 1}};
    socket_send(worker->socket, &(Message){MESSAGE_JOIN, .join = offer});
    worker->joined = true;
}

/* ZeroMQ's descriptors signal only a change, and a send can swallow that, so this follows every send too. */
static void read_all(Load *load, FakeWorker *worker) {
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    int events = 0;
    while (zmq_getsockopt(worker->socket, ZMQ_EVENTS, &events, &(size_t){sizeof events}) == 0 &&
           events & ZMQ_POLLIN && zmq_msg_recv(&frame, worker->socket, ZMQ_DONTWAIT) >= 0) {
        Error error;
        Message *message = socket_decode(&frame, &error);
        if (!message || message->type == MESSAGE_GOODBYE)
            fail(message ? "the coordinator ended a session" : error.message);
        if (message->type == MESSAGE_WELCOME)
            join(load, worker);
        if (message->type == MESSAGE_LEASE)
            ARRAY_PUSH(&worker->leases, message->lease);
        if ((message->type == MESSAGE_ACK || message->type == MESSAGE_REVOKE) && worker->unacknowledged)
            worker->unacknowledged--;
        load->acknowledged += message->type == MESSAGE_ACK;
        message_free(message);
    }
    zmq_msg_close(&frame);
}

static void send_result(Load *load, FakeWorker *worker) {
    static const uint8_t PIXELS[PIECE_SIZE];
    LeaseMessage lease = worker->leases.items[0];
    for (size_t i = 0; i + 1 < worker->leases.count; i++)
        worker->leases.items[i] = worker->leases.items[i + 1];
    worker->leases.count--;
    ResultMessage result = {lease.lease, .size = (uint64_t)lease.block_count * RGBA_BLOCK_SIZE,
                            .paths = (uint64_t)lease.block_count * BLOCK_PIXELS * lease.sample_count,
                            .seconds = lease.block_count / (load->options.blocks + 0.5)};
    for (; result.offset < result.size; result.offset += PIECE_SIZE) {
        uint64_t left = result.size - result.offset;
        result.pixels = (Bytes){PIXELS, left < PIECE_SIZE ? left : PIECE_SIZE};
        socket_send(worker->socket, &(Message){MESSAGE_RESULT, .result = result});
    }
    worker->unacknowledged++;
    load->sent++;
    load->blocks_sent += lease.block_count;
}

/* Gives each worker a turn, and lets `allowance` of them send a result. */
static bool take_turns(Load *load, double now, double allowance) {
    uint64_t before = load->sent;
    for (uint32_t i = 0, first = load->turn; i < load->options.workers; i++) {
        FakeWorker *worker = &load->workers[(first + i) % load->options.workers];
        bool reports = worker->joined && now - worker->last_report >= HEARTBEAT_SECONDS;
        bool sends = worker->leases.count && worker->unacknowledged < MAX_UNACKNOWLEDGED &&
                     (double)(load->sent - before) + 1 <= allowance;
        if (reports) {
            DeviceReport device = {ACTIVITY_RENDERING, .steps = (uint64_t)now};
            socket_send(worker->socket, &(Message){MESSAGE_REPORT, .report.devices = {&device, 1}});
            worker->last_report = now;
        }
        if (sends) {
            send_result(load, worker);
            load->turn = first + i + 1;
        }
        if (reports || sends)
            read_all(load, worker);
    }
    return load->sent > before;
}

static void run_for(Load *load, int poller, double seconds) {
    double start = clock_seconds();
    uint64_t before = load->sent;
    for (double now; (now = clock_seconds()) < start + seconds;) {
        double rate = load->joined == load->options.workers ? load->options.rate : 0;
        bool busy = take_turns(load, now, (now - start) * rate - (double)(load->sent - before));
        struct epoll_event events[1024];
        int count = epoll_wait(poller, events, COUNT_OF(events), busy ? 0 : 1);
        for (int i = 0; i < count; i++)
            read_all(load, events[i].data.ptr);
    }
}

static int connect_all(Load *load) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    FarmKey key = read_key(load, ROLE_WORKER);
    int poller = epoll_create1(0);
    load->workers = NEW_ARRAY(FakeWorker, load->options.workers);
    for (uint32_t i = 0; i < load->options.workers; i++) {
        FakeWorker *worker = &load->workers[i];
        int descriptor;
        worker->socket = socket_new_dealer(&key);
        if (!worker->socket || !socket_connect(worker->socket, &key))
            fail("cannot make so many sockets");
        zmq_getsockopt(worker->socket, ZMQ_FD, &descriptor, &(size_t){sizeof descriptor});
        epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, .data.ptr = worker});
        socket_send(worker->socket, &(Message){.type = MESSAGE_HELLO});
        read_all(load, worker);
        if (i % 100 == 99)
            run_for(load, poller, 0.05);
    }
    for (int tries = 0; load->joined < load->options.workers; tries++) {
        if (tries == 600)
            fail("not every worker could join");
        run_for(load, poller, 0.1);
    }
    return poller;
}

static void *probe_status(void *argument) {
    Load *load = argument;
    FarmKey key = read_key(load, ROLE_ADMIN);
    Connection *connection = connection_new(&key, NULL);
    for (bool connected = false; !load->ending; connected = true) {
        Error error;
        double start = clock_seconds();
        Message *answer = client_ask(connection, &(Message){.type = MESSAGE_STATUS}, MESSAGE_JSON, &error);
        if (!answer)
            fail(error.message);
        if (connected)
            ARRAY_PUSH(&load->status_seconds, clock_seconds() - start);
        message_free(answer);
        usleep(PROBE_PAUSE_MICROSECONDS);
    }
    connection_free(connection);
    return NULL;
}

int main(int count, char **arguments) {
    static Load load;
    options_parse(OPTIONS, count, arguments, &load.options);
    int poller = connect_all(&load);
    run_for(&load, poller, WARM_UP_SECONDS);
    fputs("measuring\n", stderr);
    pthread_t probe;
    bool probing = load.options.probe && pthread_create(&probe, NULL, probe_status, &load) == 0;
    uint64_t acknowledged = load.acknowledged, sent = load.sent, blocks = load.blocks_sent;
    run_for(&load, poller, load.options.seconds);
    load.ending = true;
    if (probing)
        pthread_join(probe, NULL);
    printf("{\"chunks_per_s\": %.0f, \"pixels_per_chunk\": %.1f, \"status_s\": [",
           (double)(load.acknowledged - acknowledged) / load.options.seconds,
           (double)(load.blocks_sent - blocks) * BLOCK_PIXELS / fmax((double)(load.sent - sent), 1));
    for (size_t i = 0; i < load.status_seconds.count; i++)
        printf("%s%.4f", i ? ", " : "", load.status_seconds.items[i]);
    puts("]}");
    return 0;
}
