/* What a result holds beside its film: named files, packed end to end. A worker packs them, the coordinator
 * stores the bytes without reading them, and a client or a compositing worker unpacks them.
 *
 *   layers.exr    all layers and passes, of the band or of the frame
 *   outputs/NAME  a file of a File Output node, for the same place under the output folder
 *
 * The bytes are "SHEAFAT1" and then, for each file, its name, a zero byte, its size (8 bytes, little-endian)
 * and its contents. An attachment comes from a worker, so unpacking trusts none of it. */
#pragma once

#include "common/base/memory.h"

#define ATTACHED_LAYERS "layers.exr"
#define ATTACHED_OUTPUTS "outputs/"

/* A hundred channels of floats at 8K are 13 GB before compression. */
#define ATTACHMENT_MAX_SIZE (UINT64_C(16) << 30)

enum { ATTACHMENT_MAX_FILES = 4096, ATTACHED_NAME_MAX_LENGTH = 1024 };

typedef struct AttachedFile {
    const char *name;
    Bytes bytes;
} AttachedFile;

typedef ARRAY(AttachedFile) AttachedFiles;

/* Both check the limits, that no name comes twice, and that each is one of the two forms above, where NAME is
 * printable and relative, with no backslash and no part that is empty, "." or "..". Errors are ERROR_INPUT.
 */

/* Free the result with free(). */
uint8_t *attachment_pack(const AttachedFile *files, size_t count, size_t *size, Error *error);

/* The names and contents point into `attachment`. Free `files->items`, if this succeeds. */
bool attachment_unpack(Bytes attachment, AttachedFiles *files, Error *error);

/* NULL if there is none of that name. */
const AttachedFile *attachment_find(const AttachedFiles *files, const char *name);
