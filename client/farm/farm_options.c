#include "client/farm/farm_options.h"

#include <pwd.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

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
