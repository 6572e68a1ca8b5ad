#include "client/import/temporary.h"

#include <stdio.h>

#include "common/base/memory.h"

char *temporary_template(void) {
    const char *folder = getenv("TMPDIR");
    return string_format("%s/sheaf-XXXXXX", folder && *folder ? folder : P_tmpdir);
}
