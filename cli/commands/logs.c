#include <time.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/json_output.h"
#include "cli/screen/terminal.h"
#include "common/net/status_json.h"

typedef struct LogsOptions {
    bool json;
} LogsOptions;

static const Field OPTIONS[] = {JSON_OPTION(LogsOptions), {0}};

static void print_event(const Terminal *terminal, const json_t *event) {
    char when[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){(time_t)number_at(event, "time")}, &local))
        strftime(when, sizeof when, "%F %T", &local);
    const char *level = text_at(event, "level");
    Style style = strcmp(level, "error") == 0     ? STYLE_BAD
                  : strcmp(level, "warning") == 0 ? STYLE_WARNING
                                                  : STYLE_FAINT;
    terminal_print(terminal, STYLE_FAINT, "%s  ", when);
    terminal_print(terminal, style, "%-7s  ", level);
    if (*text_at(event, "worker"))
        terminal_print(terminal, STYLE_BOLD, "%s: ", text_at(event, "worker"));
    terminal_line(terminal, STYLE_PLAIN, "%s", text_at(event, "text"));
}

static bool run(const Arguments *arguments, Error *error) {
    const LogsOptions *options = arguments->options;
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    SheafJob *job = farm ? sheaf_farm_find_job(farm, arguments->operands.items[0], error) : NULL;
    char *text = job ? sheaf_job_events(job, error) : NULL;
    sheaf_job_free(job);
    sheaf_farm_close(farm);
    if (!text)
        return false;
    json_t *events = status_parse(text);
    sheaf_free(text);
    Terminal terminal = terminal_of(stdout);
    if (options->json)
        json_print(events);
    for (size_t i = 0; i < json_array_size(events) && !options->json; i++)
        print_event(&terminal, json_array_get(events, i));
    json_decref(events);
    return true;
}

const Command LOGS_COMMAND = {
    .name = "logs",
    .operands = "JOB",
    .summary = "Show a job's events and its workers' warnings",
    .examples = {{"What has happened to your latest job", "sheaf logs last"}},
    .groups = {OWN_GROUP(OPTIONS), FARM_GROUP},
    .options_size = sizeof(LogsOptions),
    .run = run,
};
