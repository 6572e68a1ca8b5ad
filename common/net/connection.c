#include "common/net/connection.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/clock.h"
#include "common/job/film_layout.h"
#include "common/net/checksum.h"
#include "common/net/packing.h"
#include "common/net/socket.h"

#define RETRY_SECONDS 0.2
#define GOODBYE_SECONDS 0.5
#define DEFAULT_PATIENCE 60.0
#define NO_COORDINATOR "what answers there is no coordinator, or is stopping"

/* A coordinator hangs up on a client that holds another farm's key, and says nothing. So does a tunnel with
 * no coordinator behind it, or one that is killed just then. To tell them apart, the attempt after a hang-up
 * is a probe that says nothing, and which only a live coordinator greets. A hang-up after
 * this many answered probes is a refusal. */
enum { PROBES_BEFORE_REFUSAL = 2 };

struct Connection {
    FarmKey key;
    ConnectionOptions options;
    void *socket, *monitor; /* NULL between attempts */
    int wake;
    bool up, has_been_up, probing;
    unsigned probes_answered, attempts;
    double next_attempt, last_heard, last_sent;
    double down_since; /* NAN while nothing has gone wrong */
    uint64_t requests;
};

Connection *connection_new(const FarmKey *key, const ConnectionOptions *options) {
    Connection *connection = NEW(Connection);
    connection->key = *key;
    connection->options = options ? *options : (ConnectionOptions){.patience = DEFAULT_PATIENCE};
    connection->wake = -1;
    connection->down_since = NAN;
    return connection;
}

static void close_socket(Connection *connection) {
    if (connection->monitor) {
        zmq_socket_monitor(connection->socket, NULL, 0);
        zmq_close(connection->monitor);
    }
    if (connection->socket)
        zmq_close(connection->socket);
    connection->socket = connection->monitor = NULL;
    connection->up = false;
}

static ConnectionEvent go_down(Connection *connection, const char *cause, Error *error) {
    double now = clock_seconds();
    connection->next_attempt = connection->up ? now : now + RETRY_SECONDS;
    if (isnan(connection->down_since))
        connection->down_since = now;
    error_set(error, ERROR_UNREACHABLE, "%s the coordinator at %s: %s",
              connection->up ? "lost" : "cannot reach", connection->key.address, cause);
    close_socket(connection);
    connection->probing = false;
    connection->probes_answered = 0;
    return CONNECTION_DOWN;
}

static ConnectionEvent refuse(Connection *connection, const char *cause, Error *error) {
    go_down(connection, cause, &(Error){0});
    error_set(error, ERROR_UNREACHABLE, "the coordinator at %s %s", connection->key.address, cause);
    return CONNECTION_REFUSED;
}

static bool open_monitor(Connection *connection) {
    static atomic_uint monitors;
    char endpoint[64];
    snprintf(endpoint, sizeof endpoint, "inproc://monitor-%u", atomic_fetch_add(&monitors, 1));
    int events = ZMQ_EVENT_CLOSED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                 ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    connection->monitor = zmq_socket(socket_shared_context(), ZMQ_PAIR);
    return connection->monitor && zmq_socket_monitor(connection->socket, endpoint, events) == 0 &&
           zmq_connect(connection->monitor, endpoint) == 0;
}

/* ZeroMQ tries only a name's first address, and keeps quiet if it has none. Attempts take turns instead, with
 * IPv4 first. Returns getaddrinfo's status. */
static int resolve(const Connection *connection, FarmKey *resolved) {
    Address address;
    address_parse(connection->key.address, &address, &(Error){0});
    struct addrinfo *found;
    int status = getaddrinfo(address.host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return status;
    const struct addrinfo *choices[16] = {found};
    unsigned count = 0;
    for (int wanted_ipv4 = 1; wanted_ipv4 >= 0; wanted_ipv4--)
        for (const struct addrinfo *each = found; each && count < COUNT_OF(choices); each = each->ai_next)
            if ((each->ai_family == AF_INET) == wanted_ipv4)
                choices[count++] = each;
    const struct addrinfo *choice = choices[count ? connection->attempts % count : 0];
    status = getnameinfo(choice->ai_addr, choice->ai_addrlen, address.host, sizeof address.host, NULL, 0,
                         NI_NUMERICHOST);
    address_format(&address, resolved->address);
    freeaddrinfo(found);
    return status;
}

/* NULL, or why it failed at once. */
static const char *begin_attempt(Connection *connection) {
    FarmKey key = connection->key;
    int status = key.in_process ? 0 : resolve(connection, &key);
    if (status != 0)
        return gai_strerror(status);
    connection->socket = connection->probing ? socket_new_probe() : socket_new_dealer(&key);
    if (!connection->socket || (!key.in_process && !open_monitor(connection)))
        return zmq_strerror(errno);
    socket_set(connection->socket, ZMQ_IPV6, key.address[0] == '[');
    if (!socket_connect(connection->socket, &key))
        return zmq_strerror(errno);
    if (!connection->probing)
        socket_send(connection->socket, &(Message){.type = MESSAGE_HELLO});
    connection->last_heard = connection->last_sent = clock_seconds();
    return NULL;
}

static ConnectionEvent try_again_now(Connection *connection, bool probing) {
    close_socket(connection);
    connection->probing = probing;
    connection->next_attempt = 0;
    return CONNECTION_TIMEOUT;
}

/* These three return CONNECTION_TIMEOUT where there is nothing to tell. */
static ConnectionEvent read_probe(Connection *connection, Error *error) {
    if (!socket_probe_is_greeted(connection->socket))
        return go_down(connection, NO_COORDINATOR, error);
    connection->probes_answered++;
    return try_again_now(connection, false);
}

static ConnectionEvent read_monitor(Connection *connection, Error *error) {
    uint16_t event = 0;
    zmq_recv(connection->monitor, &event, sizeof event, ZMQ_DONTWAIT);
    if (connection->up)
        return go_down(connection, "the connection closed", error);
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
        return refuse(connection, "refused this key: it has been replaced, so copy the new one", error);
    if (event == ZMQ_EVENT_CLOSED) {
        connection->attempts++;
        return go_down(connection, "nothing answers there", error);
    }
    if (connection->probing || event != ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL)
        return go_down(connection, NO_COORDINATOR, error);
    if (connection->probes_answered == PROBES_BEFORE_REFUSAL)
        return refuse(connection, "refused this key: it is another farm's", error);
    return try_again_now(connection, true);
}

static ConnectionEvent read_message(Connection *connection, Message **message, Error *error) {
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    Error cause = {0};
    bool received = zmq_msg_recv(&frame, connection->socket, ZMQ_DONTWAIT) >= 0;
    Message *read = received ? socket_decode(&frame, &cause) : NULL;
    zmq_msg_close(&frame);
    if (cause.kind == ERROR_UNREACHABLE)
        return refuse(connection, cause.message, error);
    if (!read)
        return cause.kind ? go_down(connection, cause.message, error) : CONNECTION_TIMEOUT;
    connection->last_heard = clock_seconds();
    MessageType type = read->type;
    if (type != MESSAGE_WELCOME && type != MESSAGE_GOODBYE && type != MESSAGE_PING) {
        *message = read;
        return CONNECTION_MESSAGE;
    }
    message_free(read);
    if (type != MESSAGE_WELCOME)
        return type == MESSAGE_PING ? CONNECTION_TIMEOUT : go_down(connection, "it ended the session", error);
    connection->up = connection->has_been_up = true;
    connection->probes_answered = 0;
    connection->down_since = NAN;
    return CONNECTION_UP;
}

static ConnectionEvent wait_once(Connection *connection, double deadline, Message **message, Error *error) {
    double now = clock_seconds();
    const char *cause =
        !connection->socket && now >= connection->next_attempt ? begin_attempt(connection) : NULL;
    if (cause)
        return go_down(connection, cause, error);
    if (now - connection->last_sent >= HEARTBEAT_SECONDS)
        connection_send(connection, &(Message){.type = MESSAGE_PING});

    zmq_pollitem_t items[] = {{NULL, connection->wake, ZMQ_POLLIN, 0},
                              {connection->socket, -1, ZMQ_POLLIN, 0},
                              {connection->monitor, -1, ZMQ_POLLIN, 0}};
    double until =
        fmin(deadline, connection->socket ? now + HEARTBEAT_SECONDS / 4 : connection->next_attempt);
    if (zmq_poll(items, COUNT_OF(items), (long)ceil(fmax(until - now, 0) * 1000)) < 0)
        return CONNECTION_TIMEOUT;
    if (items[0].revents)
        return CONNECTION_WOKEN;
    if (items[1].revents)
        return connection->probing ? read_probe(connection, error) : read_message(connection, message, error);
    if (items[2].revents)
        return read_monitor(connection, error);
    if (connection->socket && !connection->key.in_process && now - connection->last_heard > SILENCE_SECONDS) {
        connection->attempts += !connection->up;
        return go_down(connection, "it does not answer", error);
    }
    return CONNECTION_TIMEOUT;
}

ConnectionEvent connection_wait(Connection *connection, double seconds, Message **message, Error *error) {
    double deadline = clock_seconds() + seconds;
    *message = NULL;
    ConnectionEvent event;
    do
        event = wait_once(connection, deadline, message, error);
    while (event == CONNECTION_TIMEOUT && clock_seconds() < deadline);
    return event;
}

void connection_free(Connection *connection) {
    if (!connection)
        return;
    connection->wake = -1;
    connection_send(connection, &(Message){.type = MESSAGE_GOODBYE});
    /* The coordinator's own goodbye shows that all before it has arrived. */
    double deadline = clock_seconds() + GOODBYE_SECONDS;
    while (connection->up && !connection->key.in_process && clock_seconds() < deadline) {
        Message *message = NULL;
        wait_once(connection, deadline, &message, &(Error){0});
        message_free(message);
    }
    close_socket(connection);
    free(connection);
}

void connection_wake_on(Connection *connection, int descriptor) {
    connection->wake = descriptor;
}

bool connection_is_up(const Connection *connection) {
    return connection->up;
}

void connection_send(Connection *connection, const Message *message) {
    if (connection->up && socket_send(connection->socket, message))
        connection->last_sent = clock_seconds();
}

static void send_pixels(Connection *connection, const ResultMessage *result, uint32_t channels) {
    size_t unit = channels ? block_size(channels) : DENOISED_PIXEL_SIZE, step = PIECE_SIZE / unit * unit;
    uint8_t *packed = channels && !connection->key.in_process
                          ? memory_resize(NULL, packing_bound(step / unit, channels), 1)
                          : NULL;
    Message piece = {MESSAGE_RESULT, .result = *result};
    piece.result.size = result->pixels.size;
    piece.result.held = false;
    for (size_t offset = 0; offset < result->pixels.size; offset += step) {
        Bytes pixels = {result->pixels.data + offset, MIN(result->pixels.size - offset, step)};
        piece.result.offset = offset;
        piece.result.pixels = packed ? (Bytes){0} : pixels;
        piece.result.packed = (Bytes){packed, packed ? packing_pack(pixels, channels, packed) : 0};
        connection_send(connection, &piece);
    }
    free(packed);
}

void connection_send_result(Connection *connection, const ResultMessage *result, uint32_t channels) {
    Message announcement = {MESSAGE_RESULT, .result = *result};
    announcement.result.size = result->pixels.size;
    announcement.result.pixels = (Bytes){0};
    if (result->held)
        connection_send(connection, &announcement);
    else
        send_pixels(connection, result, channels);
}

void result_announce_attachment(ResultMessage *result, Bytes attachment) {
    result->held = true;
    result->attachment_size = attachment.size;
    result->attachment_checksum = checksum_of(attachment.data, attachment.size);
}

void connection_answer_pull(Connection *connection, const PullMessage *pull, const ResultMessage *result,
                            uint32_t channels, Bytes attachment) {
    if (pull->pixels)
        send_pixels(connection, result, channels);
    if (pull->pixels || pull->offset >= attachment.size)
        return;
    Bytes piece = {attachment.data + pull->offset, MIN(attachment.size - pull->offset, PIECE_SIZE)};
    connection_send(connection, &(Message){MESSAGE_ATTACHED, .attached = {pull->lease, pull->offset, piece}});
}

uint64_t connection_next_request(Connection *connection) {
    return ++connection->requests;
}

bool connection_is_out_of_patience(const Connection *connection) {
    const ConnectionOptions *options = &connection->options;
    return clock_seconds() - connection->down_since >=
           (connection->has_been_up ? options->patience : options->first_patience);
}
