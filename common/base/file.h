/* Whole files, read by mapping and written so that a half-written one never stands under its name.
 * Errors name the path and are of kind ERROR_DISK. */
#pragma once

#include <sys/types.h>

#include "common/base/memory.h"

/* Regular files only. Give the bytes back with file_unmap. */
bool file_map(const char *path, Bytes *bytes, Error *error);
void file_unmap(Bytes bytes);

/* Writes a temporary file beside `path`, syncs it, renames it and syncs the folder. */
bool file_replace(const char *path, const void *data, size_t size, mode_t mode, Error *error);

/* The same for a user's file. One that is there passes on its mode, and its owner and group where it can; a
 * new one has what the umask leaves. */
bool file_replace_keeping_mode(const char *path, const void *data, size_t size, Error *error);

/* Makes the folder and its parents. */
bool folder_make(const char *path, mode_t mode, Error *error);
bool folder_sync(const char *path, Error *error);
