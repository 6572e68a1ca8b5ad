#include "client/farm/farm.h"

#include <sodium.h>

#include "client/cancel.h"
#include "client/options.h"
#include "common/blender/launch.h"
#include "worker/denoiser.h"

Connection *farm_connect(const FarmKey *key, double first_patience, double patience,
                         const SheafCancel *cancel) {
    Connection *connection = connection_new(key, &(ConnectionOptions){first_patience, patience});
    connection_wake_on(connection, cancel_descriptor(cancel));
    return connection;
}

SheafFarm *sheaf_farm_open(const SheafOptions *options, SheafPatience patience, const SheafCancel *cancel,
                           SheafError *error) {
    FarmKey key;
    if (!farm_find_key(&options->farm, ROLE_ADMIN, &key, error))
        return NULL;
    SheafFarm *self = NEW(SheafFarm);
    self->key = key;
    self->cancel = cancel_new_within(cancel);
    self->connection = patience == SHEAF_PATIENCE_LONG
                           ? farm_connect(&self->key, PATIENCE_AT_FIRST, PATIENCE_LATER, self->cancel)
                           : farm_connect(&self->key, PATIENCE_NONE, PATIENCE_AT_FIRST, self->cancel);
    return self;
}

SheafFarm *farm_start_local(const Hash *identity, const DeviceOptions *devices, const SheafCancel *cancel,
                            Error *error) {
    SheafFarm *self = NEW(SheafFarm);
    self->cancel = cancel_new_within(cancel);
    self->local = local_farm_start(identity, devices, self->cancel, error);
    if (!self->local) {
        sheaf_farm_close(self);
        return NULL;
    }
    self->local_engine = engine_is_blender(devices->engine) ? devices->engine : ENGINE_SHEAF;
    self->local_composites = devices->composites;
    self->key = *local_farm_key(self->local);
    self->connection = farm_connect(&self->key, PATIENCE_LATER, PATIENCE_LATER, self->cancel);
    return self;
}

SheafFarm *sheaf_farm_start(const SheafOptions *options, const SheafCancel *cancel, SheafError *error) {
    Hash identity;
    randombytes_buf(&identity, sizeof identity);
    DeviceOptions devices = options->devices;
    devices.engine = options->plan.source.engine;
    devices.allow_scripts = options->plan.source.allow_scripts;
    denoiser_borrow_from(blender_local_program());
    return farm_start_local(&identity, &devices, cancel, error);
}

static void disconnect(SheafFarm *self) {
    if (self->connection)
        connection_free(self->connection);
    self->connection = NULL;
}

void farm_stop_local(SheafFarm *farm) {
    disconnect(farm);
    local_farm_stop(farm->local);
}

void sheaf_farm_close(SheafFarm *self) {
    if (!self)
        return;
    disconnect(self);
    local_farm_free(self->local);
    sheaf_cancel_free(self->cancel);
    free(self);
}

const char *sheaf_farm_address(const SheafFarm *self) {
    return self->local ? NULL : self->key.address;
}

Message *farm_ask(SheafFarm *farm, const Message *request, MessageType expected, Error *error) {
    Message *answer = client_ask(farm->connection, request, expected, error);
    if (!answer)
        cancel_check(farm->cancel, error);
    return answer;
}

bool farm_tell(SheafFarm *farm, const Message *request, Error *error) {
    Message *answer = farm_ask(farm, request, MESSAGE_DONE, error);
    bool done = answer;
    message_free(answer);
    return done;
}

char *farm_ask_text(SheafFarm *farm, const Message *request, Error *error) {
    Message *answer = farm_ask(farm, request, MESSAGE_JSON, error);
    char *text =
        answer ? string_format("%.*s", (int)answer->json.text.size, (const char *)answer->json.text.data)
               : NULL;
    message_free(answer);
    return text;
}

json_t *farm_ask_json(SheafFarm *farm, const Message *request, Error *error) {
    json_t *json = client_ask_json(farm->connection, request, error);
    if (!json)
        cancel_check(farm->cancel, error);
    return json;
}

char *sheaf_farm_status(SheafFarm *self, SheafError *error) {
    return farm_ask_text(self, &(Message){.type = MESSAGE_STATUS}, error);
}

bool sheaf_farm_drain(SheafFarm *self, const char *worker, bool drained, SheafError *error) {
    Name name;
    return name_set(&name, worker, "the worker", error) &&
           farm_tell(self, &(Message){MESSAGE_DRAIN, .drain = {name.text, drained}}, error);
}
