/* Joins kernel sources into one text, since not every driver can be handed headers from memory.
 * A file that says `#pragma once` stands only where it is first included, even if that is under a false #if.
 */
#include <stdio.h>
#include <string.h>

#include "common/base/embedded.h"
#include "worker/device/opencl/opencl.h"

typedef struct Joiner {
    FILE *out;
    ARRAY(const uint8_t *) seen;
} Joiner;

static bool join(Joiner *joiner, const char *path, Error *error) { /* NOLINT(misc-no-recursion) */
    Bytes file = embedded_file(path);
    if (!file.data)
        return error_set(error, ERROR_FAILED, "no kernel source named %s", path);
    for (size_t i = 0; i < joiner->seen.count; i++)
        if (joiner->seen.items[i] == file.data)
            return true;
    if (strstr((const char *)file.data, "\n#pragma once"))
        ARRAY_PUSH(&joiner->seen, file.data);
    fprintf(joiner->out, "#line 1 \"%s\"\n", path);
    const char *line = (const char *)file.data;
    for (int number = 2; *line; number++) {
        int length = (int)strcspn(line, "\n");
        char included[128];
        if (strncmp(line, "#include \"", 10) == 0 && sscanf(line + 10, "%127[^\"]", included) == 1) {
            if (!join(joiner, included, error))
                return false;
            fprintf(joiner->out, "#line %d \"%s\"\n", number, path);
        } else {
            fprintf(joiner->out, "%.*s\n", strncmp(line, "#pragma once", 12) == 0 ? 0 : length, line);
        }
        line += length + (line[length] != '\0');
    }
    return true;
}

char *kernel_source(const char *path, Error *error) {
    char *text = NULL;
    size_t size = 0;
    Joiner joiner = {open_memstream(&text, &size), {0}};
    bool joined = join(&joiner, path, error);
    fclose(joiner.out);
    free(joiner.seen.items);
    if (joined)
        return text;
    free(text);
    return NULL;
}
