/* Lays a project's files out in a folder, from the asset cache. Each is checked against its hash and then
 * linked, so that it takes no room and outlasts its eviction. One that cannot be linked is copied. */
#pragma once

#include <jansson.h>

#include "worker/fetcher.h"

/* `folder` is empty. Gives the project's description, as project_describe does, or NULL. */
json_t *project_files_lay_out(const Hash *root, const char *folder, Fetcher *fetcher, Error *error);
