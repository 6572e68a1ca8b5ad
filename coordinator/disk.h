/* A farm's folder, and reads and writes at a place in a file. docs/reliability.md gives the layout. */
#pragma once

#include "common/net/message.h"

#define ASSETS_FOLDER "assets"
#define FRAMES_FOLDER "frames"
#define SPOOL_FOLDER "spool"
#define SECRETS_FOLDER "secrets"
#define STORE_FILE "farm.db"
#define STORE_LOG_FILE STORE_FILE "-wal"
#define STORE_COMMITS_FILE STORE_FILE "-commits"

/* Makes the folder and those within it, and takes the lock, which lasts until the descriptor is closed.
 * -1 on failure. */
int disk_claim(const char *folder, Error *error);

/* The bytes that a job still has to write. */
typedef struct RoomNeeded {
    uint64_t now;   /* to finish the frame at hand */
    uint64_t later; /* for its other frames */
} RoomNeeded;

/* Whether the frame at hand may be written. It must leave room for the store's commits, and some for other
 * jobs if the whole of its own will not fit. */
bool disk_has_room(const char *folder, RoomNeeded needed, Error *error);

/* All of it, or false with errno set. A file that ends too soon is ENODATA. */
bool disk_write(int descriptor, const void *data, size_t size, uint64_t offset);
bool disk_read(int descriptor, void *data, size_t size, uint64_t offset);

/* Whether so many bytes at `offset` have this checksum. Otherwise errno is set, to EBADMSG for another. */
bool disk_verify(int descriptor, uint64_t offset, uint64_t size, uint64_t checksum);

/* The piece at `offset` of what follows the file's first `skipped` bytes. Free its data, if this succeeds.
 * The descriptor may be the -1 of an open() that has just failed. */
bool disk_read_piece(int descriptor, uint64_t skipped, uint64_t offset, PieceMessage *piece);

/* Whether an errno from opening or reading says that the bytes are gone, and not just out of reach for now.
 */
bool disk_is_loss(int error_number);

/* A folder that holds only files. */
void disk_remove_folder(const char *path);
