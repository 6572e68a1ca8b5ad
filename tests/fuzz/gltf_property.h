/* A glTF file must be refused, or else load and pose with every index in range and every position finite. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "common/scene/pose.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/scene_file.h"

static inline void check_mesh(const Scene *scene, const Mesh *mesh) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Primitive *primitive = &mesh->primitives[i];
        assert(primitive->material < scene->material_count);
        for (int axis = 0; axis < 3; axis++) {
            for (uint32_t t = 0; t < primitive->triangle_count; t++)
                assert(primitive->triangles[t][axis] < primitive->vertex_count);
            for (uint32_t v = 0; v < primitive->vertex_count; v++)
                assert(isfinite(primitive->positions[v][axis]));
        }
    }
}

static inline void try_pose(const Scene *scene, int32_t frame) {
    Settings settings = settings_default();
    Error error;
    Pose *pose = pose_new(scene, &settings, &(Shot){0}, frame, &error);
    if (!pose) {
        check_refusal(&error);
        return;
    }
    for (size_t i = 0; i < pose->instance_count; i++) {
        check_mesh(scene, pose->instances[i].mesh);
        for (int j = 0; j < 12; j++)
            assert(isfinite(pose->instances[i].to_world.rows[j / 4][j % 4]));
    }
    for (int axis = 0; axis < 3; axis++)
        assert(isfinite(pose->camera.position[axis]) && isfinite(pose->camera.forward[axis]));
    pose_free(pose);
}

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
    Scene *scene = scene_load_file(path, &error);
    if (!scene) {
        check_refusal(&error);
        return false;
    }
    try_pose(scene, 0);
    try_pose(scene, 17);
    scene_free(scene);
    return true;
}
