#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "common/base/embedded.h"
#include "worker/render/renderer.h"

/* Raise this when a change to how the host loads or prepares a scene changes pixels. Any change to the
 * kernels shows in their hash. */
enum { HOST_REVISION = 4 };

static char version[32];

static void name_version(void) {
    Hash chain[2] = {0};
    for (size_t i = 0; i < embedded_file_count; i++) {
        if (strncmp(embedded_files[i].path, "kernels/", strlen("kernels/")) == 0) {
            chain[1] = hash_of(embedded_files[i].bytes.data, embedded_files[i].bytes.size);
            chain[0] = hash_of(chain, sizeof chain);
        }
    }
    snprintf(version, sizeof version, "%d-%.12s", HOST_REVISION, hash_text(&chain[0]).text);
}

const char *renderer_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_version);
    return version;
}
