/* Where each of a plan's assets is to be had when the farm asks for it. No bytes stay in memory and no file
 * stays open or mapped, so a batch may hold any amount: an asset is a range of one of the user's files, or of
 * one temporary file that holds all that Sheaf made itself. */
#pragma once

#include <sys/stat.h>

#include "common/base/hash.h"

typedef struct PlanAssets PlanAssets;

/* NULL where the temporary file cannot be made. */
PlanAssets *plan_assets_new(Error *error);
void plan_assets_free(PlanAssets *assets);

/* An asset that is there already stays as it is. The first takes `bytes` with NULL data where they
 * are not in memory. The second copies the bytes, and fails with ERROR_DISK. */
void plan_assets_add_range(PlanAssets *assets, const Hash *hash, const char *path, uint64_t offset,
                           Bytes bytes);
bool plan_assets_add_bytes(PlanAssets *assets, const Hash *hash, Bytes bytes, Error *error);

/* Appends an asset that has been added to the job's list, unless an earlier call has done so. */
void plan_assets_list(PlanAssets *assets, const Hash *hash, Hashes *list);

/* For an asset whose hash is only its file's word. If its bytes prove to have another, while the file still
 * has this status, the error says that the file is damaged at the first frame that was given here. */
void plan_assets_mark_unchecked(PlanAssets *assets, const Hash *hash, const struct stat *status,
                                int32_t frame);

/* The bytes stay valid until the next call. They have that hash: a file that has been saved over is an error
 * of kind ERROR_INPUT, which names it. */
bool plan_assets_read(PlanAssets *assets, const Hash *hash, Bytes *bytes, Error *error);

/* Frees the bytes that were last read. */
void plan_assets_release(PlanAssets *assets);
