/* A scene at one frame: where its meshes, lights and camera stand, in world space.
 * A pose depends only on what it is made from, never on the poses made before it. */
#pragma once

#include "common/scene/blur.h"
#include "common/scene/light.h"

typedef struct Pose {
    Instance *instances;
    size_t instance_count;
    Light *lights;
    size_t light_count;
    Camera camera;
    /* Radians about +Y, anticlockwise from above, on top of the settings' own. A turntable leaves the meshes
     * where they are and turns the camera, the lights and the environment instead. */
    double environment_rotation;
    double ground_height; /* under all that the animation does; infinite without a ground */
    uint32_t variant;     /* the shot's, as an index into the scene's variants, or POSE_NO_VARIANT */
    uint32_t playing;     /* names the animations that play */
    Hash motion;          /* poses of one scene that agree on `playing` and on this have the same instances */
    Blur blur;
    bool spins;               /* a turntable blurs the model, so that every instance counts as moving */
    Arrangement *arrangement; /* owns the instances */
} Pose;

#define POSE_NO_VARIANT UINT32_MAX

/* Fails where the shot or the settings name a camera, variant or animation that the scene lacks. */
Pose *pose_new(const Scene *scene, const Settings *settings, const Shot *shot, int32_t frame, Error *error);
void pose_free(Pose *pose);

/* A copy of the scene's materials as they are at that frame, to be freed. NULL where no track drives any. */
Material *scene_materials_at(const Scene *scene, const Settings *settings, int32_t frame);

/* Whether it has a world, and the settings put nothing in its place. */
bool scene_shows_world(const Scene *scene, const Settings *settings);

/* What the settings' environment comes to for this scene: never ENVIRONMENT_DEFAULT.
 * Where the default is black or the scene's world, it is ENVIRONMENT_COLOUR: the settings' colour is then
 * zero. */
EnvironmentKind scene_environment(const Scene *scene, const Settings *settings, const Shot *shot);
