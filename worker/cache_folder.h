/* Keeps a folder of files, which are named by a hash and a short suffix or none, private and bounded. Other
 * files are left alone. */
#pragma once

#include <stdint.h>

#include "common/base/error.h"

/* Makes the folder, or closes one that is open to other accounts. The folders above it, such as /tmp, stay as
 * they are. One that belongs to another account is refused, with ERROR_DISK. */
bool cache_folder_make_private(const char *path, Error *error);

uint64_t cache_folder_size(const char *path);

/* Removes the files with the oldest dates until `keep` bytes are left at most. Those who have one mapped are
 * not affected. */
void cache_folder_trim(const char *path, uint64_t keep);
