#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/options/help.h"
#include "cli/screen/live.h"
#include "common/base/address_space.h"
#include "common/base/log.h"
#include "common/base/version.h"

static const Command *const ON_ONE_MACHINE[] = {
    &RENDER_COMMAND, &INFO_COMMAND, &DEVICES_COMMAND, &BENCHMARK_COMMAND, &DOCTOR_COMMAND,
    &SETUP_COMMAND,  NULL,
};

static const Command *const RUNNING_A_FARM[] = {
    &COORDINATOR_COMMAND,
    &WORKER_COMMAND,
    &DASHBOARD_COMMAND,
    &DRAIN_COMMAND,
    &ENABLE_COMMAND,
    &REKEY_COMMAND,
    NULL,
};

static const Command *const JOBS[] = {
    &SUBMIT_COMMAND,
    &STATUS_COMMAND,
    &WAIT_COMMAND,
    &FETCH_COMMAND,
    &LOGS_COMMAND,
    &PAUSE_COMMAND,
    &RESUME_COMMAND,
    &CANCEL_COMMAND,
    &RETRY_COMMAND,
    &REMOVE_COMMAND,
    &PRIORITY_COMMAND,
    &REFINE_COMMAND,
    NULL,
};

static const Command *const REFERENCE[] = {&HELP_COMMAND, &MANUAL_COMMAND, &COMPLETION_COMMAND, NULL};

/* All the commands, as the help lists them. */
static const CommandSection COMMAND_SECTIONS[] = {
    {"On one machine", ON_ONE_MACHINE},
    {"Running a farm", RUNNING_A_FARM},
    {"Jobs on a farm", JOBS},
    {"Reference", REFERENCE},
    {0},
};

static int exit_status(ErrorKind kind) {
    switch (kind) {
    case ERROR_INPUT:
        return 2;
    case ERROR_UNREACHABLE:
        return 3;
    case ERROR_CANCELLED:
        return 4;
    case ERROR_TIMEOUT:
        return 5;
    default:
        return 1;
    }
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(char *const *words) {
    while (*words && strcmp(*words, "--") != 0 && !is_help(*words))
        words++;
    return *words && is_help(*words);
}

static bool run_command(char *const *process, Error *error) {
    const char *name = is_help(process[1]) ? "help" : process[1];
    if (name[0] == '-')
        return error_set(error, ERROR_INPUT, "the command comes before '%.60s'; 'sheaf --help' lists them",
                         name);
    const Command *command = command_find(COMMAND_SECTIONS, name, error);
    if (!command)
        return false;
    if (asks_for_help(process + 2)) {
        help_print_command(command);
        return true;
    }
    Arguments arguments = {.process = process, .sections = COMMAND_SECTIONS};
    bool done = arguments_parse(command, process + 2, &arguments, error) && command->run(&arguments, error);
    arguments_free(command, &arguments);
    return done;
}

int main(int count, char **process) {
    address_space_economize();
    /* Names are UTF-8 whatever the user's locale, and numbers keep their point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    live_take_log(false);
    interrupt_catch_signals();

    Error error = {0};
    bool done = true;
    if (count < 2) {
        help_print_overview(COMMAND_SECTIONS);
        return exit_status(ERROR_INPUT);
    }
    if (strcmp(process[1], "--version") == 0 || strcmp(process[1], "version") == 0)
        puts("sheaf " SHEAF_VERSION);
    else
        done = run_command(process, &error);
    if (done && (fflush(stdout) != 0 || ferror(stdout)))
        done = error_from_errno(&error, ERROR_FAILED, "standard output");
    if (done)
        return 0;

    /* Dying by the signal lets a script that was interrupted with us stop too. */
    if (interrupt_signal()) {
        fflush(stdout);
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    log_error("%s", error.message);
    return exit_status(error.kind);
}
