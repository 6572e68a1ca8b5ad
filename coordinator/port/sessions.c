#include "coordinator/port/sessions.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <utlist.h>

#include "common/base/log.h"

enum {
    /* Nearly three of the largest messages. A peer that leaves more unread is not reading at all. */
    MAX_UNSENT = 96 << 20,
    /* Roughly what a queued message costs besides its bytes, so that many small ones count too. */
    UNSENT_OVERHEAD = 256,
    /* Several times a piece, which is the most that a worker has cause to send. */
    WORKER_MESSAGE_MAX_SIZE = 1 << 20,
};

/* Sessions are looked at several times within a heartbeat, so that none is sent late. */
#define BEAT_SECONDS (HEARTBEAT_SECONDS / 4)

Session *session_retain(Session *session) {
    session->references++;
    return session;
}

void session_release(Session *session) {
    if (!--session->references)
        free(session);
}

Session *session_of_asker(Mailbox *asker) {
    Session *session = NEW(Session);
    session->roles = ROLE_ADMIN;
    session->asker = asker;
    return session_retain(session);
}

typedef struct Parcel {
    Session *session;
    size_t cost;
} Parcel;

/* On any of ZeroMQ's threads. */
static void parcel_has_left(void *bytes, void *context) {
    Parcel *parcel = context;
    parcel->session->unsent -= parcel->cost;
    session_release(parcel->session);
    free(parcel);
    free(bytes);
}

static bool transmit(Sessions *self, Session *session, const Message *message) {
    size_t size;
    uint8_t *bytes = message_encode(message, &size);
    Parcel *parcel = NEW(Parcel);
    *parcel = (Parcel){session_retain(session), size + UNSENT_OVERHEAD};
    session->unsent += parcel->cost;
    session->last_sent = self->now;
    zmq_msg_t frame;
    zmq_msg_init_data(&frame, bytes, size, parcel_has_left, parcel);
    void *router = self->listener.router;
    int status;
    do
        status = zmq_send(router, session->routing_id, session->routing_id_size, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    while (status < 0 && errno == EINTR);
    if (status >= 0)
        while ((status = zmq_msg_send(&frame, router, ZMQ_DONTWAIT)) < 0 && errno == EINTR)
            continue;
    zmq_msg_close(&frame);
    return status >= 0;
}

void sessions_send(Sessions *sessions, Session *session, const Message *message) {
    if (session->ended)
        return;
    if (session->asker)
        mailbox_post(session->asker, message_copy(message));
    else if (session->unsent > MAX_UNSENT)
        sessions_end(sessions, session, "it does not read its answers");
    else if (!transmit(sessions, session, message))
        sessions_end(sessions, session, NULL);
}

void sessions_end(Sessions *sessions, Session *session, const char *why) {
    if (session->ended || session->asker)
        return;
    if (why)
        log_warning("dropped a connection from %s: %s", session->address, why);
    transmit(sessions, session, &(Message){.type = MESSAGE_GOODBYE});
    session->ended = true;
    HASH_DEL(sessions->open, session);
    LL_PREPEND2(sessions->ended, session, next_ended);
}

void sessions_end_all(Sessions *sessions, unsigned roles) {
    Session *session, *next;
    HASH_ITER(hh, sessions->open, session, next)
        if (session->roles & roles)
            sessions_end(sessions, session, NULL);
}

Session *sessions_take_ended(Sessions *sessions) {
    Session *session = sessions->ended;
    if (session)
        sessions->ended = session->next_ended;
    return session;
}

void sessions_beat(Sessions *sessions) {
    double now = sessions->now, absence = now - sessions->last_beat;
    if (absence < BEAT_SECONDS)
        return;
    sessions->last_beat = now;
    Session *session, *next;
    HASH_ITER(hh, sessions->open, session, next) {
        /* Time that this process spent stopped is nobody else's silence. */
        if (absence > HEARTBEAT_SECONDS)
            session->last_heard = fmin(session->last_heard + absence, now);
        if (sessions->listener.guard && now - session->last_heard > SILENCE_SECONDS)
            sessions_end(sessions, session, session->worker ? "the worker has gone silent" : NULL);
        else if (now - session->last_sent >= HEARTBEAT_SECONDS - BEAT_SECONDS)
            sessions_send(sessions, session, &(Message){.type = MESSAGE_PING});
    }
}

static Session *begin_session(Sessions *self, zmq_msg_t *routing_id, const zmq_msg_t *body) {
    Session *session = NEW(Session);
    const char *address = zmq_msg_gets(body, "Peer-Address"), *as_ipv6 = "::ffff:";
    if (address && strncmp(address, as_ipv6, strlen(as_ipv6)) == 0)
        address += strlen(as_ipv6);
    snprintf(session->address, sizeof session->address, "%s", address ? address : "");
    session->roles = listener_roles(&self->listener, body);
    session->serial = ++self->count;
    session->routing_id_size = zmq_msg_size(routing_id);
    memcpy(session->routing_id, zmq_msg_data(routing_id), session->routing_id_size);
    HASH_ADD(hh, self->open, routing_id, session->routing_id_size, session);
    return session_retain(session);
}

static Message *decode(const Session *session, zmq_msg_t *body, bool has_more, Error *error) {
    if (has_more)
        error_set(error, ERROR_INPUT, "a message of several parts");
    else if (!(session->roles & ROLE_ADMIN) && zmq_msg_size(body) > WORKER_MESSAGE_MAX_SIZE)
        error_set(error, ERROR_INPUT, "a message too large for a worker");
    else
        return socket_decode(body, error);
    return NULL;
}

static Message *take_in(Sessions *self, zmq_msg_t *routing_id, zmq_msg_t *body, bool has_more,
                        Session **sender) {
    Session *session;
    HASH_FIND(hh, self->open, zmq_msg_data(routing_id), zmq_msg_size(routing_id), session);
    bool is_new = !session;
    *sender = session = is_new ? begin_session(self, routing_id, body) : session;
    session->last_heard = self->now;
    if (!session->roles || session->roles != listener_roles(&self->listener, body)) {
        sessions_end(self, session, NULL);
        return NULL;
    }
    Error error;
    Message *message = decode(session, body, has_more, &error);
    if (!message)
        sessions_end(self, session, error.message);
    else if (is_new != (message->type == MESSAGE_HELLO) || message->type == MESSAGE_GOODBYE)
        sessions_end(self, session, NULL);
    else if (is_new)
        sessions_send(self, session, &(Message){.type = MESSAGE_WELCOME});
    else if (message->type != MESSAGE_PING)
        return message;
    message_free(message);
    return NULL;
}

static bool receive_frame(Sessions *self, zmq_msg_t *frame) {
    int status;
    do
        status = zmq_msg_recv(frame, self->listener.router, ZMQ_DONTWAIT);
    while (status < 0 && errno == EINTR);
    return status >= 0;
}

bool sessions_receive(Sessions *sessions, Session **session, Message **message) {
    zmq_msg_t routing_id, body;
    zmq_msg_init(&routing_id);
    zmq_msg_init(&body);
    bool received = receive_frame(sessions, &routing_id) && receive_frame(sessions, &body), has_more = false;
    while (received && zmq_msg_more(&body) && receive_frame(sessions, &body))
        has_more = true;
    *message = received && zmq_msg_size(&routing_id) <= ROUTING_ID_MAX_SIZE
                   ? take_in(sessions, &routing_id, &body, has_more, session)
                   : NULL;
    zmq_msg_close(&body);
    zmq_msg_close(&routing_id);
    return received;
}
