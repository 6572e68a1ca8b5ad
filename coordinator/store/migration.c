#include "coordinator/store/migration.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "coordinator/disk.h"
#include "coordinator/store/asset_store.h"
#include "coordinator/store/job_rows.h"

/* Jobs whose scenes need no new file share a commit, so that a long history does not cost a sync for each. */
enum { JOBS_PER_COMMIT = 1000 };

/* Often enough to show that it has not hung. */
#define REPORT_SECONDS 5.0

#define BY_JOB(id) SQL_VALUES(SQL_INTEGER(id))
#define BY_HASH(hash) SQL_VALUES(SQL_BLOB(hash, HASH_SIZE))

typedef struct Migration {
    Database *database;
    const char *folder;
    SceneConverter *convert;
    uint64_t job_count, jobs_done, jobs_with_losses, scenes_done;
    double next_report;
    bool has_new_files; /* since the job at hand was begun */
} Migration;

/* One scene on its way through the converter. */
typedef struct Conversion {
    Migration *migration;
    const Hash *manifest;
    ARRAY(Bytes) mapped;
    bool has_new_files;
} Conversion;

static Hash column_hash(sqlite3_stmt *row, int column) {
    Hash hash = {0};
    Bytes bytes = column_bytes(row, column);
    if (bytes.size == HASH_SIZE)
        memcpy(&hash, bytes.data, HASH_SIZE);
    return hash;
}

/* The folder is synced even where no file is new, since a run that was killed may have renamed it. */
static bool commit(Migration *self, Error *error) {
    char *assets = string_format("%s/" ASSETS_FOLDER, self->folder);
    bool committed = folder_sync(assets, error) && database_end(self->database, error);
    free(assets);
    if (committed)
        database_begin(self->database);
    return committed;
}

static void report_progress(Migration *self) {
    if (clock_seconds() < self->next_report)
        return;
    self->next_report = clock_seconds() + REPORT_SECONDS;
    log_info("Migrating: %" PRIu64 " of %" PRIu64 " jobs are done, and %" PRIu64 " scenes.", self->jobs_done,
             self->job_count, self->scenes_done);
}

/* A file that is only out of reach, as for want of permission, stops the migration and is not given up. */
static bool read_asset(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    Conversion *conversion = context;
    char *path = asset_path(conversion->migration->folder, hash);
    bool is_gone = access(path, F_OK) != 0 && errno == ENOENT;
    bool is_mapped = is_gone ? error_set(error, ERROR_INPUT, "one of its files had been dropped or deleted")
                             : file_map(path, bytes, error);
    free(path);
    if (!is_mapped)
        return false;
    ARRAY_PUSH(&conversion->mapped, *bytes);
    Hash actual = hash_of(bytes->data, bytes->size);
    return hash_equal(&actual, hash) || error_set(error, ERROR_INPUT, "one of its files was damaged");
}

static bool write_asset(void *context, Bytes bytes, Hash *hash, Error *error) {
    Conversion *conversion = context;
    Migration *self = conversion->migration;
    *hash = hash_of(bytes.data, bytes.size);
    if (!asset_is_sound(self->folder, hash)) {
        if (!asset_write(self->folder, bytes, hash, error))
            return false;
        conversion->has_new_files = true;
    }
    database_run(self->database, "INSERT OR IGNORE INTO assets VALUES (?, ?, 0)",
                 SQL_VALUES(SQL_BLOB(hash, HASH_SIZE), SQL_INTEGER(bytes.size)));
    database_run(self->database, "INSERT OR IGNORE INTO converted_assets VALUES (?, ?)",
                 SQL_VALUES(SQL_BLOB(conversion->manifest, HASH_SIZE), SQL_BLOB(hash, HASH_SIZE)));
    return true;
}

static bool find_scene(Database *database, const Hash *manifest, ConvertedScene *scene) {
    sqlite3_stmt *row = database_query(
        database, "SELECT root, world, loss FROM converted_scenes WHERE manifest = ?", BY_HASH(manifest));
    if (!database_next(database, row))
        return false;
    *scene = (ConvertedScene){column_hash(row, 0), .world = column_hash(row, 1)};
    if (*column_text(row, 2))
        error_set(&scene->loss, ERROR_INPUT, "%s", column_text(row, 2));
    return true;
}

/* A scene that took new files is committed at once, so that a job of many scenes never starts over. */
static bool convert_scene(Migration *self, const Hash *manifest, ConvertedScene *scene, Error *error) {
    if (database_has_failed(self->database))
        return database_end(self->database, error);
    Conversion conversion = {self, .manifest = manifest};
    bool converted =
        self->convert(manifest, &(AssetAccess){read_asset, write_asset, &conversion}, scene, error);
    for (size_t i = 0; i < conversion.mapped.count; i++)
        file_unmap(conversion.mapped.items[i]);
    free(conversion.mapped.items);
    if (!converted)
        return false;
    database_run(self->database, "INSERT INTO converted_scenes VALUES (?, ?, ?, ?)",
                 SQL_VALUES(SQL_BLOB(manifest, HASH_SIZE), SQL_BLOB(&scene->root, HASH_SIZE),
                            SQL_BLOB(&scene->world, HASH_SIZE),
                            SQL_TEXT(scene->loss.kind ? scene->loss.message : "")));
    self->scenes_done++;
    self->has_new_files |= conversion.has_new_files;
    report_progress(self);
    return !conversion.has_new_files || commit(self, error);
}

static void keep_each_once(Hashes *hashes) {
    size_t count = 0;
    qsort(hashes->items, hashes->count, sizeof(Hash), hash_compare);
    for (size_t i = 0; i < hashes->count; i++)
        if (!count || !hash_equal(&hashes->items[i], &hashes->items[count - 1]))
            hashes->items[count++] = hashes->items[i];
    hashes->count = count;
}

/* Gives a series its new scene, and the job that scene's assets. A loss is put in `loss`. */
static bool migrate_series(Migration *self, Job *job, Series *series, Error *loss, Error *error) {
    Hash manifest = series->scene;
    ConvertedScene scene = {0};
    if (!find_scene(self->database, &manifest, &scene) && !convert_scene(self, &manifest, &scene, error))
        return false;
    series->scene = scene.root;
    if (!hash_equal(&series->world, &(Hash){0}))
        ARRAY_PUSH(&job->assets, series->world);
    else if (job->settings.light_scale > 0)
        series->world = scene.world;
    DATABASE_FOREACH(self->database, row, "SELECT hash FROM converted_assets WHERE manifest = ?",
                     BY_HASH(&manifest))
    ARRAY_PUSH(&job->assets, column_hash(row, 0));
    if (scene.loss.kind)
        error_set(loss, ERROR_INPUT, "%s: %s", series->name.text, scene.loss.message);
    return true;
}

static void save_job(Migration *self, uint64_t id, const Job *job) {
    size_t size;
    uint8_t *description = job_encode(job, &size);
    database_run(self->database, "UPDATE descriptions SET description = ? WHERE job = ?",
                 SQL_VALUES(SQL_BLOB(description, size), SQL_INTEGER(id)));
    free(description);
    database_run(self->database,
                 "INSERT OR IGNORE INTO replaced_assets SELECT hash FROM job_assets WHERE job = ?",
                 BY_JOB(id));
    database_run(self->database, "DELETE FROM job_assets WHERE job = ?", BY_JOB(id));
    assets_use(self->database, self->folder, id, job);
}

/* Its row, and so its token, stays as it is, as do its frames and spools. */
static bool migrate_job(Migration *self, uint64_t id, Job *job, Error *error) {
    Error loss = {0};
    job->assets.count = 0;
    if (job->settings.environment == ENVIRONMENT_MAP)
        ARRAY_PUSH(&job->assets, job->settings.environment_map);
    for (size_t i = 0; i < job->series.count; i++)
        if (!migrate_series(self, job, &job->series.items[i], &loss, error))
            return false;
    keep_each_once(&job->assets);
    save_job(self, id, job);
    if (loss.kind) {
        rows_add_event(self->database, id,
                       &(Event){(double)time(NULL), LOG_LEVEL_WARNING, "", .text = loss.message});
        self->jobs_with_losses++;
    }
    return true;
}

/* A description that is damaged is left as it is, and named when its job is loaded. */
static bool migrate_stored_job(Migration *self, uint64_t id, Error *error) {
    sqlite3_stmt *row =
        database_query(self->database, "SELECT description FROM descriptions WHERE job = ?", BY_JOB(id));
    Job *job = database_next(self->database, row) ? job_decode(column_bytes(row, 0), &(Error){0}) : NULL;
    bool migrated = !job || migrate_job(self, id, job, error);
    job_free(job);
    if (migrated)
        database_run(self->database, "DELETE FROM jobs_to_migrate WHERE job = ?", BY_JOB(id));
    return migrated;
}

/* Only after the commit that replaced them. Room is so given back as the migration goes. */
static void drop_replaced_assets(Migration *self) {
    DATABASE_FOREACH(self->database, row,
                     "SELECT hash FROM replaced_assets WHERE NOT EXISTS "
                     "(SELECT 1 FROM job_assets WHERE job_assets.hash = replaced_assets.hash)",
                     NULL) {
        Hash hash = column_hash(row, 0);
        char *path = asset_path(self->folder, &hash);
        unlink(path);
        free(path);
        database_run(self->database, "DELETE FROM assets WHERE hash = ?", BY_HASH(&hash));
    }
    database_run(self->database, "DELETE FROM replaced_assets", NULL);
}

static bool migrate_jobs(Migration *self, Error *error) {
    for (uint64_t id; (id = database_run(self->database, "SELECT min(job) FROM jobs_to_migrate", NULL));) {
        self->has_new_files = false;
        if (!migrate_stored_job(self, id, error))
            return false;
        if (++self->jobs_done % JOBS_PER_COMMIT == 0 || self->has_new_files) {
            if (!commit(self, error))
                return false;
            drop_replaced_assets(self);
        }
        report_progress(self);
    }
    if (!commit(self, error))
        return false;
    drop_replaced_assets(self);
    database_run(self->database, "DELETE FROM converted_scenes", NULL);
    database_run(self->database, "DELETE FROM converted_assets", NULL);
    return database_end(self->database, error);
}

bool migrate_scenes(Database *database, const char *folder, SceneConverter *convert, Error *error) {
    Migration self = {database, folder, convert, .next_report = clock_seconds() + REPORT_SECONDS};
    self.job_count = database_run(database, "SELECT count(*) FROM jobs_to_migrate", NULL);
    if (!self.job_count && !database_run(database, "SELECT 1 FROM converted_scenes", NULL))
        return database_end(database, error);
    log_info("Migrating the scenes of %" PRIu64 " jobs from Sheaf 0.1.0. This may be stopped at any time.",
             self.job_count);
    /* What a killed run left half written must not keep the room that this one needs. */
    assets_sweep(database, folder, 0);
    database_begin(database);
    if (!migrate_jobs(&self, error))
        return error_prefix(error, "the migration stopped, and goes on at the next start");
    log_info("The migration is done.");
    if (self.jobs_with_losses)
        log_warning("%" PRIu64
                    " jobs have a scene that can no longer be rendered. Their finished frames can be "
                    "fetched, and 'sheaf logs JOB' says why.",
                    self.jobs_with_losses);
    return true;
}
