/* The inside of a SheafOptions: every group's struct, and a record of what was set.
 * A group is a table of fields. A new option is a row in its table and a member of its struct: the command
 * line, the help and any binding then have it. */
#pragma once

#include "client/deliver/output.h"
#include "client/farm/device_options.h"
#include "client/farm/farm_options.h"
#include "client/plan/plan_options.h"
#include "client/sheaf.h"

typedef struct JobOptions {
    Name name; /* empty for the scene's */
    uint32_t priority;
    Strings tags;
    bool queue;
} JobOptions;

typedef struct FetchOptions {
    bool partial, raw;
} FetchOptions;

typedef struct Assignment {
    const char *name; /* its row's */
    char *value;      /* the groups' strings point to these */
} Assignment;

struct SheafOptions {
    PlanOptions plan;
    OutputOptions output;
    JobOptions job;
    FetchOptions fetch;
    FarmOptions farm;
    DeviceOptions devices;
    ARRAY(char *) scenes;
    ARRAY(Assignment) assignments; /* in the order in which they were made */
};

/* Of what has been set, and not of what has been written to the structs since. */
SheafOptions *options_copy(const SheafOptions *options);
