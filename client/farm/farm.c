#include "client/farm/farm.h"

#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "client/folders.h"
#include "common/base/text.h"

const Field FARM_OPTIONS[] = {
    {"farm", "KEYFILE", &VALUE_TEXT, offsetof(FarmOptions, key_file),
     .help = "The farm's key file. Left out, it is $SHEAF_FARM, else that of this machine's coordinator"},
    {"connect", "HOST:PORT", &VALUE_TEXT, offsetof(FarmOptions, connect),
     .help = "Reach the coordinator here instead of at the key file's address"},
    {0},
};

static const char *named_key(const FarmOptions *options) {
    const char *variable = getenv("SHEAF_FARM");
    return options->key_file ? options->key_file : variable && *variable ? variable : NULL;
}

bool farm_key_is_named(const FarmOptions *options) {
    return named_key(options);
}

char *farm_key_path(const FarmOptions *options, Role role) {
    const char *named = named_key(options);
    return named ? string_copy(named)
                 : state_path(role == ROLE_ADMIN ? COORDINATOR_FOLDER "/admin.key"
                                                 : COORDINATOR_FOLDER "/worker.key");
}

bool farm_find_key(const FarmOptions *options, Role role, FarmKey *key, Error *error) {
    char *path = farm_key_path(options, role);
    bool found = farm_key_read(path, key, error);
    if (!found && !named_key(options) && access(path, F_OK) != 0)
        error_set(
            error, ERROR_UNREACHABLE,
            "no farm: give its key file with --farm or SHEAF_FARM, or start one with 'sheaf coordinator'");
    if (found && role == ROLE_ADMIN && key->role != ROLE_ADMIN)
        found = error_set(error, ERROR_UNREACHABLE,
                          "%s is a worker's key, which is refused for this command; use admin.key", path);
    free(path);
    return found && (!options->connect || farm_key_set_address(key, options->connect, error));
}

Connection *farm_connect(const FarmKey *key, double first_patience, double patience) {
    Connection *connection = connection_new(key, &(ConnectionOptions){first_patience, patience});
    connection_wake_on(connection, interrupt_descriptor());
    return connection;
}

bool farm_open(const FarmOptions *options, double first_patience, Farm *farm, Error *error) {
    *farm = (Farm){0};
    if (!farm_find_key(options, ROLE_ADMIN, &farm->key, error))
        return false;
    farm->connection =
        farm_connect(&farm->key, first_patience, first_patience ? PATIENCE_LATER : PATIENCE_AT_FIRST);
    return true;
}

void farm_close(Farm *farm) {
    if (farm->connection)
        connection_free(farm->connection);
    farm->connection = NULL;
}

json_t *farm_status(Farm *farm, uint64_t job, Error *error) {
    return client_ask_json(farm->connection, &(Message){MESSAGE_STATUS, .status = {job}}, error);
}

Job *farm_describe_job(Connection *connection, const JobRef *job, Error *error) {
    Message *answer = client_ask(connection, &(Message){MESSAGE_DESCRIBE, .describe = {job->id, job->token}},
                                 MESSAGE_DESCRIPTION, error);
    Job *description = answer ? client_read_description(connection, &answer->description, error) : NULL;
    message_free(answer);
    return description;
}

bool farm_find_job(Farm *farm, const char *text, JobRef *job, Error *error) {
    Name submitter = submitter_name();
    Message request = {MESSAGE_FIND_LAST, .find_last = {submitter.text}};
    if (strcmp(text, "last") != 0) {
        uint64_t id = strtoull(text, NULL, 10);
        if (!id || id > INT64_MAX || text[strspn(text, "0123456789")])
            return error_set(error, ERROR_INPUT, "'%.60s' is not a job: expected its id, or last", text);
        request = (Message){MESSAGE_FIND_JOB, .find_job.job = id};
    }
    Message *answer = client_ask(farm->connection, &request, MESSAGE_FOUND, error);
    if (!answer)
        return false;
    *job = (JobRef){answer->found.job, answer->found.token};
    message_free(answer);
    return true;
}

Name submitter_name(void) {
    struct utsname system;
    uname(&system);
    const struct passwd *user = getpwuid(getuid());
    Name name = {0};
    if (user)
        snprintf(name.text, sizeof name.text, "%.100s@%s", user->pw_name, system.nodename);
    else
        snprintf(name.text, sizeof name.text, "%u@%s", getuid(), system.nodename);
    text_make_printable(name.text);
    return name;
}

void json_print(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    fflush(stdout);
}
