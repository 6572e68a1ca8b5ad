/* SQLite opens a database whose log has been lost as an older one, without a word. So the commits are
 * counted twice: in a row, and after each in farm.db-commits, as 8 little-endian bytes. That file may lag, so
 * it is never synced; where it leads, commits have been lost. A clean stop leaves no log, and deletes it. */
#include "coordinator/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/base/embedded.h"
#include "coordinator/disk.h"

enum { FIRST_VERSION_WITH_COMMITS = 2 };

typedef struct Prepared {
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct Database {
    sqlite3 *connection;
    char *path, *commits_path;
    int commits_file; /* -1 until the upgrade */
    ARRAY(Prepared) prepared;
    Error failure;
};

static bool check(Database *self, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    errno = sqlite3_system_errno(self->connection);
    if (errno && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN))
        return error_from_errno(&self->failure, ERROR_DISK, "%s", self->path);
    return error_set(&self->failure, ERROR_DISK, "%s: %s", self->path, sqlite3_errmsg(self->connection));
}

static void run_script(Database *self, const char *script) {
    if (!self->failure.kind)
        check(self, sqlite3_exec(self->connection, script, NULL, NULL, NULL));
}

/* The script that leads to this version of the schema from the one before; NULL past the latest. */
static const char *schema_script(int64_t version) {
    char *path = string_format("coordinator/store/schema_%lld.sql", (long long)version);
    const char *script = (const char *)embedded_file(path).data;
    free(path);
    return script;
}

int64_t database_version(Database *database) {
    return database_run(database, "PRAGMA user_version", NULL);
}

bool database_is_behind(Database *database) {
    int64_t made = 0;
    int file = open(database->commits_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_known = disk_read(file, &made, sizeof made, 0);
    close(file);
    return is_known && (database_version(database) < FIRST_VERSION_WITH_COMMITS ||
                        database_run(database, "SELECT count FROM commits", NULL) < made);
}

bool database_upgrade(Database *database, Error *error) {
    /* A checkpoint every 256 pages keeps the log near 1 MiB, which disk_has_room leaves free. */
    run_script(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                         "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 8388608;"
                         "PRAGMA temp_store = MEMORY");
    database->commits_file = open(database->commits_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    database_begin(database);
    for (int64_t version = database_version(database); schema_script(++version);)
        run_script(database, schema_script(version));
    return database_end(database, error);
}

Database *database_open(const char *folder, Error *error) {
    Database *self = NEW(Database);
    self->path = string_format("%s/" STORE_FILE, folder);
    self->commits_path = string_format("%s/" STORE_COMMITS_FILE, folder);
    self->commits_file = -1;
    check(self, sqlite3_open_v2(self->path, &self->connection,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    int64_t version = database_version(self);
    if (version && !schema_script(version))
        error_set(&self->failure, ERROR_INPUT, "%s has schema version %lld, from a later Sheaf than this",
                  self->path, (long long)version);
    if (database_end(self, error))
        return self;
    database_close(self);
    return NULL;
}

void database_close(Database *database) {
    if (!database)
        return;
    for (size_t i = 0; i < database->prepared.count; i++)
        sqlite3_finalize(database->prepared.items[i].statement);
    sqlite3_close(database->connection);
    if (database->commits_file >= 0) {
        close(database->commits_file);
        unlink(database->commits_path);
    }
    free(database->commits_path);
    free(database->prepared.items);
    free(database->path);
    free(database);
}

static sqlite3_stmt *prepare(Database *self, const char *sql) {
    for (size_t i = 0; i < self->prepared.count; i++)
        if (self->prepared.items[i].sql == sql)
            return self->prepared.items[i].statement;
    sqlite3_stmt *statement = NULL;
    if (check(self, sqlite3_prepare_v2(self->connection, sql, -1, &statement, NULL)))
        ARRAY_PUSH(&self->prepared, (Prepared){sql, statement});
    return statement;
}

static int bind(sqlite3_stmt *statement, int place, const SqlValue *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, (const char *)value->bytes.data, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, place, value->bytes.data, value->bytes.size, SQLITE_STATIC);
    }
}

sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values) {
    sqlite3_stmt *statement = database->failure.kind ? NULL : prepare(database, sql);
    sqlite3_reset(statement);
    for (int i = 0; statement && values && values[i].type; i++)
        check(database, bind(statement, i + 1, &values[i]));
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *rows) {
    int status = database->failure.kind ? SQLITE_DONE : sqlite3_step(rows);
    return check(database, status) && status == SQLITE_ROW;
}

int64_t database_run(Database *database, const char *sql, const SqlValue *values) {
    sqlite3_stmt *statement = database_query(database, sql, values);
    int64_t first = database_next(database, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return first;
}

const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

Bytes column_bytes(sqlite3_stmt *row, int column) {
    const uint8_t *data = sqlite3_column_blob(row, column);
    return (Bytes){data, sqlite3_column_bytes(row, column)};
}

bool database_has_failed(const Database *database) {
    return database->failure.kind;
}

void database_begin(Database *database) {
    database_run(database, "BEGIN", NULL);
}

static void commit(Database *self) {
    bool has_written = sqlite3_txn_state(self->connection, NULL) == SQLITE_TXN_WRITE;
    int64_t count =
        has_written ? database_run(self, "UPDATE commits SET count = count + 1 RETURNING count", NULL) : 0;
    database_run(self, "COMMIT", NULL);
    if (count && !self->failure.kind)
        disk_write(self->commits_file, &count, sizeof count, 0);
}

bool database_end(Database *database, Error *error) {
    for (size_t i = 0; i < database->prepared.count; i++)
        sqlite3_reset(database->prepared.items[i].statement);
    if (!database->failure.kind && !sqlite3_get_autocommit(database->connection))
        commit(database);
    if (!database->failure.kind)
        return true;
    *error = database->failure;
    database->failure = (Error){0};
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    return false;
}
