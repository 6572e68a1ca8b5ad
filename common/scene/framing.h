/* The automatic camera. It stands as close as shows every vertex, and keeps still through an animation. */
#pragma once

#include "common/scene/camera.h"
#include "common/scene/scene.h"

/* Any thread may call this. The answer is kept in the scene for the next frame. */
bool camera_frame_scene(const Scene *scene, const Settings *settings, uint32_t playing, Camera *camera,
                        Error *error);

/* For an animation of snapshots, of which only the bounds are at hand. */
Camera camera_frame_box(Box bounds, const Settings *settings);
