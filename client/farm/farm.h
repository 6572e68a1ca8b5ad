/* How a command finds its farm and speaks to it. Every wait here ends on an interruption. */
#pragma once

#include "cli/options/command.h"
#include "common/net/client.h"

typedef struct FarmOptions {
    const char *key_file, *connect;
} FarmOptions;

extern const Field FARM_OPTIONS[];
#define FARM_GROUP(at) \
    { "Which farm", FARM_OPTIONS, at }

typedef struct Farm {
    FarmKey key;
    Connection *connection;
} Farm;

/* A job. Its id alone would not do for a command that waits out a restart: a farm that is restored from a
 * backup gives the later ids out again. */
typedef struct JobRef {
    uint64_t id;
    Hash token; /* that it was submitted with */
} JobRef;

/* Seconds without a coordinator after which a command gives up: one that answers at once; one that is there
 * to wait, before its first contact; and any command, once it has been in contact. */
enum { PATIENCE_NONE = 0, PATIENCE_AT_FIRST = 10, PATIENCE_LATER = 600 };

/* The key of --farm, else of SHEAF_FARM, else that of `role` in the default coordinator's folder. */
char *farm_key_path(const FarmOptions *options, Role role);
bool farm_key_is_named(const FarmOptions *options);
bool farm_find_key(const FarmOptions *options, Role role, FarmKey *key, Error *error);

/* One that wakes on an interruption. */
Connection *farm_connect(const FarmKey *key, double first_patience, double patience);

/* Close the farm whatever comes of opening it. */
bool farm_open(const FarmOptions *options, double first_patience, Farm *farm, Error *error);
void farm_close(Farm *farm);

/* From an id or "last". The job exists. */
bool farm_find_job(Farm *farm, const char *text, JobRef *job, Error *error);

/* Of one job, or of the whole farm for 0. */
json_t *farm_status(Farm *farm, uint64_t job, Error *error);

/* What a job renders. */
Job *farm_describe_job(Connection *connection, const JobRef *job, Error *error);

/* user@host. */
Name submitter_name(void);

/* To standard output. */
void json_print(const json_t *value);
