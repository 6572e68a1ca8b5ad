/* A client's link to the coordinator, for workers and commands alike. It belongs to one thread; a thread that
 * needs its own (to download, say) makes another from the same key.
 *
 * The link is a series of sessions. Within one, messages arrive in order and none is lost. Between two, any
 * may have been: whoever sees CONNECTION_UP says again what has not been answered. Connecting, greeting and
 * heartbeats all happen inside connection_wait, so a thread that stays away for some seconds loses its
 * session, and gets a new one when it comes back. */
#pragma once

#include "common/net/farm_key.h"
#include "common/net/message.h"

typedef struct Connection Connection;

typedef struct ConnectionOptions {
    /* The seconds for which client.h's calls bear with an absent coordinator: before the first session, and
     * after it. INFINITY is allowed. */
    double first_patience, patience;
} ConnectionOptions;

typedef enum ConnectionEvent {
    CONNECTION_TIMEOUT,
    CONNECTION_WOKEN,   /* the descriptor given to connection_wake_on is readable */
    CONNECTION_UP,      /* a session has begun */
    CONNECTION_MESSAGE, /* `*message` is yours to free */
    CONNECTION_DOWN,    /* the session has ended, or an attempt failed; `error` says why. It keeps trying. */
    CONNECTION_REFUSED, /* wrong key or protocol version; `error` says which. Trying again will not help. */
} ConnectionEvent;

/* Returns at once. `options` may be NULL: no patience at first, and a minute later. */
Connection *connection_new(const FarmKey *key, const ConnectionOptions *options);

/* Says goodbye, and gives what was sent a moment to leave. A worker's leases go to others at once. */
void connection_free(Connection *connection);

/* For a mailbox or a signal's pipe; -1 for none. It makes client.h's calls fail with ERROR_CANCELLED. */
void connection_wake_on(Connection *connection, int descriptor);

ConnectionEvent connection_wait(Connection *connection, double seconds, Message **message, Error *error);

bool connection_is_up(const Connection *connection);

/* Never blocks. Outside a session the message is dropped. */
void connection_send(Connection *connection, const Message *message);

/* Sends the whole of `result->pixels` in pieces, setting `offset` and `size`; the lease is the credit.
 * `channels` is the film's for rendered blocks, which cross a network packed, and 0 for a denoised frame.
 * A result that is `held` is only announced. */
void connection_send_result(Connection *connection, const ResultMessage *result, uint32_t channels);

/* Makes a result announce an attachment. It reads every byte, so call it on the thread that did the work. */
void result_announce_attachment(ResultMessage *result, Bytes attachment);

/* Sends what a `pull` asks for of a held result. */
void connection_answer_pull(Connection *connection, const PullMessage *pull, const ResultMessage *result,
                            uint32_t channels, Bytes attachment);

/* For client.h: a number for Message.request; and whether the coordinator has been away for too long. */
uint64_t connection_next_request(Connection *connection);
bool connection_is_out_of_patience(const Connection *connection);
