/* Assets: a file for each in assets/, named by its hash, and rows that say which jobs use it.
 *
 * An upload grows as HASH.part, and takes its name once it has the right hash and is synced. A file may be
 * missing whatever the rows say: that is found when it is needed, and the client sends it again. */
#pragma once

#include <time.h>

#include "common/job/job.h"
#include "common/net/message.h"
#include "coordinator/store/database.h"

/* Free it with free(). */
char *asset_path(const char *folder, const Hash *hash);

/* Calls for one asset must not overlap. A piece that does not follow on from what is there is dropped. So is
 * an upload that ends with the wrong hash, which is ERROR_INPUT. `whole` says whether the asset is there.
 * One whose rest will not fit the disk is ERROR_NO_ROOM. */
bool asset_receive(const char *folder, const UploadMessage *piece, bool *whole, Error *error);

/* Makes an asset that no job uses, for a client to read within a day. */
bool asset_write(const char *folder, Bytes bytes, Hash *hash, Error *error);

/* Deletes the file if it has the wrong hash. */
bool asset_is_sound(const char *folder, const Hash *hash);

typedef ARRAY(WantedAsset) WantedAssets;

/* Those that are not there, or as many as fit in a message. Only on the database's thread is it certain that
 * none of the others is dropped between being found and being used. */
WantedAssets assets_wanted(const char *folder, const Hash *hashes, size_t count);

/* How many come before the first that is not there. */
size_t assets_count_present(const char *folder, const Hash *hashes, size_t count);

/* Makes the files' names durable, which must come before a job's rows name them. */
bool assets_sync(const char *folder, Error *error);

/* The rest are for the database's thread. */

/* Records that the job uses all of its assets. */
void assets_use(Database *database, const char *folder, uint64_t id, const Job *job);

/* The same for some. A job takes up its assets in the order of its list, so their count says how far its
 * upload has come. */
void assets_use_run(Database *database, const char *folder, uint64_t id, const Hash *hashes, size_t count);
size_t assets_count_used(Database *database, uint64_t id);

/* Drops those that no other job uses. */
void assets_release(Database *database, const char *folder, uint64_t id);

/* Those that no other job uses become mere uploads again, which stay until they are swept. */
void assets_disown(Database *database, uint64_t id);

/* Drops those that only ended jobs use, the longest unused first, until the rest are within the limit.
 * A job whose frames were stored without their cameras keeps its own, for its metadata. */
void assets_trim(Database *database, const char *folder, uint64_t limit);

/* Drops uploads that no job has come to use within `min_age` seconds. */
void assets_sweep(Database *database, const char *folder, time_t min_age);
