#include "coordinator/dashboard/dashboard.h"
#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/terminal.h"
#include "client/farm/farm.h"
#include "common/net/status_json.h"

typedef struct DashboardOptions {
    bool token;
} DashboardOptions;

static const Field OPTIONS[] = {
    {"token", NULL, &VALUE_FLAG, offsetof(DashboardOptions, token),
     .help = "Print only the token, for the JSON API and for Prometheus"},
    {0},
};

static bool print_address(SheafFarm *farm, Error *error) {
    json_t *status = farm_ask_json(farm, &(Message){.type = MESSAGE_STATUS}, error);
    if (!status)
        return false;
    const char *address = text_at(json_object_get(status, "farm"), "dashboard");
    char *url = *address ? dashboard_url(&farm->key, address, error) : NULL;
    bool found = url;
    Terminal terminal = terminal_of(stdout);
    if (found)
        terminal_line(&terminal, STYLE_PLAIN, "%s", url);
    else if (!*address)
        error_set(error, ERROR_FAILED, "the coordinator serves no dashboard: start it with --http HOST:PORT");
    free(url);
    json_decref(status);
    return found;
}

static bool run(const Arguments *arguments, Error *error) {
    const DashboardOptions *options = arguments->options;
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    bool done = farm;
    if (done && options->token)
        puts(dashboard_token(&farm->key).text);
    else if (done)
        done = print_address(farm, error);
    sheaf_farm_close(farm);
    return done;
}

const Command DASHBOARD_COMMAND = {
    .name = "dashboard",
    .summary = "Print the address of the farm's web page",
    .description = "The address holds a token that lets whoever has it see and control jobs.",
    .examples = {{"Open it", "xdg-open \"$(sheaf dashboard)\""}},
    .groups = {OWN_GROUP(OPTIONS), FARM_GROUP},
    .options_size = sizeof(DashboardOptions),
    .run = run,
};
