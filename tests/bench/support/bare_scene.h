/* A scene file, made ready for one device from a command line, for programs that have no farm:
 *
 *     PROGRAM SCENE [--SETTING VALUE]... [--frame N] [--map FILE] [--device SEL] [--buffer BYTES] [its own]
 *
 * A .sheaf file gives its first snapshot. --buffer stands in for the device's largest buffer. Any failure
 * ends the program. */
#pragma once

#include "common/job/field.h"
#include "worker/device/discovery.h"
#include "worker/render/frame.h"

typedef struct BareScene {
    const DeviceInfo *device;
    Settings settings;
    Scene *scene;
    int32_t frame;
    Environment *environment;
    FrameBuilder *builder;
} BareScene;

/* `own` is the table of the program's `options`. */
BareScene bare_scene_open(char **arguments, const Field *own, void *options);
void bare_scene_close(BareScene *bare);

/* Its frame, with the settings as they are now. */
RenderFrame *bare_scene_frame(const BareScene *bare);

/* Ends the program with the error's message, unless `held`. */
void need(bool held, const Error *error);
