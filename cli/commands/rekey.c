#include <string.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "client/farm/farm.h"
#include "common/base/log.h"

static bool run(const Arguments *arguments, Error *error) {
    const char *which = arguments->operands.items[0];
    Role role = strcmp(which, "admin") == 0 ? ROLE_ADMIN : ROLE_WORKER;
    if (role == ROLE_WORKER && strcmp(which, "worker") != 0)
        return error_set(error, ERROR_INPUT, "'%.60s' is not a key: expected worker or admin", which);
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    Message request = {MESSAGE_REPLACE_KEY, .replace_key = {role}};
    Message *answer = farm ? farm_ask(farm, &request, MESSAGE_DONE, error) : NULL;
    sheaf_farm_close(farm);
    if (!answer)
        return false;
    log_info("The old key is refused from now on. The new one is %s, on the coordinator's machine.",
             answer->done.text);
    message_free(answer);
    return true;
}

const Command REKEY_COMMAND = {
    .name = "rekey",
    .operands = "worker|admin",
    .summary = "Replace a key that has leaked",
    .description =
        "The coordinator writes a new key file into its folder and drops whoever holds the old one. Jobs "
        "are kept. The new key never travels: copy it from there.",
    .examples = {{"Then give the workers the new worker.key", "sheaf rekey worker"}},
    .groups = {FARM_GROUP},
    .run = run,
};
