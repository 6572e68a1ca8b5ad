/* A camera in the kernels' form. */
#pragma once

#include "common/scene/camera.h"
#include "kernels/scene_data.h"

/* `origin` is that of all that the kernels see. */
Lens lens_for(const Camera *camera, const Settings *settings, Vector origin);

Optics optics_for(const Camera *camera, const Settings *settings);

/* Whether the Lens alone falls short of the camera. */
bool camera_needs_optics(const Camera *camera, const Settings *settings);
