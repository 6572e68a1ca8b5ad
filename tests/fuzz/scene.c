/* Looks for a root that breaks root_property.h. Its seeds are the glTF files that FUZZ_GLTF matches. */
#include <glob.h>

#include "tests/fuzz/root_property.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *pattern = getenv("FUZZ_GLTF");
    glob_t paths = {0};
    if (pattern)
        glob(pattern, 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Bytes seed = join_imported(paths.gl_pathv[i]);
        if (seed.data)
            add_seed(seed.data, seed.size);
        free((void *)seed.data);
    }
    globfree(&paths);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_root(data, size);
    return 0;
}
