/* The attachments of frames, as rows. No two of a frame cover the same block. Failures stick to the database.
 */
#pragma once

#include "coordinator/pixels/attachment_file.h"
#include "coordinator/schedule/run_set.h"
#include "coordinator/store/database.h"

/* Adds those of these frames to `found`, each frame's from the top down. */
void rows_find_attachments(Database *database, uint64_t job, Run frames, Attachments *found);

/* Puts it, or nothing if its size is 0, in the place of all that cover any of its blocks. Those are added to
 * `replaced`, and their files can go once this is committed. */
void rows_replace_attachments(Database *database, const Attachment *attachment, Attachments *replaced);

/* Likewise removes those of a frame's bands, unless the frame has been made of them. */
void rows_remove_unused_attachments(Database *database, uint64_t job, uint32_t frame, Attachments *removed);
