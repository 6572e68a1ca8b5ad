/* Which farm a client or a worker speaks to, and as whom. */
#pragma once

#include "common/job/job.h"
#include "common/net/farm_key.h"

typedef struct FarmOptions {
    const char *key_file, *connect;
} FarmOptions;

extern const Field FARM_OPTIONS[];

/* The key of --farm, else of SHEAF_FARM, else that of `role` in the default coordinator's folder. */
char *farm_key_path(const FarmOptions *options, Role role);
bool farm_key_is_named(const FarmOptions *options);
bool farm_find_key(const FarmOptions *options, Role role, FarmKey *key, Error *error);

/* user@host. */
Name submitter_name(void);
