/* Turns a scene into frames that any device can render: hierarchies, lights and textures in the kernels'
 * form.
 *
 * A builder keeps what its last frame can share with the next, so that only what moved is built and uploaded
 * again. Several threads may build with it, and take turns. What a frame shows never changes, and it needs
 * neither the builder nor the scene afterwards; any thread may hold a reference. */
#pragma once

#include "common/job/settings.h"
#include "common/scene/camera_record.h"
#include "worker/render/environment.h"

typedef struct FrameBuilder FrameBuilder;
typedef struct RenderFrame RenderFrame;

/* `scene` must outlive the builder. `largest_buffer` is the smallest among the devices that will render. */
FrameBuilder *frame_builder_new(const Scene *scene, uint64_t largest_buffer);
void frame_builder_free(FrameBuilder *builder);

/* `environment` is the map or the studio that scene_environment() asks for, or NULL for a colour. */
RenderFrame *frame_builder_build(FrameBuilder *builder, const Settings *settings, const Shot *shot,
                                 int32_t number, Environment *environment, Error *error);

RenderFrame *render_frame_retain(RenderFrame *frame);
void render_frame_release(RenderFrame *frame);

/* A new frame that shares its pages. */
RenderFrame *render_frame_copy(const RenderFrame *frame);

CameraRecord render_frame_camera(const RenderFrame *frame);

/* The bytes of device memory that the frame's scene takes. */
uint64_t render_frame_size(const RenderFrame *frame);
