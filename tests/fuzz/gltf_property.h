/* A glTF file must be refused, or else load to a scene that keeps scene_property.h. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "tests/fuzz/scene_property.h"
#include "tests/support/scene_file.h"

/* The scene lies alone in a folder, which is where its URIs are looked for. */
static char folder[] = "/tmp/sheaf-fuzz-XXXXXX", path[sizeof folder + sizeof "/scene.gltf"];

static inline void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

/* Call it once, before check_gltf. Gives 0 on success. */
static inline int make_scene_folder(void) {
    snprintf(path, sizeof path, "%s/scene.gltf", mkdtemp(folder));
    return atexit(remove_folder);
}

/* Asserts the property, and tells whether the file loaded. */
static inline bool check_gltf(const void *data, size_t size) {
    unlink(path);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(data, 1, size, file) == size && fclose(file) == 0;
    assert(written);

    Error error;
    return check_scene(scene_load_file(path, &error), &error);
}
