/* The inside of a SheafFarm: a key, a connection, and perhaps a local farm behind them. */
#pragma once

#include "client/farm/local_farm.h"
#include "client/sheaf.h"
#include "common/net/client.h"

struct SheafFarm {
    FarmKey key;
    Connection *connection;
    SheafCancel *cancel;   /* within the caller's; a local worker that fails raises it too */
    LocalFarm *local;      /* NULL for a farm elsewhere */
    Engine local_engine;   /* a local farm renders with this one alone */
    bool local_composites; /* and has a Blender for Sheaf's engine only if it was started for such a job */
};

/* Seconds without a coordinator after which a call gives up, as SheafPatience describes them. */
enum { PATIENCE_NONE = 0, PATIENCE_AT_FIRST = 10, PATIENCE_LATER = 600 };

/* A connection whose waits end on `cancel`. */
Connection *farm_connect(const FarmKey *key, double first_patience, double patience,
                         const SheafCancel *cancel);

/* sheaf_farm_start, in the folder that `identity` names, where an earlier farm may have left its jobs. */
SheafFarm *farm_start_local(const Hash *identity, const DeviceOptions *devices, const SheafCancel *cancel,
                            Error *error);

/* Disconnects and stops the local farm, whose counters may then be read. Only closing may follow. */
void farm_stop_local(SheafFarm *farm);

/* client_ask. A failure of the local worker comes back as itself, and not as a cancellation. */
Message *farm_ask(SheafFarm *farm, const Message *request, MessageType expected, Error *error);

/* For a request whose answer only says that it is done. */
bool farm_tell(SheafFarm *farm, const Message *request, Error *error);

/* For one that is answered with JSON: as text, to be freed, or parsed. */
char *farm_ask_text(SheafFarm *farm, const Message *request, Error *error);
json_t *farm_ask_json(SheafFarm *farm, const Message *request, Error *error);
