/* A scene that has loaded must pose, or be refused, with every index in range and every position finite. */
#pragma once

#include <math.h>

#include "common/scene/load.h"
#include "common/scene/pose.h"
#include "tests/fuzz/fuzz.h"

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

/* Takes what a load gave, and frees it. Tells whether it was a scene. */
static inline bool check_scene(Scene *scene, const Error *error) {
    if (!scene) {
        check_refusal(error);
        return false;
    }
    for (const Material *material = scene->materials; material < scene->materials + scene->material_count;
         material++)
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
            if (material->textured & 1u << slot)
                assert(material->textures[slot].image < scene->image_count &&
                       material->textures[slot].uv_set < UV_SET_COUNT);
    try_pose(scene, 0);
    try_pose(scene, 17);
    scene_free(scene);
    return true;
}
