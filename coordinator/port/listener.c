#include "coordinator/port/listener.h"

#include <errno.h>
#include <netdb.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_IO_THREADS = 4,         /* each encrypts about 450 MiB a second */
    BACKLOG = 4096,             /* after a restart, every worker of a large farm connects at once */
    GOODBYE_MILLISECONDS = 200, /* for the last messages to leave; a peer that misses them times out */
};

/* The frames of an authentication request. */
enum { ZAP_REQUEST = 1, ZAP_MECHANISM = 5, ZAP_KEY, ZAP_FRAMES, ZAP_FRAME_SIZE = 256 };

/* ZeroMQ binds to numbers only. */
static bool resolve(Address *address, Error *error) {
    if (address_is_wildcard(address))
        return true;
    struct addrinfo *found;
    int status = getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return error_set(error, ERROR_INPUT, "cannot listen on %s: %s", address->host, gai_strerror(status));
    const struct addrinfo *choice = found;
    while (choice->ai_family != AF_INET && choice->ai_next)
        choice = choice->ai_next;
    getnameinfo(choice->ai_addr, choice->ai_addrlen, address->host, sizeof address->host, NULL, 0,
                NI_NUMERICHOST);
    freeaddrinfo(found);
    return true;
}

/* Sets the port, if that was 0. */
static bool bind_port(Listener *self, Address *address, Error *error) {
    Address numeric = *address;
    if (!resolve(&numeric, error))
        return false;
    char text[ADDRESS_SIZE], endpoint[ADDRESS_SIZE + 8];
    address_format(&numeric, text);
    snprintf(endpoint, sizeof endpoint, "tcp://%s", text);
    socket_set(self->router, ZMQ_IPV6, strpbrk(numeric.host, ":*") != NULL);
    if (zmq_bind(self->router, endpoint) != 0)
        return error_from_errno(error, ERROR_FAILED, "cannot listen on %s", text);
    zmq_getsockopt(self->router, ZMQ_LAST_ENDPOINT, endpoint, &(size_t){sizeof endpoint});
    address->port = strtoul(strrchr(endpoint, ':') + 1, NULL, 10);
    return true;
}

static bool choose_address(Address address, const char *advertise, FarmKey *key, Error *error) {
    unsigned port = address.port;
    if (advertise && !address_parse(advertise, &address, error))
        return error_prefix(error, "--advertise");
    if (advertise && !strchr(advertise[0] == '[' ? strchr(advertise, ']') : advertise, ':'))
        address.port = port;
    if (!advertise && address_is_wildcard(&address))
        gethostname(address.host, sizeof address.host - 1);
    char text[ADDRESS_SIZE];
    address_format(&address, text);
    return farm_key_set_address(key, text, error) || error_prefix(error, "--advertise");
}

static void open_context(Listener *self) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    cpu_set_t processors;
    sched_getaffinity(0, sizeof processors, &processors);
    self->context = zmq_ctx_new();
    zmq_ctx_set(self->context, ZMQ_IO_THREADS, MIN(MAX(CPU_COUNT(&processors) / 2, 1), MAX_IO_THREADS));
}

static bool open_port(Listener *self, const char *listen, const char *advertise, FarmKey *key, Error *error) {
    Address address;
    if (!address_parse(listen, &address, error))
        return error_prefix(error, "--listen");
    self->guard = zmq_socket(self->context, ZMQ_REP);
    if (!self->guard || zmq_bind(self->guard, "inproc://zeromq.zap.01") != 0)
        return error_from_errno(error, ERROR_FAILED, "cannot start to authenticate");
    socket_set(self->guard, ZMQ_LINGER, 0);
    socket_set(self->router, ZMQ_BACKLOG, BACKLOG);
    socket_set(self->router, ZMQ_TCP_KEEPALIVE, 1);
    if (zmq_setsockopt(self->router, ZMQ_CURVE_SERVER, &(int){1}, sizeof(int)) != 0 ||
        zmq_setsockopt(self->router, ZMQ_CURVE_SECRETKEY, key->secret_key, CURVE_KEY_SIZE) != 0)
        return error_set(error, ERROR_FAILED, "this ZeroMQ library was built without encryption");
    return bind_port(self, &address, error) && choose_address(address, advertise, key, error);
}

static bool open_in_process(Listener *self, FarmKey *key, Error *error) {
    static atomic_uint count;
    char endpoint[ADDRESS_SIZE + 16];
    snprintf(key->address, sizeof key->address, "farm-%u", atomic_fetch_add(&count, 1));
    snprintf(endpoint, sizeof endpoint, "inproc://%s", key->address);
    return zmq_bind(self->router, endpoint) == 0 || error_from_errno(error, ERROR_FAILED, "%s", endpoint);
}

bool listener_open(Listener *listener, const char *listen, const char *advertise, FarmKeys *keys,
                   Error *error) {
    if (listen)
        open_context(listener);
    listener->router = zmq_socket(listen ? listener->context : socket_shared_context(), ZMQ_ROUTER);
    if (!listener->router)
        return error_from_errno(error, ERROR_FAILED, "cannot make a socket");
    socket_set(listener->router, ZMQ_ROUTER_MANDATORY, 1);
    socket_set(listener->router, ZMQ_SNDHWM, 0); /* sessions count their unsent bytes instead */
    socket_set(listener->router, ZMQ_LINGER, listen ? GOODBYE_MILLISECONDS : 0);
    zmq_setsockopt(listener->router, ZMQ_MAXMSGSIZE, &(int64_t){MESSAGE_MAX_SIZE}, sizeof(int64_t));
    if (listen ? !open_port(listener, listen, advertise, &keys->coordinator, error)
               : !open_in_process(listener, &keys->coordinator, error))
        return false;
    for (Role role = ROLE_WORKER; role <= ROLE_ADMIN; role <<= 1) {
        memcpy(keys_of_role(keys, role)->address, keys->coordinator.address, ADDRESS_SIZE);
        keys_of_role(keys, role)->in_process = !listen;
    }
    listener_admit(listener, keys);
    return true;
}

void listener_close(Listener *listener) {
    if (listener->router)
        zmq_close(listener->router);
    if (listener->guard)
        zmq_close(listener->guard);
    while (listener->context && zmq_ctx_term(listener->context) != 0 && errno == EINTR)
        continue;
    *listener = (Listener){0};
}

static HashText public_id(const FarmKey *key) {
    Hash public_key;
    farm_key_public(key, public_key.bytes);
    return hash_text(&public_key);
}

void listener_admit(Listener *listener, const FarmKeys *keys) {
    listener->admin_id = public_id(&keys->admin);
    listener->worker_id = public_id(&keys->worker);
}

static unsigned roles_of_id(const Listener *self, const char *id) {
    return strcmp(id, self->admin_id.text) == 0    ? ROLE_ADMIN
           : strcmp(id, self->worker_id.text) == 0 ? ROLE_WORKER
                                                   : 0;
}

static bool guard_one(Listener *self) {
    char frames[ZAP_FRAMES][ZAP_FRAME_SIZE] = {0};
    int sizes[ZAP_FRAMES] = {0};
    for (int i = 0, more = 1; more; i = MIN(i + 1, ZAP_KEY)) {
        sizes[i] = zmq_recv(self->guard, frames[i], ZAP_FRAME_SIZE - 1, ZMQ_DONTWAIT);
        if (sizes[i] < 0)
            return false;
        zmq_getsockopt(self->guard, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
    }
    Hash key;
    memcpy(key.bytes, frames[ZAP_KEY], CURVE_KEY_SIZE);
    HashText id = hash_text(&key);
    bool admitted = strcmp(frames[ZAP_MECHANISM], "CURVE") == 0 && sizes[ZAP_KEY] == CURVE_KEY_SIZE &&
                    roles_of_id(self, id.text);
    const char *answer[] = {"1.0", frames[ZAP_REQUEST], admitted ? "200" : "400", "", id.text, ""};
    for (size_t i = 0; i < COUNT_OF(answer); i++)
        while (zmq_send(self->guard, answer[i], strlen(answer[i]),
                        i + 1 < COUNT_OF(answer) ? ZMQ_SNDMORE : 0) < 0 &&
               errno == EINTR)
            continue;
    return true;
}

void listener_guard(Listener *listener) {
    while (guard_one(listener))
        continue;
}

unsigned listener_roles(const Listener *listener, const zmq_msg_t *frame) {
    if (!listener->guard)
        return ANY_CLIENT;
    const char *id = zmq_msg_gets(frame, "User-Id");
    return id ? roles_of_id(listener, id) : 0;
}
