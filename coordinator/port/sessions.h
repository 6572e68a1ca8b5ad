/* The coordinator's side of connection.h: greetings, heartbeats and goodbyes. What is left comes out as
 * messages from sessions. Nothing here blocks, and a peer that misbehaves loses only its session. */
#pragma once

#include <stdatomic.h>
#include <uthash.h>

#include "common/base/mailbox.h"
#include "coordinator/port/listener.h"

enum {
    ROUTING_ID_MAX_SIZE = 255, /* ZeroMQ's limit */
    PEER_ADDRESS_SIZE = 64,    /* holds an IPv6 address with its zone */
};

typedef struct Session {
    atomic_uint references;
    atomic_size_t unsent; /* bytes that ZeroMQ still holds */
    unsigned roles;
    uint64_t serial;
    char address[PEER_ADDRESS_SIZE];
    uint8_t routing_id[ROUTING_ID_MAX_SIZE];
    size_t routing_id_size;
    Mailbox *asker; /* takes copies of what is sent, in the place of a socket */
    double last_heard, last_sent;
    bool ended;

    /* For the owner of the sessions. */
    unsigned open_requests;
    Hash upload; /* the last asset that it began at its first byte */
    struct FarmWorker *worker;
    Message *report;

    struct Session *next_ended;
    UT_hash_handle hh;
} Session;

typedef struct Sessions {
    Listener listener;
    Session *open, *ended;
    uint64_t count;
    double now; /* the owner sets it */
    double last_beat;
} Sessions;

/* False once nothing waits. `*message` is yours; it is NULL where what came has been dealt with. */
bool sessions_receive(Sessions *sessions, Session **session, Message **message);

/* To one that has ended, nothing is sent. One that is gone, or reads too little, ends. */
void sessions_send(Sessions *sessions, Session *session, const Message *message);

/* `why` is logged, unless it is NULL. */
void sessions_end(Sessions *sessions, Session *session, const char *why);
void sessions_end_all(Sessions *sessions, unsigned roles);

/* Gives each session that has ended once, with a reference to release; then NULL. */
Session *sessions_take_ended(Sessions *sessions);

/* Sends heartbeats and ends the silent. Call it several times a second. */
void sessions_beat(Sessions *sessions);

/* An administrator's, with no socket. */
Session *session_of_asker(Mailbox *asker);

Session *session_retain(Session *session);
void session_release(Session *session);
