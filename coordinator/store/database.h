/* The one SQLite connection. It belongs to one thread at a time.
 *
 * The first failure sticks, and turns later calls into nothing until database_end reports it. So a run of
 * statements needs no checks between them. */
#pragma once

#include <sqlite3.h>

#include "common/base/memory.h"

typedef struct Database Database;

typedef struct SqlValue {
    int type; /* one of SQLite's; 0 ends a list */
    int64_t integer;
    double real;
    Bytes bytes; /* borrowed until the statement's last row */
} SqlValue;

#define SQL_INTEGER(value) ((SqlValue){SQLITE_INTEGER, .integer = (int64_t)(value)})
#define SQL_REAL(value) ((SqlValue){SQLITE_FLOAT, .real = (value)})
#define SQL_TEXT(text) ((SqlValue){SQLITE_TEXT, .bytes = {(const uint8_t *)(text), 0}})
#define SQL_BLOB(data, size) ((SqlValue){SQLITE_BLOB, .bytes = {(const uint8_t *)(data), size}})
#define SQL_VALUES(...) ((const SqlValue[]){__VA_ARGS__, {0}})

/* Writes nothing. A schema from a later release is refused. */
Database *database_open(const char *folder, Error *error);
void database_close(Database *database);

/* Of the schema; 0 where there are no tables. */
int64_t database_version(Database *database);

/* Whether it is known to have had commits that it lacks now. */
bool database_is_behind(Database *database);

/* Makes or upgrades the tables. Call it before any write. */
bool database_upgrade(Database *database, Error *error);

/* Statements are prepared once and known by their address, so `sql` is a literal. `values` may be NULL. */
sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values);
bool database_next(Database *database, sqlite3_stmt *rows);

/* Gives the first column of the first row, or 0. */
int64_t database_run(Database *database, const char *sql, const SqlValue *values);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DATABASE_FOREACH(database, row, sql, values) \
    for (sqlite3_stmt *row = database_query(database, sql, values); database_next(database, row);)
/* NOLINTEND(bugprone-macro-parentheses) */

const char *column_text(sqlite3_stmt *row, int column);
Bytes column_bytes(sqlite3_stmt *row, int column);

bool database_has_failed(const Database *database);

void database_begin(Database *database);

/* Ends a transaction, which is then on disk or undone, or a run of queries. Errors are ERROR_DISK. */
bool database_end(Database *database, Error *error);
