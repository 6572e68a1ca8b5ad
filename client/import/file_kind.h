/* What a scene names a file as, and whether the file's content bears that out. Its name plays no part. */
#pragma once

#include "client/import/input.h"

typedef enum FileKind {
    FILE_OTHER, /* a buffer, a material library or the like, which any bytes could pass for */
    FILE_IMAGE, /* in any format that Sheaf or Blender reads, or a movie */
    FILE_LIBRARY,
    FILE_FONT,
    FILE_VOLUME,
    FILE_CACHE,
    FILE_PROFILE, /* of a lamp, in IES */
    FILE_KIND_COUNT,
} FileKind;

/* As JSON spells them. An unknown name is FILE_OTHER. */
const char *file_kind_name(FileKind kind);
FileKind file_kind_parse(const char *name);

/* For messages, such as "an image". NULL for FILE_OTHER. */
const char *file_kind_description(FileKind kind);

/* Never true for FILE_OTHER. A file that is of no known format is not read past its first bytes. */
bool file_is_of_kind(const InputFile *file, FileKind kind);
