#include "coordinator/store/attachment_rows.h"

void rows_find_attachments(Database *database, uint64_t job, Run frames, Attachments *found) {
    DATABASE_FOREACH(database, row,
                     "SELECT frame, id, first_block, block_count, size, checksum FROM attachments "
                     "WHERE job = ? AND frame >= ? AND frame < ? ORDER BY frame, first_block",
                     SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frames.first), SQL_INTEGER(run_end(frames)))) {
        StoredAttachment stored = {sqlite3_column_int64(row, 1), sqlite3_column_int(row, 2),
                                   sqlite3_column_int(row, 3), sqlite3_column_int64(row, 4),
                                   sqlite3_column_int64(row, 5)};
        ARRAY_PUSH(found, (Attachment){job, sqlite3_column_int(row, 0), stored});
    }
}

/* A lease's result may be stored again after a failure, into the same file, so that of `kept_id` stays. */
static void remove_within(Database *database, uint64_t job, uint32_t frame, Run blocks, uint64_t kept_id,
                          Attachments *removed) {
    Attachments all = {0};
    rows_find_attachments(database, job, (Run){frame, 1}, &all);
    for (size_t i = 0; i < all.count; i++) {
        const StoredAttachment *stored = &all.items[i].stored;
        if (!run_overlap(blocks, (Run){stored->first_block, stored->block_count}).count)
            continue;
        database_run(database, "DELETE FROM attachments WHERE job = ? AND frame = ? AND first_block = ?",
                     SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame), SQL_INTEGER(stored->first_block)));
        if (stored->id != kept_id)
            ARRAY_PUSH(removed, all.items[i]);
    }
    free(all.items);
}

void rows_replace_attachments(Database *database, const Attachment *attachment, Attachments *replaced) {
    const StoredAttachment *stored = &attachment->stored;
    remove_within(database, attachment->job, attachment->frame,
                  (Run){stored->first_block, stored->block_count}, stored->id, replaced);
    if (stored->size)
        database_run(database, "INSERT INTO attachments VALUES (?, ?, ?, ?, ?, ?, ?)",
                     SQL_VALUES(SQL_INTEGER(attachment->job), SQL_INTEGER(attachment->frame),
                                SQL_INTEGER(stored->first_block), SQL_INTEGER(stored->block_count),
                                SQL_INTEGER(stored->id), SQL_INTEGER(stored->size),
                                SQL_INTEGER(stored->checksum)));
}

void rows_remove_unused_attachments(Database *database, uint64_t job, uint32_t frame, Attachments *removed) {
    if (!database_run(database, "SELECT 1 FROM frames WHERE job = ? AND frame = ?",
                      SQL_VALUES(SQL_INTEGER(job), SQL_INTEGER(frame))))
        remove_within(database, job, frame, (Run){0, UINT32_MAX}, 0, removed);
}
