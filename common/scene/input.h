/* The files that users name: scenes, what those name in turn, environment maps and views. */
#pragma once

#include "common/base/file.h"
#include "common/base/hash.h"

/* As file_map, but its errors are ERROR_INPUT. It also refuses what a failed download leaves under a file's
 * name, which any reader would otherwise report as damage. */
bool input_map(const char *path, Bytes *bytes, Error *error);

/* For a file that another names. Windows and macOS ignore case, so where there is none at `path` it takes the
 * one file whose path differs only in that. */
bool input_map_named(const char *path, Bytes *bytes, Error *error);

/* Knows a file again under any path and on any machine, at a cost that does not grow with it: a hash of its
 * size and its two ends. Farm directories hold these, so it must not change. */
Hash input_fingerprint(Bytes file);

/* The same for a file as input_map_named finds it. False where there is none. */
bool input_fingerprint_named(const char *path, Hash *fingerprint);

Bytes without_byte_order_mark(Bytes text);
