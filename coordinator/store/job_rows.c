#include "coordinator/store/job_rows.h"

#include <inttypes.h>
#include <string.h>

#define ONE(id) SQL_VALUES(SQL_INTEGER(id))

#define RECORD_COLUMNS                                                                                \
    "state, priority, samples, crashes, renderer, failure_kind, failure, paths, rays, result_bytes, " \
    "load_seconds, compile_seconds, sampling_seconds, submitted, ended, end_order"

uint64_t rows_find_token(Database *database, const Hash *token) {
    return database_run(database, "SELECT id FROM jobs WHERE token = ?",
                        SQL_VALUES(SQL_BLOB(token, HASH_SIZE)));
}

uint64_t rows_last_id(Database *database) {
    return database_run(database, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'", NULL);
}

uint64_t rows_find_last(Database *database, const char *submitter) {
    return database_run(database, "SELECT max(id) FROM jobs WHERE submitter = ?",
                        SQL_VALUES(SQL_TEXT(submitter)));
}

uint64_t rows_add_job(Database *database, const Hash *token, const char *submitter, Bytes description) {
    database_run(database, "INSERT INTO jobs (token, submitter) VALUES (?, ?)",
                 SQL_VALUES(SQL_BLOB(token, HASH_SIZE), SQL_TEXT(submitter)));
    uint64_t id = rows_find_token(database, token);
    database_run(database, "INSERT INTO descriptions VALUES (?, ?)",
                 SQL_VALUES(SQL_INTEGER(id), SQL_BLOB(description.data, description.size)));
    return id;
}

void rows_add_extension(Database *database, uint64_t job, const Extension *extension) {
    database_run(database, "INSERT INTO extensions VALUES (?, ?, ?, ?, ?)",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(extension->start.frames),
                            SQL_INTEGER(extension->start.assets),
                            SQL_BLOB(extension->roots.data, extension->roots.size),
                            SQL_BLOB(extension->assets.data, extension->assets.size)));
}

void rows_save_job(Database *database, const JobRecord *record) {
    const JobTotals *totals = &record->totals;
    database_run(
        database, "UPDATE jobs SET (" RECORD_COLUMNS ") = (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) WHERE id = ?",
        SQL_VALUES(SQL_INTEGER(record->state), SQL_INTEGER(record->priority), SQL_INTEGER(record->samples),
                   SQL_INTEGER(record->crashes), SQL_TEXT(record->renderer.text),
                   SQL_INTEGER(record->failure.kind), SQL_TEXT(record->failure.message),
                   SQL_INTEGER(totals->paths), SQL_INTEGER(totals->rays), SQL_INTEGER(totals->result_bytes),
                   SQL_REAL(totals->load_seconds), SQL_REAL(totals->compile_seconds),
                   SQL_REAL(totals->sampling_seconds), SQL_REAL(record->submitted), SQL_REAL(record->ended),
                   SQL_INTEGER(record->end_order), SQL_INTEGER(record->id)));
}

static JobRecord read_record(sqlite3_stmt *row, uint64_t id) {
    JobRecord record = {
        .id = id,
        .state = sqlite3_column_int(row, 0),
        .priority = sqlite3_column_int(row, 1),
        .samples = sqlite3_column_int(row, 2),
        .crashes = sqlite3_column_int(row, 3),
        .renderer = name_of(column_text(row, 4)),
        .totals = {sqlite3_column_int64(row, 7), sqlite3_column_int64(row, 8), sqlite3_column_int64(row, 9),
                   sqlite3_column_double(row, 10), sqlite3_column_double(row, 11),
                   sqlite3_column_double(row, 12)},
        .submitted = sqlite3_column_double(row, 13),
        .ended = sqlite3_column_double(row, 14),
        .end_order = sqlite3_column_int64(row, 15),
    };
    error_set(&record.failure, sqlite3_column_int(row, 5), "%s", column_text(row, 6));
    return record;
}

void rows_remove_job(Database *database, uint64_t job) {
    database_run(database, "DELETE FROM jobs WHERE id = ?", ONE(job));
}

void rows_add_failure(Database *database, uint64_t job, Run frames, const char *reason) {
    database_run(
        database, "INSERT INTO failures VALUES (?, ?, ?, ?)",
        SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frames.first), SQL_INTEGER(frames.count), SQL_TEXT(reason)));
}

void rows_clear_failures(Database *database, uint64_t job) {
    database_run(database, "DELETE FROM failures WHERE job = ?", ONE(job));
}

void rows_save_frame(Database *database, uint64_t job, uint32_t frame, uint32_t samples, Finish finish) {
    database_run(database, "REPLACE INTO frames VALUES (?, ?, ?, ?)",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame), SQL_INTEGER(samples), SQL_INTEGER(finish)));
}

void rows_remove_frame(Database *database, uint64_t job, uint32_t frame) {
    database_run(database, "DELETE FROM frames WHERE job = ? AND frame = ?",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame)));
}

void rows_save_camera(Database *database, uint64_t job, uint32_t frame, Bytes camera) {
    database_run(database, "REPLACE INTO cameras VALUES (?, ?, ?)",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame), SQL_BLOB(camera.data, camera.size)));
}

Bytes rows_camera(Database *database, uint64_t job, uint32_t frame) {
    sqlite3_stmt *row = database_query(database, "SELECT camera FROM cameras WHERE job = ? AND frame = ?",
                                       SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame)));
    return database_next(database, row) ? column_bytes(row, 0) : (Bytes){0};
}

void rows_add_extents(Database *database, uint64_t spool, uint64_t job, uint32_t frame,
                      const Extents *extents) {
    database_run(database, "INSERT OR IGNORE INTO spools VALUES (?, ?, ?)",
                 SQL_VALUES(SQL_INTEGER(spool), SQL_INTEGER(job), SQL_INTEGER(frame)));
    for (size_t i = 0; i < extents->count; i++) {
        const Extent *extent = &extents->items[i];
        const ChunkRange *range = &extent->range;
        database_run(database, "REPLACE INTO extents VALUES (?, ?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(spool), SQL_INTEGER(extent->offset),
                                SQL_INTEGER(range->first_block), SQL_INTEGER(range->block_count),
                                SQL_INTEGER(range->first_sample), SQL_INTEGER(range->sample_count),
                                SQL_INTEGER(extent->checksum)));
    }
}

void rows_remove_extents(Database *database, uint64_t spool, const Extents *extents) {
    for (size_t i = 0; i < extents->count; i++)
        database_run(database, "DELETE FROM extents WHERE spool = ? AND offset = ?",
                     SQL_VALUES(SQL_INTEGER(spool), SQL_INTEGER(extents->items[i].offset)));
}

void rows_remove_spool(Database *database, uint64_t spool) {
    database_run(database, "DELETE FROM spools WHERE id = ?", ONE(spool));
}

bool rows_has_spool(Database *database, uint64_t spool) {
    return database_run(database, "SELECT 1 FROM spools WHERE id = ?", ONE(spool));
}

uint64_t rows_last_spool(Database *database) {
    return database_run(database, "SELECT max(id) FROM spools", NULL);
}

void rows_add_event(Database *database, uint64_t job, const Event *event) {
    if (event->once && database_run(database, "SELECT 1 FROM events WHERE job = ? AND text = ?",
                                    SQL_VALUES(SQL_INTEGER(job), SQL_TEXT(event->text))))
        return;
    int64_t number = database_run(database, "SELECT max(number) FROM events WHERE job = ?", ONE(job)) + 1;
    database_run(database, "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(number), SQL_REAL(event->time),
                            SQL_INTEGER(event->level), SQL_TEXT(event->worker), SQL_TEXT(event->text)));
    database_run(database, "DELETE FROM events WHERE job = ? AND number <= ?",
                 SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(number - EVENTS_KEPT)));
}

void rows_each_event(Database *database, uint64_t job, void (*take)(void *, const Event *), void *context) {
    DATABASE_FOREACH(database, row,
                     "SELECT time, level, worker, text FROM events WHERE job = ? ORDER BY number", ONE(job)) {
        take(context, &(Event){sqlite3_column_double(row, 0), sqlite3_column_int(row, 1), column_text(row, 2),
                               .text = column_text(row, 3)});
    }
}

void rows_set_drained(Database *database, const char *worker, bool drained) {
    database_run(database, drained ? "REPLACE INTO drained VALUES (?)" : "DELETE FROM drained WHERE name = ?",
                 SQL_VALUES(SQL_TEXT(worker)));
}

Names rows_drained(Database *database) {
    Names names = {0};
    DATABASE_FOREACH(database, row, "SELECT name FROM drained", NULL)
    ARRAY_PUSH(&names, name_of(column_text(row, 0)));
    return names;
}

/* Of two that were committed together and disagree, the second is refused now as it was then. */
static void load_extensions(Database *database, uint64_t id, Job *description) {
    DATABASE_FOREACH(
        database, row,
        "SELECT first_root, first_asset, roots, assets FROM extensions WHERE job = ? ORDER BY rowid",
        ONE(id)) {
        Extension extension = {{sqlite3_column_int(row, 0), sqlite3_column_int(row, 1)},
                               column_bytes(row, 2),
                               column_bytes(row, 3)};
        job_extend(description, &extension, &(Error){0});
    }
}

static void load_frames(Database *database, FarmJob *job) {
    Run run = {0};
    uint32_t samples = 0;
    Finish finish = FINISH_NONE;
    DATABASE_FOREACH(database, row,
                     "SELECT frame, samples, denoised FROM frames WHERE job = ? ORDER BY frame",
                     ONE(job->record.id)) {
        uint32_t frame = sqlite3_column_int(row, 0), its_samples = sqlite3_column_int(row, 1);
        Finish its_finish = sqlite3_column_int(row, 2);
        if (run.count && (frame != run_end(run) || its_samples != samples || its_finish != finish)) {
            work_pool_restore(&job->pool, run, samples, finish);
            run.count = 0;
        }
        run = (Run){frame - run.count, run.count + 1};
        samples = its_samples;
        finish = its_finish;
    }
    if (run.count)
        work_pool_restore(&job->pool, run, samples, finish);
}

static void load_failures(Database *database, FarmJob *job) {
    DATABASE_FOREACH(database, row,
                     "SELECT first_frame, frame_count, reason FROM failures WHERE job = ? ORDER BY rowid",
                     ONE(job->record.id)) {
        SceneFailure failure = {{sqlite3_column_int(row, 0), sqlite3_column_int(row, 1)},
                                string_copy(column_text(row, 2))};
        ARRAY_PUSH(&job->failures, failure);
        work_pool_fail(&job->pool, failure.frames);
    }
}

static void load_extents(Database *database, WorkPool *pool, StoredSpool *spool) {
    DATABASE_FOREACH(database, row,
                     "SELECT first_block, block_count, first_sample, sample_count, offset, checksum "
                     "FROM extents WHERE spool = ? ORDER BY offset",
                     ONE(spool->id)) {
        Extent extent = {{sqlite3_column_int(row, 0), sqlite3_column_int(row, 1), sqlite3_column_int(row, 2),
                          sqlite3_column_int(row, 3)},
                         .offset = sqlite3_column_int64(row, 4),
                         .checksum = sqlite3_column_int64(row, 5)};
        if (work_pool_restore_chunk(pool, (Chunk){spool->frame, extent.range}))
            ARRAY_PUSH(&spool->extents, extent);
    }
}

bool rows_load_job(Database *database, uint64_t id, StoredJob *stored, Error *error) {
    *stored = (StoredJob){0};
    sqlite3_stmt *row = database_query(
        database,
        "SELECT " RECORD_COLUMNS ", token, description FROM jobs JOIN descriptions ON job = id WHERE id = ?",
        ONE(id));
    if (!database_next(database, row) || column_bytes(row, 16).size != HASH_SIZE)
        return error_set(error, ERROR_INPUT, "there is no job %" PRIu64, id);
    Job *description = job_decode(column_bytes(row, 17), error);
    if (!description)
        return error_prefix(error, "job %" PRIu64 " is damaged", id);
    memcpy(&stored->token, column_bytes(row, 16).data, HASH_SIZE);
    JobRecord record = read_record(row, id);
    load_extensions(database, id, description);
    stored->job = farm_job_new(&record, description);
    load_frames(database, stored->job);
    load_failures(database, stored->job);
    DATABASE_FOREACH(database, each, "SELECT id, frame FROM spools WHERE job = ? ORDER BY frame", ONE(id)) {
        StoredSpool spool = {sqlite3_column_int64(each, 0), .frame = sqlite3_column_int(each, 1)};
        load_extents(database, &stored->job->pool, &spool);
        ARRAY_PUSH(&stored->spools, spool);
    }
    return true;
}

void stored_job_free(StoredJob *stored) {
    if (stored->job)
        farm_job_free(stored->job);
    for (size_t i = 0; i < stored->spools.count; i++)
        free(stored->spools.items[i].extents.items);
    free(stored->spools.items);
    *stored = (StoredJob){0};
}

JobIds rows_current_jobs(Database *database, uint32_t ended) {
    JobIds ids = {0};
    DATABASE_FOREACH(database, row,
                     "SELECT id, end_order FROM jobs WHERE end_order = 0 UNION ALL SELECT * FROM "
                     "(SELECT id, end_order FROM jobs WHERE end_order > 0 ORDER BY end_order DESC LIMIT ?) "
                     "ORDER BY end_order, id",
                     ONE(ended))
    ARRAY_PUSH(&ids, sqlite3_column_int64(row, 0));
    return ids;
}
