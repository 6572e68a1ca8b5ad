/* Whether a folder can be served without harm to what it holds. A coordinator deletes the files that its
 * store does not name, and gives out the ids that it has not seen, so a store that is missing, empty or older
 * than its files must stop it. Neither check changes anything, and a refusal is ERROR_INPUT. */
#pragma once

#include "coordinator/store/database.h"

/* Before anything in the folder is made or opened. */
bool inspect_folder(const char *folder, Error *error);

/* Before the store is upgraded. */
bool inspect_store(const char *folder, Database *database, Error *error);
