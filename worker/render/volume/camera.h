/* Finds the volumes in which the camera's rays begin. All rays take those at the middle of the near clip. */
#pragma once

#include "common/scene/pose.h"
#include "worker/render/frame_data.h"
#include "worker/render/materials.h"

/* Sets `around_camera`, for a frame that has its pages, its lens and the rest of its volumes. `origin` is
 * that of all that the kernels see. */
void volumes_find_camera(const Materials *materials, const Pose *pose, Vector origin, RenderFrame *frame);
